package skills

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"agentrc/internal/text"
)

// Front matter is read here, not by a YAML library: skills in the wild hold
// text that YAML refuses ("Use: often") or cuts short ("issue #12"), only a few
// top-level strings are needed, and the library takes half a megabyte at start-up.

// split parts a SKILL.md into its front matter, which may be absent, and its body.
func split(content string) (front, body string, err error) {
	opening, rest, _ := strings.Cut(strings.TrimSpace(content), "\n")
	if strings.TrimSpace(opening) != "---" {
		return "", strings.TrimSpace(content), nil
	}
	offset := 0
	for line := range strings.Lines(rest) {
		if mark := strings.TrimRightFunc(line, unicode.IsSpace); mark == "---" || mark == "..." {
			return rest[:offset], strings.TrimSpace(rest[offset+len(line):]), nil
		}
		offset += len(line)
	}
	return "", "", errors.New("its front matter never ends; close it with a line of ---")
}

// fields gives the value of each top-level key, on one line. Keys are in lower case, with - for _.
func fields(front string) map[string]string {
	values := map[string]string{}
	for front != "" {
		key, rest, found := cutKey(front)
		if !found {
			_, front, _ = strings.Cut(front, "\n")
			continue
		}
		value, after, closed := cutQuoted(rest)
		if !closed {
			value, after = cutUnquoted(rest)
		}
		values[key], front = text.OneLine(value), after
	}
	return values
}

// cutKey takes "key:" off the start of text.
func cutKey(text string) (key, rest string, found bool) {
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`-_."'`, r)
	})
	if end <= 0 {
		return "", "", false
	}
	rest, found = strings.CutPrefix(strings.TrimLeft(text[end:], " "), ":")
	key = strings.ReplaceAll(strings.ToLower(strings.Trim(text[:end], `"'`)), "_", "-")
	return key, rest, found && !strings.HasPrefix(rest, "//") // not an address in unindented text
}

// cutQuoted takes a value that is one quoted string and nothing more.
func cutQuoted(text string) (value, rest string, closed bool) {
	text = strings.TrimLeft(text, " \t\n")
	if text == "" || !isQuote(text[0]) {
		return "", "", false
	}
	var out strings.Builder
	for quote, text := text[0], text[1:]; text != ""; {
		switch {
		case quote == '\'' && strings.HasPrefix(text, "''"):
			out.WriteByte('\'')
			text = text[2:]
		case quote == '"' && text[0] == '\\':
			text = unescape(&out, text)
		case text[0] == quote:
			tail, rest, _ := strings.Cut(text[1:], "\n")
			tail = strings.TrimSpace(tail)
			return out.String(), rest, tail == "" || tail[0] == '#'
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return "", "", false
}

func isQuote(char byte) bool { return char == '"' || char == '\'' }

// unescape writes what the backslash at the start of text stands for, and returns the rest.
func unescape(out *strings.Builder, text string) string {
	if char, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
		out.WriteRune(char)
		return rest
	}
	next := text[1:min(2, len(text))]
	switch next {
	case "\n":
		return strings.TrimLeft(text[2:], " \t")
	case "/":
		out.WriteString(next)
	case " ", "\t", "_", "N", "L", "P": // kinds of white space
		out.WriteByte(' ')
	default:
		out.WriteByte('\\')
		return text[1:]
	}
	return text[2:]
}

// cutUnquoted takes a plain or block value, which runs up to the next key.
func cutUnquoted(text string) (value, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	line = strings.Trim(withoutComment(line), " \t")
	block := line != "" && (line[0] == '|' || line[0] == '>') && strings.Trim(line[1:], "+-123456789") == ""
	var lines []string
	if !block {
		lines = []string{line}
	}
	for rest != "" {
		if _, _, next := cutKey(rest); next {
			break
		}
		line, rest, _ = strings.Cut(rest, "\n")
		switch {
		case strings.HasPrefix(line, "#"):
		case block:
			lines = append(lines, line)
		default:
			lines = append(lines, withoutComment(line))
		}
	}
	value = strings.Trim(strings.Join(lines, "\n"), " \t\n")
	// Quotes around text that has more of them, unescaped.
	if last := len(value) - 1; !block && last > 0 && value[0] == value[last] && isQuote(value[0]) {
		value = value[1:last]
	}
	return value, rest
}

// withoutComment takes only a # between spaces for the start of a comment.
func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, " # ")
	return line
}
