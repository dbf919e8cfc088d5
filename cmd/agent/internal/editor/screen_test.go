package editor_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestOutputGoesAboveTheDraft(t *testing.T) {
	t.Parallel()
	s := start(t, setup{Color: true})
	s.Type("one" + altEnter + "two" + up + left)
	s.do("show", "\x1b[31mred\n\nplain\n\x1b[0m", "\x1b[1m"+strings.Repeat("日", 30), "a\tb")
	s.shows("red", "", "plain", strings.Repeat("日", 20), "a       b", "you> one", "...> two")
	s.cursorAt(7, 5)
	s.do("print", "")
	s.do("show", "no newline", "status")
	s.shows("red", "", "plain", "no newline", "status", "you> one", "...> two")
	s.do("bell", "")
	s.WaitUntil(func(string) bool { return strings.Contains(s.Raw(), "\a") })
	s.Type(ctrl('l'))
	s.shows("status", "you> one", "...> two")
}

func TestOpenAsksNothingAndUsesNoColour(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("a" + altEnter + "/m")
	s.WaitFor("/model")
	allowed := regexp.MustCompile(`\x1b\[(\?2004h|>5u|>4;2m|\?2026[hl]|\d*[ABCJK])`)
	if rest := allowed.ReplaceAllString(s.Raw(), ""); strings.Contains(rest, "\x1b") {
		t.Errorf("unexpected sequences in %q", rest)
	}
}

func TestWrapping(t *testing.T) {
	t.Parallel()
	s := startSized(t, setup{}, 20, 12)
	s.Type("some words that wrap")
	s.shows("you> some words", "     that wrap")
	s.cursorAt(14, 1)
	s.Type(ctrl('c') + "x" + strings.Repeat("日", 8))
	s.shows("you> x日日日日日日", "     日日")
	s.cursorAt(9, 1)
	s.Type(up)
	s.cursorAt(8, 0)
}

func TestTallInputAndLiveRowsStayOutOfScrollback(t *testing.T) {
	t.Parallel()
	s := startSized(t, setup{}, 40, 6)
	s.do("show", "", numbered("live %d", 20)...)
	s.shows("live 15", "live 16", "live 17", "live 18", "live 19", "you>")
	s.Type(strings.Join(numbered("%d", 20), altEnter))
	s.shows("live 18", "live 19", "...> 16", "...> 17", "...> 18", "...> 19")
	s.Type(strings.Repeat(up, 19))
	s.shows("live 18", "live 19", "you> 0", "...> 1", "...> 2", "...> 3")
	s.do("show", "printed")
	s.Type(ctrl('c'))
	s.endsWith("you>")
	if got := s.Text(); got != "printed\nyou>" {
		t.Errorf("scrollback and screen hold:\n%s", got)
	}
}

func TestResize(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("show", "kept", strings.Repeat("=", 38))
	s.Type("a draft that is wider than twenty")
	s.shows("kept", strings.Repeat("=", 38), "you> a draft that is wider than twenty")
	s.Resize(20, 12)
	s.expect("resize")
	s.shows("kept", strings.Repeat("=", 20), "you> a draft that", "     is wider than", "     twenty")

	// liner itself would stop editing below ten columns.
	s.Type(ctrl('c') + "abcdef")
	s.endsWith("you> abcdef")
	s.Resize(4, 12)
	s.expect("resize")
	s.Type(backspace)
	s.shows("kept", "====", "you", "> a", "bcd", "e")
	s.Resize(60, 8)
	s.expect("resize")
	s.shows("kept", strings.Repeat("=", 38), "you> abcde")
}

func printedLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(row string) bool { return !strings.HasPrefix(row, "line ") })
}

func TestTypingAndResizingInMidStream(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.order(order{Verb: "stream", Count: 200, Text: strings.Repeat("=", 50)})
	for i, cols := range []int{25, 60, 30} {
		s.WaitFor(fmt.Sprintf("line %d\n", 40*(i+1)))
		s.Type(fmt.Sprint(i))
		s.Resize(cols, 12)
		s.expect("resize")
	}
	s.WaitFor("took")
	s.endsWith("you> 012")
	if got := printedLines(s.Text()); !slices.Equal(got, numbered("line %d", 200)) {
		t.Errorf("lines were lost or repeated:\n%s", s.Text())
	}
}

func TestAFloodIsDrawnInFewFrames(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	began := time.Now()
	s.order(order{Verb: "flood", Count: 2000})
	s.WaitFor("took")
	if frames, most := strings.Count(s.Raw(), "\x1b[?2026h"), 5+int(time.Since(began).Seconds()*60); frames > most {
		t.Errorf("%d frames, want at most %d", frames, most)
	}
	if text := s.Text(); !slices.Equal(printedLines(text), numbered("line %d", 2000)) || strings.Contains(text, "live") {
		t.Errorf("the scrollback is wrong:\n%s", text)
	}
}

func TestLongOutputIsWholeAndInOrder(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	lines := numbered("line %d"+strings.Repeat("\x1b[0m", 100), 400) // several frames' worth
	s.do("print", strings.Join(lines, "\n"))
	s.do("print", "line 400")
	s.endsWith("line 400", "you>")
	if got := printedLines(s.Text()); !slices.Equal(got, numbered("line %d", 401)) {
		t.Errorf("lines were lost or split:\n%s", s.Text())
	}
}

func TestAnIdleEditorSleeps(t *testing.T) {
	t.Parallel()
	for _, term := range []string{"xterm", "dumb"} {
		s := startAs(t, term, setup{})
		s.do("show", "printed", "status")
		s.WaitUntil(func(string) bool {
			s.do("idle", "")
			wakes, err := strconv.Atoi(s.receive(s.reports))
			return err == nil && wakes < 10
		})
	}
}

// BenchmarkOpen reports the time that Open takes to draw the prompt.
func BenchmarkOpen(b *testing.B) {
	var total time.Duration
	for b.Loop() {
		s := start(b, setup{History: numbered("message %d", 1000)})
		total += s.opening
		s.post(order{Verb: "quit"})
		s.Wait()
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
}

// BenchmarkPrint reports what a Show costs its caller.
func BenchmarkPrint(b *testing.B) {
	const calls = 20_000
	var total time.Duration
	for b.Loop() {
		s := start(b, setup{})
		s.order(order{Verb: "flood", Count: calls})
		s.WaitUntil(func(screen string) bool {
			var took time.Duration
			_, rest, _ := strings.Cut(screen, "took")
			_, err := fmt.Sscan(rest, &took)
			total += took
			return err == nil
		})
	}
	b.ReportMetric(float64(total)/float64(b.N*calls), "ns/op")
}
