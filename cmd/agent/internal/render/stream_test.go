package render

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/mattn/go-runewidth"
)

func checkWidth(t *testing.T, s Style, text string) {
	t.Helper()
	for line := range strings.SplitSeq(ownSGR.ReplaceAllString(text, ""), "\n") {
		if runewidth.StringWidth(line) > s.Width {
			t.Fatalf("%q is wider than %d", line, s.Width)
		}
	}
}

// checkNothingLost counts letters, since a table changes their order.
func checkNothingLost(t *testing.T, source, shown string) {
	t.Helper()
	counts := map[rune]int{}
	for _, r := range Uncolored(shown) {
		counts[r]++
	}
	for _, r := range source {
		if counts[r]--; counts[r] < 0 && unicode.IsLetter(r) && !invisible(r) {
			t.Fatalf("%q is lost from %q in\n%s", r, source, shown)
		}
	}
}

// stream writes text in pieces of the given sizes, and shows each step to watch.
func stream(s Style, text string, size func() int, watch func(final string, live []string)) string {
	var out strings.Builder
	m := NewStream()
	for text != "" {
		n := min(size(), len(text))
		final, live := m.Write(s, text[:n]), m.Preview(s)
		out.WriteString(final)
		watch(out.String(), live)
		text = text[n:]
	}
	return out.String() + m.Close(s)
}

// checkLaws holds for any text at all.
func checkLaws(t *testing.T, s Style, text string, r *rand.Rand) {
	t.Helper()
	whole := s.Markdown(text)
	longest := 1 + r.IntN(40) + len(text)/100
	pieces := stream(s, text, func() int { return 1 + r.IntN(longest) }, func(_ string, live []string) {
		for _, row := range live {
			checkHarmless(t, s, row)
			checkWidth(t, s, row)
			if strings.ContainsAny(row, "\n\t") {
				t.Fatalf("the live row %q is not one row", row)
			}
		}
	})
	if pieces != whole {
		t.Fatalf("%q whole:\n%s\nin pieces:\n%s", text, whole, pieces)
	}
	checkHarmless(t, s, whole)
	mayHoldCode := strings.Contains(text, "```") || strings.Contains(text, "~~~") ||
		strings.Contains(text, "    ") || strings.Contains(text, "\t")
	if !mayHoldCode {
		checkWidth(t, s, whole)
	}
	if !strings.Contains(text, "&") && !strings.Contains(text, "](") && !strings.Contains(strings.ToLower(text), "[x]") {
		checkNothingLost(t, text, whole)
	}
}

var fragments = []string{
	"\n", "\n", "\n", "\n\n", "\r\n", "\r", " ", " ", "  ", "word ", "some more words here ", "\n- ", "\n  - ", "\n12. ", "\n> ", "> ",
	"\n# ", "\n---\n", "*", "**", "_", "~~", "`", "[", "]", "\\", "|", " | ", "\n|a|b|\n|-|-:|\n", "\n|c|d e f|", "- [ ] ", "<T>",
	"日本語。", "👩\u200d💻", "⚠\ufe0f", "e\u0301", "\x1b[2J", "\u202e", "\xe6",
	// Left out of every other text, so that widths and letters can be checked there:
	"\t", "\n```go\n", "\n```\n", "\n  ~~~py\n", "/*", `"""`, "](http://a.b)", "&amp;", "&#27;",
}

func TestLawsOnRandomText(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			choices := fragments
			if seed%2 == 0 {
				choices = fragments[:slices.Index(fragments, "\t")]
			}
			var text strings.Builder
			for range r.IntN(60) {
				repeats := 1
				if r.IntN(25) == 0 {
					repeats = r.IntN(90)
				}
				text.WriteString(strings.Repeat(choices[r.IntN(len(choices))], repeats))
			}
			checkLaws(t, Style{Color: r.IntN(3) > 0, Width: 8 + r.IntN(80)}, text.String(), r)
		})
	}
}

func TestLawsAtTheLimits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, start := range []string{"|", "```", "```\n", "**", "|a|\n|-|\n|"} {
		for extra := range 3 {
			filler := strings.Repeat("abcdefg ", maxWholeLine)[:maxWholeLine-2+extra]
			checkLaws(t, Style{Color: true, Width: 40}, start+filler+"\r\nend", r)
		}
	}
}

func TestWindowsTooNarrowForAnything(t *testing.T) {
	text := strings.Join(fragments[:slices.Index(fragments, "- [ ] ")], "a-b/日") + "\n```go\nx"
	for width := -1; width < 8; width++ {
		s := Style{Color: true, Width: width}
		checkNothingLost(t, text, stream(s, text, func() int { return 5 }, func(string, []string) {}))
		checkNothingLost(t, text, s.Diff("@@ -1 +1 @@\n+"+text))
		checkNothingLost(t, text, s.Wrap(Safe(text), "    "))
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add(strings.Join(fragments, ""), uint8(33))
	for _, fragment := range fragments {
		f.Add("a"+fragment+"b", uint8(len(fragment)))
	}
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		checkLaws(t, Style{Color: n%2 == 1, Width: 8 + int(n)/2}, text, rand.New(rand.NewPCG(uint64(n), 0)))
	})
}

