package editor

import (
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
)

type position struct{ row, col int }

// layout is a prompt and a text, wrapped into rows.
type layout struct {
	rows      []string
	positions []position // where the cursor stands before each rune of the text, and at its end
}

// painter lays text out for a window.
type painter struct {
	colors palette
	size   size
	folds  *folds
}

func (l *loop) painter() painter { return painter{l.colors, l.size, &l.folds} }

// cell is what is never split between rows: a character, a tab or a fold.
type cell struct {
	text, style string
	width       int
	runes       int // how many of the text's runes it stands for
}

func (c cell) isGap() bool { return c.text == " " || c.text == tabSpaces || c.text == "\n" }

// continuation is the prefix of a message's further lines.
func continuation(prompt string) string {
	width := runewidth.StringWidth(prompt)
	if width < 3 {
		return strings.Repeat(" ", width)
	}
	return strings.Repeat(".", width-2) + "> "
}

func (p painter) cells(text, style string, room int) []cell {
	var cells []cell
	for glyphs := graphemes.FromString(text); glyphs.Next(); {
		c := cell{text: glyphs.Value(), style: style, runes: utf8.RuneCountInString(glyphs.Value())}
		if c.text == "\t" {
			c.text = tabSpaces
		} else if strings.ContainsFunc(c.text, isFold) {
			c.text = shorten(p.folds.replace([]rune(c.text), func(f fold) string { return f.label }), room)
			c.style = styleFaint
		}
		c.width = runewidth.StringWidth(c.text)
		cells = append(cells, c)
	}
	return cells
}

// wrap breaks rows between words, and lines them up under a short prompt.
func (p painter) wrap(prompt string, text []rune) layout {
	width := p.size.cols
	w := wrapper{colors: p.colors, width: width}
	if indent := runewidth.StringWidth(prompt); indent <= width/3 && !strings.Contains(prompt, "\n") {
		w.indent, w.newLine = indent, continuation(prompt)
	}
	room := width - 1 - w.indent
	w.add(p.cells(prompt, stylePrompt, room))
	w.positions = nil
	w.add(p.cells(string(text), "", room))
	w.add([]cell{{text: "\n", runes: 1}})
	return w.layout
}

type wrapper struct {
	layout
	colors        palette
	width, indent int
	newLine       string
	row           strings.Builder
	style         string
	col           int
}

func (w *wrapper) add(cells []cell) {
	// Only a gap may take the last column, so that a word's end has room for the cursor.
	limit := w.width - 1
	for i, c := range cells {
		need := c.width
		if c.isGap() {
			need = max(c.width, 1) - 1
		} else if i > 0 && cells[i-1].isGap() {
			if word := wordWidth(cells[i:]); word <= limit-w.indent {
				need = word
			}
		}
		if w.col+need > limit && w.col > w.indent {
			w.breakRow(strings.Repeat(" ", w.indent))
		}
		for range c.runes {
			w.positions = append(w.positions, position{len(w.rows), w.col})
		}
		if c.text == "\n" {
			w.breakRow(w.colors.paint(styleFaint, w.newLine))
			continue
		}
		w.setStyle(c.style)
		w.row.WriteString(c.text)
		w.col += c.width
	}
}

func wordWidth(cells []cell) int {
	width := 0
	for _, c := range cells {
		if c.isGap() {
			break
		}
		width += c.width
	}
	return width
}

func (w *wrapper) setStyle(style string) {
	if w.colors && style != w.style {
		w.row.WriteString(styleReset + style)
		w.style = style
	}
}

func (w *wrapper) breakRow(prefix string) {
	w.setStyle("")
	w.rows = append(w.rows, w.row.String())
	w.row.Reset()
	w.row.WriteString(prefix)
	w.col = w.indent
}

// nearest is the place in the text that is closest to a position, in its row.
func (l layout) nearest(to position) (index int, found bool) {
	for i, s := range l.positions {
		if s.row == to.row && (!found || s.col <= to.col && s != l.positions[index]) {
			index, found = i, true
		}
	}
	return index, found
}
