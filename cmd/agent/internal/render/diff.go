package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// The signs of a diff's lines, beside its own ' ', '+' and '-'.
const (
	fileSign = 'f'
	gapSign  = '@' // lines are skipped here
	noteSign = 'n' // anything else, such as "\ No newline at end of file"
)

type diffLine struct {
	sign   byte
	number int // in the new file, but for a removed line
	text   string
}

func (l diffLine) changed() bool { return l.sign == '+' || l.sign == '-' }

// Diff renders a unified diff with colours and line numbers, and no newline at the end.
// With a maxLines of 0 nothing is hidden, and long lines wrap. Otherwise long lines are cut, and after
// maxLines rows one more says how many lines are left.
func (s Style) Diff(unified string, maxLines int) string {
	lines := parseDiff(unified)
	view := newDiffView(lines)
	more := 0
	if maxLines > 0 && len(lines) > maxLines {
		lines, more = lines[:maxLines], len(lines)-maxLines
	}
	for _, l := range lines {
		view.digits = max(view.digits, len(strconv.Itoa(l.number)))
	}

	var rows []string
	for _, l := range lines {
		lead, content := view.spans(l)
		room := s.width() - spanCells(lead)
		if maxLines > 0 {
			content = cut(content, room)
		}
		for _, part := range chop(content, room) {
			rows = append(rows, s.paint(trimRight(append(lead, part...))))
			if len(lead) > 0 {
				// The mark keeps the rest of a long line from passing for a line of its own.
				lead = []span{{spaces(view.digits+1) + "↪ ", dim}}
			}
		}
	}
	switch {
	case more == 1:
		rows = append(rows, s.Dim("… 1 more line"))
	case more > 1:
		rows = append(rows, s.Dim(fmt.Sprintf("… %d more lines", more)))
	}
	return strings.Join(rows, "\n")
}

// parseDiff counts off each hunk's lines, because a removed "-- x" looks just like a file's header.
func parseDiff(unified string) []diffLine {
	var (
		lines         []diffLine
		before, after hunkRange
	)
	for text := range strings.Lines(unified) {
		text = strings.TrimSuffix(text, "\n")
		inHunk := before.left > 0 || after.left > 0
		var last diffLine
		if len(lines) > 0 {
			last = lines[len(lines)-1]
		}
		switch {
		case inHunk && strings.HasPrefix(text, "-"):
			lines = append(lines, diffLine{'-', before.take(), text[1:]})
		case inHunk && strings.HasPrefix(text, "+"):
			lines = append(lines, diffLine{'+', after.take(), text[1:]})
		case inHunk && (text == "" || text[0] == ' '):
			before.take()
			lines = append(lines, diffLine{' ', after.take(), strings.TrimPrefix(text, " ")})
		case strings.HasPrefix(text, "+++ ") && last.sign == noteSign && strings.HasPrefix(last.text, "--- "):
			lines[len(lines)-1] = diffLine{sign: fileSign, text: fileTitle(last.text[4:], text[4:])}
		default:
			from, to, section, ok := parseHunkHeader(text)
			if !ok {
				lines = append(lines, diffLine{sign: noteSign, text: text})
				continue
			}
			before, after = from, to
			if section != "" || len(lines) > 0 && last.sign != fileSign {
				lines = append(lines, diffLine{sign: gapSign, text: section})
			}
		}
	}
	return lines
}

type hunkRange struct{ next, left int }

func (r *hunkRange) take() int {
	r.next, r.left = r.next+1, r.left-1
	return r.next - 1
}

// parseHunkHeader reads "@@ -4,7 +4,8 @@ section".
func parseHunkHeader(text string) (before, after hunkRange, section string, ok bool) {
	ranges, isHeader := strings.CutPrefix(text, "@@ -")
	ranges, section, closed := strings.Cut(ranges, " @@")
	from, to, _ := strings.Cut(ranges, " +")
	before, fromOK := parseRange(from)
	after, toOK := parseRange(to)
	return before, after, strings.TrimSpace(section), isHeader && closed && fromOK && toOK
}

func parseRange(text string) (r hunkRange, ok bool) {
	first, count, counted := strings.Cut(text, ",")
	if !counted {
		count = "1"
	}
	next, firstErr := strconv.ParseUint(first, 10, 30)
	left, countErr := strconv.ParseUint(count, 10, 30)
	return hunkRange{int(next), int(left)}, firstErr == nil && countErr == nil
}

func fileTitle(before, after string) string {
	if strings.HasPrefix(before, "a/") && strings.HasPrefix(after, "b/") && before[2:] == after[2:] {
		return after[2:]
	}
	switch {
	case before == after:
		return after
	case before == "/dev/null":
		return after + " (new)"
	case after == "/dev/null":
		return before + " (deleted)"
	}
	return before + " → " + after
}

// A diffView holds what all of a diff's lines are drawn with.
type diffView struct {
	digits   int
	showCR   bool // not merely a file with CRLF throughout
	showTabs bool // tabs may have been swapped for spaces
}

func newDiffView(lines []diffLine) diffView {
	var lf, old, tabs, padding bool
	for _, l := range lines {
		if l.changed() || l.sign == ' ' {
			lf = lf || !strings.HasSuffix(l.text, "\r")
			old = old || l.sign != '+'
		}
		if l.changed() {
			tabs = tabs || strings.Contains(l.text, "\t")
			padding = padding || strings.HasPrefix(l.text, " ")
		}
	}
	return diffView{showCR: lf || !old, showTabs: tabs && (padding || sameButForTabs(lines))}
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

// spans gives a line's number and sign, and its content.
func (v diffView) spans(l diffLine) (lead, content []span) {
	text, cr := strings.CutSuffix(l.text, "\r")
	text = Safe(text)
	color := plain
	switch l.sign {
	case fileSign:
		return nil, []span{{expandTabs(Safe(l.text), tabCells), bold}}
	case noteSign:
		return nil, []span{{expandTabs(Safe(l.text), tabCells), plain}}
	case gapSign:
		return []span{{spaces(v.digits-1) + "┆   ", dim}}, []span{{expandTabs(text, tabCells), dim}}
	case '+':
		color = green
	case '-':
		color = red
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
	lead = []span{{fmt.Sprintf("%*d ", v.digits, l.number), dim}, {string(l.sign) + " ", color}}
	return lead, []span{{expandTabs(text, tabCells), color}, {marks, color | bold}}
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
