package files

import (
	"strings"
	"testing"
)

// Line ends aside, an edit is a plain replacement, and it fails unless its text is found once.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("a\r\nb\nc\r\n"), "a\nb", "a\nx\ny", false)
	f.Add([]byte("\xef\xbb\xbfaaa\n\tb \n"), "a", "$1\r\n", true)
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"), "a\n", "語", false)
	f.Fuzz(func(t *testing.T, raw []byte, old, replacement string, all bool) {
		// A CR of its own may come to stand before a line end, and then reads as part of it.
		loneCR := func(text string) bool { return strings.Contains(unixLines(text), "\r") }
		from := state{exists: true, raw: raw, format: Sniff(raw)}
		old, replacement = strings.ToValidUTF8(old, "?"), strings.ToValidUTF8(replacement, "?") // they come from JSON
		if old == "" {
			t.Skip()
		}
		planned, err := editList{{old, replacement, all}}.apply("f", from)
		inexact := strings.Contains(planned.report, "loosely") || strings.Contains(planned.report, "numbers")
		if inexact || strings.Contains(old+replacement, bomUTF8) {
			return
		}
		if err != nil || loneCR(planned.before) || loneCR(old) || loneCR(replacement) {
			return
		}
		text, old := unixLines(planned.before), unixLines(old)
		if first := strings.Index(text, old); first < 0 || !all && first != strings.LastIndex(text, old) {
			t.Fatalf("%q is not once in %q", old, text)
		}
		after, err := from.format.decode(planned.raw)
		if want := strings.ReplaceAll(text, old, unixLines(replacement)); err != nil || unixLines(after) != want {
			t.Fatalf("%q became %q, not %q (%v)", planned.before, after, want, err)
		}
		if crlf := strings.Count(planned.before, "\r\n"); crlf > 0 && crlf == strings.Count(text, "\n") && strings.Count(after, "\r\n") != strings.Count(after, "\n") {
			t.Fatalf("%q lost a CR: %q", planned.before, after)
		}
	})
}
