package editor

import (
	"cmp"
	"slices"

	"github.com/mattn/go-runewidth"
)

// decisionView puts the rows that stay of the body above the view below, which gets what height is left.
func (l *loop) decisionView(c *chooser, below func(height int) view) view {
	v := below(max(l.size.rows-len(c.bodyRows)-1, 1))
	above := c.bodyRows
	if warning := l.aboveWarning(c, len(v.rows)); warning != "" && len(v.rows) < l.size.rows {
		above = []string{warning}
	}
	return view{slices.Concat(above, v.rows), position{len(above) + v.cursor.row, v.cursor.col}}
}

// choiceView scrolls a list that is too tall, to keep the selected choice in sight.
func (p painter) choiceView(c *chooser, height int) view {
	var v view
	unpainted := painter{size: p.size, folds: p.folds}
	for item := range c.items {
		mark, style := "  ", ""
		if item == c.selected {
			mark, style, v.cursor.row = "> ", styleSelected, len(v.rows)
		}
		label := c.Choices[c.index(item, 0)].Label
		if c.isFirstWithWider(item) {
			label += "   (Tab: " + c.Choices[c.index(item, 1)].Scope + ")"
		}
		for _, row := range unpainted.wrap(mark+c.shortcut(item)+"  ", []rune(clean(label))).rows {
			v.rows = append(v.rows, p.colors.paint(style, row))
		}
	}
	top := max(min(v.cursor.row, len(v.rows)-height), 0)
	return view{v.rows[top:min(top+height, len(v.rows))], position{row: v.cursor.row - top}}
}

func (c *chooser) isFirstWithWider(item int) bool {
	return item == slices.IndexFunc(c.items, func(forms []int) bool { return len(forms) > 1 })
}

func (p painter) explanationView(c *chooser, f *field, height int) view {
	v := p.fieldView(c.Choices[c.index(c.selected, 0)].Label+": ", f, max(height-1, 1))
	if len(v.rows) < height {
		v.rows = append(v.rows, p.colors.paint(styleFaint, "Enter sends · Esc goes back"))
	}
	return v
}

// answerLine is the one row that a decision leaves. The answer is empty if there was none.
func (p painter) answerLine(title, answer string) string {
	answer = cmp.Or(answer, "No answer")
	title = shorten(oneLine(title), max(p.size.cols-2-runewidth.StringWidth(answer), p.size.cols/2))
	return p.colors.paint(styleFaint, title) + " " + shorten(answer, p.size.cols-2-runewidth.StringWidth(title))
}