func TestWhatIsFinalAndWhatIsLive(t *testing.T) {
	for _, c := range []struct{ text, final, live string }{
		{"one\ntw", "one\n", "tw"},
		{"- a\n- b", "• a\n", "• b"},
		{"a\n\n#", "a\n", ""},
		{"a\n\n## b", "a\n", "\n{1;35}b{}"},
		{"a **bo", "", "a {1}bo{}"},
		{"a **bold*", "", "a {1}bold{}"},
		{"a `co", "", "a {36}co{}"},
		{"日\xe6\x9c", "", "日"},
		{"a\r", "", "a"},
		{"👩\u200d", "", "👩"},
		{"```\na\n\tb", "{2}────────────{}\na\n", "        b"},
		{"```\na\n``", "{2}────────────{}\na\n", ""},
		{"```\n0123456789abc", "{2}────────────{}\n", "0123456789a{2}…{}"},
		{"|a|b|\n|-", "", "{1}a{}  {1}b{}\n{2}─{}  {2}─{}"},
	} {
		m, s := NewStream(), Style{Color: true, Width: 12}
		final, live := m.Write(s, c.text), m.Preview(s)
		if final, live := tagged(final), tagged(strings.Join(live, "\n")); final != c.final || live != c.live {
			t.Errorf("%q: got %q and %q, want %q and %q", c.text, final, live, c.final, c.live)
		}
	}
}

func TestATypicalReplyNeverJumpsBack(t *testing.T) {
	reply, err := os.ReadFile("testdata/reply.md")
	if err != nil {
		t.Fatal(err)
	}
	height := 0
	stream(Style{Color: true, Width: 80}, string(reply), func() int { return 1 }, func(final string, live []string) {
		now := strings.Count(final, "\n") + len(live)
		if now < height || len(live) > maxHeldRows {
			t.Fatalf("%d rows after %d, at\n%s%s", now, height, final, strings.Join(live, "\n"))
		}
		height = now
	})
}

func TestResizeAppliesToWhatIsNotFinal(t *testing.T) {
	text := strings.Repeat("some words ", 30)
	m := NewStream()
	wide := m.Write(Style{Width: 100}, text)
	narrow := m.Write(Style{Width: 20}, text)
	narrow += m.Close(Style{Width: 20})
	checkWidth(t, Style{Width: 20}, narrow)
	if wide == "" || !slices.Equal(strings.Fields(wide+narrow), strings.Fields(text+text)) {
		t.Errorf("got\n%s%s", wide, narrow)
	}
	if again := m.Close(Style{}); again != "" {
		t.Errorf("closing again gave %q", again)
	}
}

// endless lists replies that go on without a break: a start, and a part to repeat.
var endless = []struct{ name, start, unit string }{
	{"prose", "", "The upload fails because `client.Put` gives up after the **first** timeout. Nothing above it tries again.\n\n"},
	{"paragraph", "", "One line of a paragraph with *some* markup in it, and no blank line after.\n"},
	{"line", "", "words with `code` and **bold** but no line end "},
	{"word", "", "0123456789"},
	{"japanese", "", "空白のない長い文章が続きます。"},
	{"unclosed", "", "**a [b "},
	{"spaces", "a", " "},
	{"marks", "a", "\u0301"},
	{"code", "```go\n", "\tif err := put(ctx, \"name\", 42); err != nil { // try again\n"},
	{"codeline", "```go\n", "a += 1; "},
	{"list", "", "- an item with `code`\n  1. and a nested one\n"},
	{"table", "|a|b|c|\n|-|-|-|\n", "| `name` | 42 | a few words about it |\n"},
}

func TestEndlessRepliesHoldLittle(t *testing.T) {
	s := Style{Color: true, Width: 80}
	for _, c := range endless {
		m := NewStream()
		m.Write(s, c.start)
		for range 40 {
			m.Write(s, strings.Repeat(c.unit, 1+500/len(c.unit)))
			live := m.Preview(s)
			if size := len(strings.Join(live, "")); len(live) > maxHeldRows+2 || size > 8000 {
				t.Fatalf("%s: %d rows of %d bytes are live", c.name, len(live), size)
			}
		}
		if p := m.doc.prose; p != nil && len(p.lastRow) > 40 {
			t.Errorf("%s: %d spans are held", c.name, len(p.lastRow))
		}
	}
}

func TestAnEndlessParagraphLosesItsMarkup(t *testing.T) {
	const unit, count = "**bold** ", 20_000
	shown := Style{Color: true}.Markdown(strings.Repeat(unit, count) + "\n\n**again**")
	parsed := count - strings.Count(shown, "**bold**")
	if want := maxMarkedBytes / len(unit); parsed > want || parsed < want-maxChunk || strings.Count(shown, "bold") != count {
		t.Errorf("%d of %d words were parsed", parsed, strings.Count(shown, "bold"))
	}
	if strings.Contains(shown, "**again") {
		t.Error("the next paragraph has lost its markup too")
	}
}

func TestEndlessCodeLosesItsColour(t *testing.T) {
	const line = "return // a line of code, in one of many fences\n"
	fence := "```go\n" + strings.Repeat(line, 100) + "```\n"
	shown := Style{Color: true}.Markdown(strings.Repeat(fence, 50))
	if colored := strings.Count(shown, "return\x1b"); colored != maxColoredBytes/len(line) || strings.Count(shown, "return") != 5000 {
		t.Errorf("%d lines have colour", colored)
	}
}

// BenchmarkStream shows that the cost of a byte does not grow with the reply.
func BenchmarkStream(b *testing.B) {
	s := Style{Color: true, Width: 80}
	for _, c := range endless {
		for _, size := range []int{100_000, 1_000_000} {
			text := c.start + strings.Repeat(c.unit, size/len(c.unit))
			b.Run(fmt.Sprintf("%s/%dkB", c.name, size/1000), func(b *testing.B) {
				for b.Loop() {
					m := NewStream()
					for i := 0; i < len(text); i += 16 {
						m.Write(s, text[i:min(i+16, len(text))])
					}
					m.Close(s)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(text)), "ns/byte")
			})
		}
	}
}
