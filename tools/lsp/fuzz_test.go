package lsp

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"agentrc/tools/files"
)

// A place that the model names comes back as it was named, and any position of a server's falls between two characters.
func FuzzPositions(f *testing.F) {
	f.Add("a\r\n😀é.x(x)\u2028\r\xff\n", 2, 4, "")
	f.Add("x := a.b + a.b\n", 1, 12, "a.b")
	f.Fuzz(func(t *testing.T, text string, line, column int, symbol string) {
		s := newSource(files.Document{Text: text})
		if offset := s.offset(position{line, column}); offset > len(text) ||
			offset >= 0 && utf8.RuneCountInString(text[:offset])+utf8.RuneCountInString(text[offset:]) != utf8.RuneCountInString(text) {
			t.Fatalf("%d:%d of %q is at byte %d", line, column, text, offset)
		}
		p, err := s.locate(line, column, strings.ToValidUTF8(symbol, "?"))
		switch {
		case err != nil:
		case symbol == "" && s.show(p) != fmt.Sprintf("%d:%d", line, column):
			t.Fatalf("%d:%d of %q comes back as %s", line, column, text, s.show(p))
		case !strings.Contains(text[max(0, s.offset(p)-len(symbol)):min(len(text), s.offset(p)+len(symbol))], symbol) && utf8.ValidString(symbol):
			t.Fatalf("%q is not at %s of %q", symbol, s.show(p), text)
		}
	})
}
