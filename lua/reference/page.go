package reference

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const pageHead = `<!-- Generated from lua/reference by: go test ./cmd/agent -run Docs -update -->
# Lua reference

All that the agent adds to [Lua](lua.md). A name or type that ends with ` + "`?`" + ` may be absent.
` + "`agent init`" + ` gives your editor [the same list](configuration.md#in-your-editor).
`

// Page returns the manual's reference page, in Markdown.
func Page() string {
	var page strings.Builder
	page.WriteString(pageHead)
	for _, section := range Sections() {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", section.Title, section.Intro)
		writeTable(&page, "Name|Does|Tables", section.Globals, func(g Global) []string {
			return []string{code(g.usage()), g.Doc, links(strings.Join(g.Params, " ") + " " + g.Returns + g.Type)}
		})
		writeTable(&page, "Event|Arguments|May|Tables", section.Events, func(e Event) []string {
			names := regexp.MustCompile(`(\w+): (?:table<.*?>|[\w.]+)`).ReplaceAllString(e.Params, "$1")
			return []string{code(e.Name), code(names), e.Doc, links(e.Params)}
		})
		for _, shape := range section.Shapes {
			if shape.Name != section.Title {
				fmt.Fprintf(&page, "\n### %s\n", shape.Name)
			}
			writeShape(&page, shape)
		}
	}
	return page.String()
}

func (g Global) usage() string {
	switch {
	case g.Named:
		return g.Name + ` "name" { ... }`
	case g.Type != "":
		return g.Name
	}
	return cmp.Or(g.Usage, g.Name+"("+g.paramNames()+")")
}

func writeShape(page *strings.Builder, shape *Shape) {
	if shape.See != "" {
		fmt.Fprintf(page, "\n`%s`. See %s.\n", strings.Join(shape.Keys(), "`, `"), shape.See)
		return
	}
	writeTable(page, "Key|Type|Holds", shape.Fields, func(f Field) []string {
		return []string{code(f.Name), code(strings.ReplaceAll(f.Type, "agent.", "")), f.Doc}
	})
}

func writeTable[T any](page *strings.Builder, heads string, items []T, cells func(T) []string) {
	if len(items) == 0 {
		return
	}
	dashes := strings.Repeat("|---", strings.Count(heads, "|")+1)
	fmt.Fprintf(page, "\n| %s |\n%s|\n", strings.ReplaceAll(heads, "|", " | "), dashes)
	for _, item := range items {
		for _, cell := range cells(item) {
			fmt.Fprintf(page, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		page.WriteString("|\n")
	}
}

func code(text string) string { return "`" + text + "`" }

// links points at each shape that types name.
func links(types string) string {
	var found []string
	for _, match := range regexp.MustCompile(`agent\.(\w+)`).FindAllStringSubmatch(types, -1) {
		found = append(found, fmt.Sprintf("[%s](#%s)", match[1], strings.ToLower(match[1])))
	}
	return strings.Join(slices.Compact(found), ", ")
}
