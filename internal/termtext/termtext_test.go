package termtext

import (
	"slices"
	"strings"
	"testing"
)

func stream(text string, size int) string {
	var out strings.Builder
	collapser := &Collapser{Out: &out}
	stripper := &Stripper{Out: collapser}
	for piece := range slices.Chunk([]byte(text), size) {
		_, _ = stripper.Write(piece)
	}
	_ = stripper.Flush()
	_ = collapser.Flush()
	return out.String()
}

func TestPlain(t *testing.T) {
	long := strings.Repeat("x", maxLine-1)
	for _, c := range [][2]string{
		{"\x1b[32m3 passed\x1b[0m\n", "3 passed\n"},
		{"\x1b[38;2;1;2;3m✓ é\x1b(B\x1b[m\x0f\tok", "✓ é\tok"},
		{"\x1b]8;;http://a\x1b\\link\x1b]8;;\x07.", "link."},
		{"a\x1b]0;never ends\nb\n", "a\nb\n"},
		{"\x1b[?25l\x1b[2Ka\x1b", "a"},
		{"caf\xe9\x1b[0m \x9b1", "caf\uFFFD \uFFFD1"},
		{"caf\xe9 \x9b1", "caf\xe9 \x9b1"},
		{"1%\r2%\r100%\ndone", "100%\ndone"},
		{"1%\r2%\r", "2%"},
		{"\x1b[1G-\x1b[0K\x1b[1G|\x1b[0K\x1b[1Gok\n", "ok\n"},
		{"a\r\n\r\nb\r\r\n", "a\r\n\r\nb\r\n"},
		{"N\bNé\bé -\b|\bok", "Né ok"},
		{long + "\x1b[31my", long + "y"},
	} {
		for _, got := range []string{Plain(c[0]), stream(c[0], 1), stream(c[0], 7)} {
			if got != c[1] {
				t.Errorf("%.60q: got %.60q, want %.60q", c[0], got, c[1])
			}
		}
	}
}

func FuzzNoEscapeIsLeft(f *testing.F) {
	f.Add("\x1b[1mé\x1b]0;t\x07\r\n\xe2\x1b[", uint8(1))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		got := stream(text, int(size)+1)
		if strings.Contains(got, "\x1b") || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q: got %q", text, got)
		}
	})
}
