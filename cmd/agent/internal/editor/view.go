package editor

import (
	"slices"
	"strings"
	"time"
)

// view is the rows at the bottom of the terminal that are drawn again and again.
type view struct {
	rows   []string
	cursor position
}

// view never has more rows than the window: those that scrolled out of it
// could not be erased.
func (l *loop) view() view {
	// However long the input is, the status line stays in sight.
	height := l.size.rows - min(len(l.live), l.size.rows/3)
	var input view
	if c := l.decision(); c != nil {
		input = l.decisionView(c, l.inputView)
	} else {
		input = l.inputView(height)
	}
	live := l.live[max(0, len(l.live)-(l.size.rows-len(input.rows))):]
	v := view{slices.Concat(live, input.rows), position{len(live) + input.cursor.row, input.cursor.col}}
	for i, row := range v.rows {
		v.rows[i] = fit(row, l.size.cols)
	}
	return v
}

func (l *loop) inputView(height int) view {
	p := l.painter()
	switch {
	case l.question != nil:
		return p.questionView(l.question, height)
	case l.search != nil:
		return p.searchView(l.search, l.opts.Prompt, &l.draft, height)
	case l.nextQuestion.announced() && len(l.draft.text) == 0:
		return view{rows: []string{""}} // a prompt here would invite the answer
	}
	below := p.menuRows(&l.menu, height/2)
	if l.nextQuestion != nil && time.Since(l.typedAt) < typingPause && height > 1 {
		below = []string{l.colors.paint(styleFaint, "a question opens when you pause")}
	}
	v := p.fieldView(l.opts.Prompt, &l.draft, height-len(below))
	v.rows = append(v.rows, below...)
	return v
}

// fieldView scrolls a field that is too tall, to keep its cursor in sight.
func (p painter) fieldView(prompt string, f *field, height int) view {
	text := p.wrap(prompt, f.text)
	cursor := text.positions[f.cursor]
	height = min(height, len(text.rows))
	f.top = min(max(f.top, cursor.row-height+1), cursor.row, len(text.rows)-height)
	return view{text.rows[f.top : f.top+height], position{cursor.row - f.top, cursor.col}}
}

// transcript is a field as it stays in the scrollback. The terminal wraps it,
// so that it can be copied and reflowed.
func (p painter) transcript(prompt string, text []rune) string {
	shown := p.folds.replace(text, func(f fold) string { return p.colors.paint(styleFaint, f.label) })
	shown = strings.ReplaceAll(shown, "\t", tabSpaces)
	shown = strings.ReplaceAll(shown, "\n", "\n"+p.colors.paint(styleFaint, continuation(prompt)))
	return p.colors.paint(stylePrompt, prompt) + shown
}
