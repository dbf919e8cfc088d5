package editor

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/event"

	"github.com/mattn/go-runewidth"
)

func TestTheViewFitsAnyWindow(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		l := &loop{opts: Options{Prompt: "you> "}, colors: true, size: size{1 + r.IntN(30), 1 + r.IntN(8)}}
		text := func() string { return randomText(r, "a", "word", " ", "語", "e\u0301", "👩‍💻", "\n", "\t") }
		l.draft = fieldOf(text() + l.folds.paste(strings.Repeat("\n", 20)) + text())
		l.draft.cursor = r.IntN(len(l.draft.text) + 1)
		l.live = strings.Split(text(), "\n")
		switch r.IntN(6) {
		case 0:
			l.menu.wanted = true
			for word := range strings.SplitSeq(text(), " ") {
				l.menu.Items = append(l.menu.Items, Completion{word, text()})
			}
		case 4:
			choices := []event.Choice{{Key: "y", Label: text()}, {Key: "y*", Label: text()}, {Key: "n", Label: text()}}
			l.question = &question{chooser: newChooser(Decision{Body: text(), Choices: choices})}
			l.question.chooser.selected, l.question.chooser.explaining = r.IntN(2), r.IntN(2) == 0
			l.tty = &tty{outIsTerminal: true}
			l.placeBody()
		case 1:
			l.search = &search{match: -1, query: fieldOf(oneLine(text()))}
		case 2:
			l.question = &question{prompt: text(), picker: newPicker(strings.Split(text(), " "))}
		case 3:
			l.question = &question{prompt: text(), field: fieldOf(oneLine(text()))}
		}
		v := l.view()
		tooWide := func(row string) bool { return runewidth.StringWidth(unstyled(row)) > l.size.cols }
		if len(v.rows) > l.size.rows || slices.ContainsFunc(v.rows, tooWide) || v.cursor.row < 0 || v.cursor.row >= len(v.rows) {
			t.Fatalf("seed %d: %v holds %q with the cursor at %v", seed, l.size, v.rows, v.cursor)
		}
	}
}

func TestWrappingLosesNothing(t *testing.T) {
	bare := strings.NewReplacer(" ", "", "\n", "", "\t", "", "...>", "", "you>", "")
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		l := &loop{size: size{6 + r.IntN(30), 1}}
		text := randomText(r, "a", "word", " ", "語", "e\u0301", "\n", "\t")
		wrapped := l.painter().wrap("you> ", []rune(text))
		shown := ""
		for _, row := range wrapped.rows {
			shown += fit(row, l.size.cols)
		}
		outside := func(s position) bool { return s.col >= l.size.cols }
		if bare.Replace(shown) != bare.Replace(text) || slices.ContainsFunc(wrapped.positions, outside) {
			t.Fatalf("seed %d: %q at %d columns gives %q, %v", seed, text, l.size.cols, wrapped.rows, wrapped.positions)
		}
	}
}
