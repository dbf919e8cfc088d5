package render

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var ownSGR = regexp.MustCompile(`\x1b\[(0|([1-47]|3[1-6])(;([1-47]|3[1-6]))*)m`)

// checkHarmless fails unless text holds only printable characters and our own SGR, closed on each line.
func checkHarmless(t *testing.T, s Style, text string) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if codes := ownSGR.FindAllString(line, -1); len(codes) > 0 && (!s.Color || codes[len(codes)-1] != reset) {
			t.Fatalf("with %+v, a sequence is left in %q", s, line)
		}
		bare := ownSGR.ReplaceAllString(line, "")
		if !utf8.ValidString(bare) || strings.ContainsFunc(bare, func(r rune) bool {
			return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		}) {
			t.Fatalf("a control is left in %q", line)
		}
	}
}

func TestSafeSpellsOut(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[2J":                         "^[[2J",
		"\x1b]52;c;aGk=\a":                "^[]52;c;aGk=^G",
		"rm -rf ~\rls":                    "rm -rf ~^Mls",
		"a\r\nb\r\r\n":                    "a\nb^M\n",
		"\x00\b\x7f":                      "^@^H^?",
		"\u009b2J \x9b":                   "<U+009B>2J <0x9B>",
		"a\u202eb\u2066c\u061c":           "a<U+202E>b<U+2066>c<U+061C>",
		"r\u200bm r\u200dm r\u00adm":      "r<U+200B>m r<U+200D>m r<U+00AD>m",
		"\ufeff\u2028\u3164\u2800":        "<U+FEFF><U+2028><U+3164><U+2800>",
		"\xe6\x97":                        "<0xE6><0x97>",
		"a\ufe0f 1\ufe0f":                 "a<U+FE0F> 1<U+FE0F>",
		"❤\ufe0f\ufe0f\U000e0100":         "❤\ufe0f<U+FE0F><U+E0100>",
		"👩\u200d\u200d💻":                  "👩<U+200D><U+200D>💻",
		"🏴\U000e0072\U000e006d\U000e007f": "🏴<U+E0072><U+E006D><U+E007F>",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSafeKeepsOrdinaryTextWithoutCopying(t *testing.T) {
	for _, text := range []string{
		"", "a\tb\n", "日本語 e\u0301 \ufffd", "👩\u200d👩\u200d👧 👩🏽\u200d💻", "❤\ufe0f\u200d🔥 ⚠\ufe0f ©\ufe0f",
		"1\ufe0f\u20e3", "می\u200cخواهم", "क्\u200dष",
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	} {
		if got := Safe(text); got != text {
			t.Errorf("Safe(%q) = %q", text, got)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Safe("plain — 日本語\n") }); n > 0 {
		t.Errorf("%v allocations for clean text", n)
	}
}

func TestLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"hello", 5, "hello"},
		{"hello world", 7, "hello …"},
		{"a\r\nb\tc\r\n", 9, "a↵b c"},
		{"a\r", 9, "a^M"},
		{"日本語です", 6, "日本…"},
		{"日本", 2, "…"},
		{"ab", 1, "…"},
		{"ab", 0, ""},
		{"ab", -3, ""},
		{"👩\u200d💻👩\u200d💻!", 4, "👩\u200d💻…"},
		{"a" + strings.Repeat("\n", 9999) + "b", 3, "a↵…"},
	} {
		if got := Line(c.text, c.width); got != c.want {
			t.Errorf("Line(%.20q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func FuzzSafe(f *testing.F) {
	f.Add("a\x1b[0m\r\n\u202e\xff👩\u200d💻\u200d", uint8(7))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		safe := Safe(text)
		checkHarmless(t, Style{}, safe)
		if again := Safe(safe); again != safe {
			t.Fatalf("Safe changed its own %q to %q", safe, again)
		}
		line := Line(text, int(width))
		checkHarmless(t, Style{}, line)
		if cells(line) > int(width) || strings.ContainsAny(line, "\n\t") {
			t.Fatalf("Line(%q, %d) = %q", text, width, line)
		}
	})
}

func BenchmarkSafe(b *testing.B) {
	for name, unit := range map[string]string{"ascii": "plain text\n", "russian": "обычный текст\n", "controls": "\x1b[0m"} {
		text := strings.Repeat(unit, 100_000/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Safe(text)
			}
		})
	}
}
