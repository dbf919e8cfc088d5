package match

import (
	"strings"

	"agentrc/internal/text"
)

// These know no one language. They tell a change of indentation that is safe from one that may not be.
var (
	opener      = text.LazyRegexp(`(?:[:{(\[,\\=>|]|\b(?:do|then|else))(?:\s+(?:#|//).*)?$`)
	blockOpener = text.LazyRegexp(`^[^#/].*[:{]$`)
	caseLabel   = text.LazyRegexp(`^(?:case|default)\b`)
	closer      = text.LazyRegexp(`^(?:[})\]#]|</|(?:end\w*|else\w*|elif|elsif|except|finally|fi|done|esac)\b)`)
	listItem    = text.LazyRegexp(`^(?:[-*+]|\d+[.)]) `)
	keyed       = text.LazyRegexp(`^[^\s(]+:(?:\s|$)`)
	statement   = text.LazyRegexp(`^(?:[\w.]+\(.*\)|.*;|[\w.\[\], ]+ [-+:]?= .*|(?:return|raise|assert)\b.*)$`)
	blockScalar = text.LazyRegexp(`[:-] [|>][-+]?$`)
	hereDoc     = text.LazyRegexp(`<<[-~]?['"]?([A-Za-z_]\w+)| ?<< ['"]?([A-Z_]{2,})`)
)

// inLiteral marks the lines that start within a string of several lines, where indentation is data.
// A docstring is not counted, nor is the margin of a YAML block scalar.
func inLiteral(lines []line) []bool {
	inside := make([]bool, len(lines))
	for i := 0; i < len(lines); i++ {
		if blockScalar().MatchString(lines[i].body) {
			markBeyondMargin(lines[i:], inside[i:])
		}
		end := literalEnd(lines[i].body)
		isDocstring := len(end) == 3 && isQuote(end[:1]) && strings.HasPrefix(lines[i].body, end)
		for end != "" && i+1 < len(lines) {
			i++
			inside[i] = !isDocstring
			if strings.Count(lines[i].body, end)%2 == 1 {
				break
			}
		}
	}
	return inside
}

// literalEnd gives what will end the string that a line leaves open, or nothing.
func literalEnd(body string) string {
	for _, quote := range []string{`"""`, "'''", "`"} {
		if strings.Count(body, quote)%2 == 1 {
			return quote
		}
	}
	if found := hereDoc().FindStringSubmatch(body); found != nil {
		return found[1] + found[2]
	}
	switch {
	case strings.Count(body, `r#"`) > strings.Count(body, `"#`):
		return `"#`
	case strings.Count(body, `R"(`) > strings.Count(body, `)"`):
		return `)"`
	case strings.HasSuffix(body, "[["):
		return "]]"
	default:
		return ""
	}
}

// markBeyondMargin marks the lines of the block scalar that lines[0] opens, if they lie deeper than its first.
func markBeyondMargin(lines []line, inside []bool) {
	margin := len(firstIndent(lines[1:]))
	for i := 1; i < len(lines) && margin > len(lines[0].indent); i++ {
		if lines[i].body != "" && len(lines[i].indent) < margin {
			return
		}
		inside[i] = len(lines[i].indent) > margin
	}
}

// listOwners gives for each line the list item whose text it continues, or -1. Such a line is aligned with that
// text, whatever the file's unit. A list right within another is only indented.
func listOwners(lines []line) []int {
	owners := make([]int, len(lines))
	var open []int
	for i, line := range lines {
		owners[i] = -1
		if line.body == "" {
			continue
		}
		for len(open) > 0 && len(lines[open[len(open)-1]].indent) >= len(line.indent) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			parent := open[len(open)-1]
			owners[i] = owners[parent]
			item := lines[parent].body
			nestsList := listItem().MatchString(line.body) && !strings.HasSuffix(item, ":")
			if owners[i] < 0 && listItem().MatchString(item) && !nestsList {
				owners[i] = parent
			}
		}
		open = append(open, i)
	}
	return owners
}

// MixedIndentation says how a change brings tabs into a text that is indented with spaces, or the reverse.
// It is empty if it does not.
func MixedIndentation(before, after string) string {
	const clearMajority = 4
	count := func(text, indent string) int { return strings.Count(text, "\n"+indent) }
	tabs, spaces := count(before, "\t"), count(before, "  ")
	switch {
	case tabs > clearMajority*spaces && count(after, "  ") > spaces:
		return "new lines are indented with spaces, but the file with tabs"
	case spaces > clearMajority*tabs && count(after, "\t") > tabs:
		return "new lines are indented with tabs, but the file with spaces"
	default:
		return ""
	}
}
