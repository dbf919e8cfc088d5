package frontend

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"agentrc/cmd/agent/internal/render"
)

const (
	// Gutter parts the columns, and indents the first.
	Gutter = "  "
	// minWrapped is the narrowest that a last column is wrapped to.
	minWrapped = 24
)

// Table aligns rows in columns, indented. Unless width is zero the last column
// wraps to fit it, on lines of its own if there is no room beside the others.
func Table(width int, rows [][]string) string {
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
		head, last := Gutter, row[len(row)-1]
		for i, cell := range row[:len(row)-1] {
			head += runewidth.FillRight(cell, widths[i]) + Gutter
		}
		style, used := render.Style{Width: width}, runewidth.StringWidth(head)
		switch {
		case width == 0 || used+runewidth.StringWidth(last) <= width && (width-used >= minWrapped || len(row) > 2):
			lines[r] = strings.TrimRight(head+last, " ")
		case width-used >= minWrapped:
			lines[r] = head + style.Wrap(last, strings.Repeat(" ", used))[used:]
		default:
			lines[r] = strings.TrimRight(head, " ") + "\n" + style.Wrap(last, Gutter+Gutter+Gutter)
		}
	}
	return strings.Join(lines, "\n")
}

// Aligned makes the items of a picker from rows.
func Aligned(rows [][]string) []string {
	var items []string
	for row := range strings.Lines(Table(0, rows)) {
		items = append(items, strings.TrimSpace(row))
	}
	return items
}

// Clip puts text on one line of at most width cells.
func Clip(text string, width int) string {
	text = text[:min(len(text), 16*width)]
	return runewidth.Truncate(strings.Join(strings.Fields(text), " "), width, "…")
}

// RowsOf makes a row of each item.
func RowsOf[T any](items []T, row func(T) []string) [][]string {
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

// Marked adds a mark to an item if it is the current one.
func Marked(item string, current bool) string {
	if current {
		return item + " (current)"
	}
	return item
}
