package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// splice applies to text the ordered edits that were made for unixLines(text).
// An edit's lines take the ends of those that it replaces, in turn; further
// ones end as the last of those did, or else as the line that the edit is in.
func splice(text string, edits []udiff.Edit) string {
	var crlf []bool // for each line end
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, "\n") {
			crlf = append(crlf, strings.HasSuffix(line, "\r\n"))
		}
	}
	rest, position, line := text, 0, 0
	// take consumes the bytes that stand for unixLines(text)[position:to].
	take := func(to int) (taken string) {
		n := 0
		for ; position < to; position++ {
			if rest[n] == '\r' && strings.HasPrefix(rest[n:], "\r\n") {
				n++
			}
			if rest[n] == '\n' {
				line++
			}
			n++
		}
		taken, rest = rest[:n], rest[n:]
		return taken
	}

	var out strings.Builder
	size := len(text)
	for _, edit := range edits {
		size += len(edit.New) - (edit.End - edit.Start)
	}
	out.Grow(size)
	for _, edit := range edits {
		out.WriteString(take(edit.Start))
		first := line
		take(edit.End)
		last := max(first, line-1)
		for i, added := range strings.Split(edit.New, "\n") {
			if i > 0 && len(crlf) > 0 && crlf[min(first+i-1, last, len(crlf)-1)] {
				out.WriteString("\r\n")
			} else if i > 0 {
				out.WriteString("\n")
			}
			out.WriteString(added)
		}
	}
	out.WriteString(rest)
	return out.String()
}
