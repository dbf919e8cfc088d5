package skills

import (
	"encoding/json"
	"strings"

	"agentrc/internal/text"
)

// Hooks gives the key hooks of a Markdown file's front matter as a hooks.json, or nil if it has none.
// It reads YAML's block style, and JSON. Each value stays on its line, so that messages can name that.
func Hooks(content string) []byte {
	front, _, _ := split(content)
	c := converter{lines: strings.Split("\n"+front, "\n")}
	for c.next(); c.at < len(c.lines); c.next() {
		if strings.HasPrefix(c.lines[c.at], "hooks:") {
			c.out.WriteString("{")
			c.member(0)
			return []byte(c.out.String() + "}")
		}
		c.advance()
	}
	return nil
}

// maxNesting is well above the six levels of a hook with args.
const maxNesting = 20

type converter struct {
	lines     []string
	at, depth int
	out       strings.Builder
}

func (c *converter) advance() {
	c.at++
	c.out.WriteByte('\n')
}

// next goes on to a line that says something, and gives its indent and text. The indent is -1 at the end.
func (c *converter) next() (indent int, rest string) {
	for ; c.at < len(c.lines); c.advance() {
		rest = strings.TrimSpace(c.lines[c.at])
		if rest != "" && rest[0] != '#' {
			return indentOf(c.lines[c.at]), rest
		}
	}
	return -1, ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isItem(rest string) bool { return rest == "-" || strings.HasPrefix(rest, "- ") }

func isMember(rest string) bool {
	key, _, found := strings.Cut(rest+" ", ": ")
	return found && !strings.ContainsAny(strings.Trim(key, `"'`), ` "'{[`)
}

// member converts "key: value" at the present line.
func (c *converter) member(indent int) {
	key, value, _ := strings.Cut(strings.TrimSpace(c.lines[c.at]), ":")
	c.out.Write(text.JSON(strings.Trim(key, `"'`)))
	c.out.WriteByte(':')
	if value = strings.TrimSpace(value); value != "" && value[0] != '#' {
		c.scalar(indent, value)
		return
	}
	c.advance()
	if below, rest := c.next(); below > indent || below == indent && isItem(rest) {
		c.block(below)
	} else {
		c.out.WriteString("null")
	}
}

// block converts the list, mapping or scalar that starts at the present line.
func (c *converter) block(indent int) {
	c.depth++
	defer func() { c.depth-- }()
	_, first := c.next()
	if c.depth > maxNesting || !isItem(first) && !isMember(first) {
		c.scalar(indent-1, first)
		return
	}
	brackets, continues := "{}", isMember
	if isItem(first) {
		brackets, continues = "[]", isItem
	}
	c.out.WriteByte(brackets[0])
	for at, rest := c.next(); at == indent && continues(rest); at, rest = c.next() {
		if brackets == "{}" {
			c.member(indent)
		} else {
			c.lines[c.at] = strings.Replace(c.lines[c.at], "-", " ", 1)
			below, _ := c.next()
			c.block(below)
		}
		c.out.WriteByte(',')
	}
	c.out.WriteByte(brackets[1])
}

// scalar converts a value that starts on the present line, and goes on in those that are indented further.
func (c *converter) scalar(indent int, first string) {
	var more []string
	start := c.at
	for c.at++; c.at < len(c.lines); c.at++ {
		if strings.TrimSpace(c.lines[c.at]) != "" && indentOf(c.lines[c.at]) <= indent {
			break
		}
		more = append(more, c.lines[c.at])
	}
	c.out.Write(scalarJSON(first, more))
	c.out.WriteString(strings.Repeat("\n", c.at-start))
}

func scalarJSON(first string, more []string) []byte {
	isBlock := strings.Trim(first, "|>+-") == "" && first != ""
	if isBlock && first[0] == '|' && len(more) > 0 {
		margin := more[0][:indentOf(more[0])]
		return text.JSON(strings.ReplaceAll("\n"+strings.Join(more, "\n"), "\n"+margin, "\n")[1:])
	}
	if isBlock {
		first = ""
	}
	words := []string{first}
	for _, line := range more {
		if line = strings.TrimSpace(line); line != "" && (isBlock || line[0] != '#') {
			words = append(words, line)
		}
	}
	value := strings.TrimSpace(strings.Join(words, " "))
	if isBlock {
		return text.JSON(value)
	}
	if quoted, _, closed := cutQuoted(value); closed {
		return text.JSON(quoted)
	}
	if value = strings.TrimSpace(withoutComment(value)); json.Valid([]byte(value)) {
		return []byte(value)
	}
	return text.JSON(value)
}
