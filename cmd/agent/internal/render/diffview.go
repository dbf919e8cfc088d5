package render

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// A shortened diff has nearLines of context, and maxLineRows for each line that changed.
	nearLines   = 2
	maxLineRows = 3
)

// Diff renders a unified diff with line numbers, syntax colour and the changed words marked, and no newline
// at the end. Long lines wrap, and nothing is hidden.
func (s Style) Diff(unified string) string { return s.DiffUnder("", unified) }

// DiffUnder is Diff below a title. If that ends with the name of the first file, the name is not repeated.
func (s Style) DiffUnder(title, unified string) string {
	lines := parseDiff(unified)
	var rows []string
	for _, l := range newDiffView(lines).draw(s, title, lines) {
		rows = append(rows, s.diffRows(l, chop(l.content, s.width()-spanCells(l.lead)))...)
	}
	return strings.Join(rows, "\n")
}

// ShortDiff is DiffUnder with little context, and with long lines shortened around what changed in them.
// It stops once it has maxRows rows, and returns how many lines are left.
func (s Style) ShortDiff(title, unified string, maxRows int) (rows []string, left int) {
	lines := nearChanges(parseDiff(unified))
	// Lines that will not show are needed to compare with, but only the nearest.
	compared := lines[:min(len(lines), 8*maxRows)]
	drawn := newDiffView(lines).draw(s, title, compared)
	for ; len(drawn) > 0 && len(rows) < maxRows; drawn = drawn[1:] {
		l := drawn[0]
		room := s.width() - spanCells(l.lead)
		if !l.changed() {
			rows = append(rows, s.diffRows(l, [][]span{cut(l.content, room)})...)
			continue
		}
		parts := chop(aroundChanges(l.content, l.changes, room), room)
		if len(parts) > maxLineRows {
			last := maxLineRows - 1
			parts = append(parts[:last], cut(slices.Concat(parts[last], parts[last+1]), room))
		}
		rows = append(rows, s.diffRows(l, parts)...)
	}
	return rows, len(drawn) + len(lines) - len(compared)
}

// nearChanges drops the context that is far from any change, and marks the gaps that this leaves.
func nearChanges(lines []diffLine) (kept []diffLine) {
	skipped := false
	for i, l := range lines {
		near := lines[max(0, i-nearLines):min(len(lines), i+nearLines+1)]
		if l.sign == ' ' && !slices.ContainsFunc(near, diffLine.changed) {
			skipped = true
			continue
		}
		if skipped && l.sign == ' ' && len(kept) > 0 && kept[len(kept)-1].sign == ' ' {
			kept = append(kept, diffLine{sign: gapSign})
		}
		kept, skipped = append(kept, l), false
	}
	return kept
}

func (s Style) diffRows(l drawnLine, parts [][]span) (rows []string) {
	lead := l.lead
	for _, part := range parts {
		rows = append(rows, s.paint(trimRight(slices.Concat(lead, part))))
		if len(lead) > 0 {
			// The mark keeps the rest of a long line from passing for a line of its own.
			lead = []span{{text: spaces(spanCells(lead)-2) + "↪ ", look: dim}}
		}
	}
	return rows
}

// A drawnLine is a line's number and sign, its content, and the bytes of that which changed.
type drawnLine struct {
	diffLine
	lead, content []span
	changes       []byteRange
}

// A diffView holds what all of a diff's lines are drawn with.
type diffView struct {
	digits   int
	showCR   bool // not merely a file with CRLF throughout
	showTabs bool // tabs may have been swapped for spaces
}

func newDiffView(lines []diffLine) diffView {
	var lf, old, tabs, padding bool
	digits := 0
	for _, l := range lines {
		digits = max(digits, len(strconv.Itoa(l.number)))
		if l.changed() || l.sign == ' ' {
			lf = lf || !strings.HasSuffix(l.text, "\r")
			old = old || l.sign != '+'
		}
		if l.changed() {
			tabs = tabs || strings.Contains(l.text, "\t")
			padding = padding || strings.HasPrefix(l.text, " ")
		}
	}
	return diffView{digits: digits, showCR: lf || !old, showTabs: tabs && (padding || sameButForTabs(lines))}
}

// sameButForTabs reports whether two different changed lines would look alike.
func sameButForTabs(lines []diffLine) bool {
	seen := map[string]string{}
	for _, l := range lines {
		if l.changed() {
			shown := expandTabs(l.text, tabCells)
			if other, ok := seen[shown]; ok && other != l.text {
				return true
			}
			seen[shown] = l.text
		}
	}
	return false
}

func spaceMark(r rune) rune {
	switch r {
	case ' ':
		return '·'
	case '\t':
		return '→'
	}
	return '␣'
}

// draw lays out each line.
func (v diffView) draw(s Style, title string, lines []diffLine) []drawnLine {
	drawn := make([]drawnLine, len(lines))
	for i, l := range lines {
		drawn[i] = v.plainLine(l)
	}
	if s.Color {
		highlightDiff(drawn)
	}
	markChanges(drawn)
	if len(lines) > 0 && lines[0].sign == fileSign && strings.HasSuffix(title, " "+lines[0].path) {
		return drawn[1:]
	}
	return drawn
}

func (v diffView) plainLine(l diffLine) drawnLine {
	text, cr := strings.CutSuffix(l.text, "\r")
	text = Safe(text)
	switch l.sign {
	case fileSign:
		return drawnLine{diffLine: l, content: []span{{text: expandTabs(Safe(l.text), tabCells), look: bold}}}
	case noteSign:
		return drawnLine{diffLine: l, content: []span{{text: expandTabs(Safe(l.text), tabCells)}}}
	case gapSign:
		lead := []span{{text: spaces(v.digits-1) + "┆   ", look: dim}}
		return drawnLine{diffLine: l, lead: lead, content: []span{{text: expandTabs(text, tabCells), look: dim}}}
	}

	var marks string
	if l.changed() {
		body := strings.TrimRightFunc(text, unicode.IsSpace)
		text, marks = body, strings.Map(spaceMark, text[len(body):])
		if v.showTabs {
			text = strings.ReplaceAll(text, "\t", "→"+spaces(tabCells-1))
		}
	}
	if cr && v.showCR {
		marks += "^M"
	}
	color := l.color()
	gutter := color
	if l.changed() {
		gutter |= reverse
	}
	return drawnLine{
		diffLine: l,
		lead:     []span{{text: fmt.Sprintf("%*d %c", v.digits, l.number, l.sign), look: gutter}, {text: " "}},
		content:  []span{{text: expandTabs(text, tabCells), look: color}, {text: marks, look: color | bold}},
	}
}

func (l diffLine) color() look {
	switch l.sign {
	case '+':
		return green
	case '-':
		return red
	}
	return dim
}

// highlightDiff gives syntax colour to the added lines. What was removed stays red. Context is read only for the
// lexer's state and stays faint, since a green string there would pass for an addition.
func highlightDiff(lines []drawnLine) {
	var (
		language *lexer
		state    []string
		colored  int
	)
	for i, l := range lines {
		switch {
		case l.sign == fileSign:
			language, state = lexerFor(path.Base(l.path)), nil
		case l.sign == gapSign:
			state = nil
		case language != nil && colored < maxColoredBytes && (l.sign == '+' || l.sign == ' '):
			var spans []span
			spans, state = language.highlight(l.content[0].text, state)
			if l.sign == '+' {
				lines[i].content = slices.Concat(spans, l.content[1:])
			}
			colored += len(l.text) + 1
		}
	}
}
