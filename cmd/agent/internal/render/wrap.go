package render

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
)

const (
	// A longer pile of combining marks counts as more cells, so that a row's size in bytes is bounded.
	maxCellBytes = 64
	tabCells     = 4
	// East Asian text breaks between any two characters, but not before these.
	closingMarks = "、。，．：；！？）」』】》〉ー"
)

// Wrap word-wraps plain safe text. Every row starts with indent, which may be styled.
// Newlines stay, and none is added at the end.
func (s Style) Wrap(text, indent string) string {
	width := s.width() - Cells(indent)
	var out strings.Builder
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		for i, row := range wrap([]span{{text: expandTabs(line, tabCells)}}, width) {
			if i > 0 {
				out.WriteByte('\n')
			}
			out.WriteString(strings.TrimRight(indent+s.paint(row), " "))
		}
		if ended {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// Hang is Wrap for text that follows a marker, which may be styled, and lines up behind it.
func (s Style) Hang(marker, text string) string {
	indent := spaces(Cells(marker))
	return marker + strings.TrimPrefix(s.Wrap(text, indent), indent)
}

// Prose wraps the lines of plain safe text that are too wide, each at its own
// indentation. A lone word, such as an address, stays whole so that it can be copied.
func (s Style) Prose(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if words := strings.TrimLeft(line, " "); strings.Contains(words, " ") && cells(line) > s.width() {
			lines[i] = s.Wrap(words, spaces(min(len(line)-len(words), s.width()/2)))
		}
	}
	return strings.Join(lines, "\n")
}

// glyphs yields each character as the user sees it, with its width in cells.
func glyphs(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text != "" {
			glyph, width := text[:1], 1
			if text[0] >= utf8.RuneSelf || len(text) > 1 && text[1] >= utf8.RuneSelf {
				clusters := graphemes.FromString(text)
				clusters.Next()
				glyph = clusters.Value()
				width = max(runewidth.StringWidth(glyph), (len(glyph)+maxCellBytes-1)/maxCellBytes)
			}
			if !yield(glyph, width) {
				return
			}
			text = text[len(glyph):]
		}
	}
}

// Cells is the width of safe text, which may be coloured.
func Cells(text string) int { return cells(Uncolored(text)) }

func cells(text string) int {
	total := 0
	for _, width := range glyphs(text) {
		total += width
	}
	return total
}

func spanCells(spans []span) int {
	total := 0
	for _, part := range spans {
		total += cells(part.text)
	}
	return total
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// expandTabs pads one line to the next multiple of stop at each tab.
func expandTabs(line string, stop int) string {
	if !strings.Contains(line, "\t") {
		return line
	}
	parts := strings.Split(line, "\t")
	for i, part := range parts[:len(parts)-1] {
		parts[i] += spaces(stop - cells(part)%stop)
	}
	return strings.Join(parts, "")
}

// A place is a byte within a list of spans.
type place struct{ span, offset int }

// between copies the text from one place up to another.
func between(spans []span, from, to place) []span {
	part := slices.Clone(spans[from.span:min(to.span+1, len(spans))])
	if to.span < len(spans) {
		part[len(part)-1].text = spans[to.span].text[:to.offset]
	}
	if len(part) > 0 {
		part[0].text = part[0].text[from.offset:]
	}
	return part
}

// wrap breaks spans into at least one row, at newlines and between words; a word wider than a row is
// split. Spaces at a break stay at the end of their row, where they may overhang: see trimRight.
func wrap(spans []span, width int) [][]span { return breakRows(spans, width, true) }

// chop breaks spans into full rows, in which spaces count like any other character.
func chop(spans []span, width int) [][]span { return breakRows(spans, width, false) }

// A point is a place where a row may start, and the cells that precede it in all.
type point struct {
	place
	cells int
}

func breakRows(spans []span, width int, byWord bool) [][]span {
	var (
		rows              [][]span
		here, start       point
		word, joint       point // the start of the last word, and just after its last - or /
		inked, mayEndWord bool
	)
	width = max(width, 1)
	for i, part := range spans {
		here.place = place{i, 0}
		for glyph, size := range glyphs(part.text) {
			next := point{place{i, here.offset + len(glyph)}, here.cells + size}
			switch {
			case glyph == "\n":
				rows = append(rows, between(spans, start.place, here.place))
				start, inked = next, false
			case glyph == " " && byWord:
				mayEndWord = true
			default:
				if !byWord || (mayEndWord || size > 1) && !strings.Contains(closingMarks, glyph) {
					word = here
				}
				for next.cells-start.cells > width && here.cells > start.cells {
					end := here
					if word.cells > start.cells {
						end = word
					} else if joint.cells > start.cells+width/2 {
						end = joint
					}
					if inked {
						rows = append(rows, between(spans, start.place, end.place))
					}
					start = end
				}
				inked, mayEndWord = true, size > 1
				if glyph == "-" || glyph == "/" {
					joint = next
				}
			}
			here = next
		}
	}
	return append(rows, between(spans, start.place, place{span: len(spans)}))
}

// trimRight drops the spaces that end a row.
func trimRight(row []span) []span {
	for n, part := range slices.Backward(row) {
		if text := strings.TrimRight(part.text, " "); text != "" {
			part.text = text
			return append(row[:n:n], part)
		}
	}
	return nil
}

// cut shortens one line to width cells, with an ellipsis if anything is left out.
func cut(spans []span, width int) []span {
	if spanCells(spans) <= width {
		return spans
	}
	if width < 1 {
		return nil
	}
	head := chop(spans, width-1)[0]
	if spanCells(head) >= width {
		head = nil
	}
	return append(head, span{text: "…", look: dim})
}
