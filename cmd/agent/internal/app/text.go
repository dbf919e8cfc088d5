package app

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"agentrc/cmd/agent/internal/render"
)

const (
	gutter = "  "
	// minWrapped is the narrowest that a last column is wrapped to.
	minWrapped = 24
)

// table aligns rows in columns, indented. Unless width is zero the last column
// wraps to fit it, on lines of its own if there is no room beside the others.
func table(width int, rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		head, last := gutter, row[len(row)-1]
		for i, cell := range row[:len(row)-1] {
			head += runewidth.FillRight(cell, widths[i]) + gutter
		}
		style, used := render.Style{Width: width}, runewidth.StringWidth(head)
		switch {
		case width == 0 || used+runewidth.StringWidth(last) <= width && (width-used >= minWrapped || len(row) > 2):
			lines[r] = strings.TrimRight(head+last, " ")
		case width-used >= minWrapped:
			lines[r] = head + style.Wrap(last, strings.Repeat(" ", used))[used:]
		default:
			lines[r] = strings.TrimRight(head, " ") + "\n" + style.Wrap(last, gutter+gutter+gutter)
		}
	}
	return strings.Join(lines, "\n")
}

// aligned makes the items of a picker from rows.
func aligned(rows [][]string) []string {
	var items []string
	for row := range strings.Lines(table(0, rows)) {
		items = append(items, strings.TrimSpace(row))
	}
	return items
}

// clip puts text on one line of at most width cells.
func clip(text string, width int) string {
	text = text[:min(len(text), 16*width)]
	return runewidth.Truncate(strings.Join(strings.Fields(text), " "), width, "…")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
