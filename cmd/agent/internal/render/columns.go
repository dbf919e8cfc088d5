package render

import "slices"

// fit gives each column a width, or nil if room is too narrow for columns.
func fit(columns []column, room int) []int {
	widths := make([]int, len(columns))
	for word := maxWord; word >= minColumn; word-- {
		spare := room - gutter*(len(columns)-1)
		for i, c := range columns {
			widths[i] = min(c.widest, max(min(c.word, word), minColumn))
			spare -= widths[i]
		}
		if spare >= 0 {
			widen(widths, columns, spare)
			return widths
		}
	}
	return nil
}

// widen gives each spare cell to the narrowest column that still wraps.
func widen(widths []int, columns []column, spare int) {
	for range spare {
		narrowest := -1
		for i, c := range columns {
			if widths[i] < c.widest && (narrowest < 0 || widths[i] < widths[narrowest]) {
				narrowest = i
			}
		}
		if narrowest < 0 {
			return
		}
		widths[narrowest]++
	}
}

// arrange fits the table to the rows that it holds, and gives their height.
func (t *table) arrange(room int) (height int) {
	t.widths = fit(t.columns, room)
	for _, row := range t.held {
		height += len(t.layout(row, room))
	}
	t.airy = height > len(t.held)
	if t.airy {
		height += len(t.held) - 1
	}
	return height
}

// cellWidth lets the last column overrun its rule, since nothing is in its way.
func (t *table) cellWidth(i, room int) int {
	if i < len(t.widths)-1 || t.columns[i].align != left {
		return t.widths[i]
	}
	for _, width := range t.widths[:i] {
		room -= width + gutter
	}
	return room
}

// layout sets a row's cells side by side, or one under another if there are no widths.
func (t *table) layout(row [][]span, room int) [][]span {
	if t.widths == nil {
		return t.stacked(row, room)
	}
	var rows [][]span
	start := 0
	for i, cell := range row {
		width, align := t.cellWidth(i, room), t.columns[i].align
		for n, part := range wrap(cell, width) {
			if n == len(rows) {
				rows = append(rows, nil)
			}
			part = trimRight(part)
			pad := start - spanCells(rows[n]) + (width-spanCells(part))*int(align)/int(right)
			rows[n] = slices.Concat(rows[n], []span{{text: spaces(pad)}}, part)
		}
		start += width + gutter
	}
	return rows
}

// stacked shows each cell after its title.
func (t *table) stacked(row [][]span, room int) [][]span {
	var rows [][]span
	hang := min(gutter, room/4)
	for i, cell := range row {
		for n, part := range wrap(slices.Concat(t.columns[i].title, []span{{text: ": ", look: dim}}, cell), room-hang) {
			if n > 0 {
				part = slices.Insert(part, 0, span{text: spaces(hang)})
			}
			rows = append(rows, part)
		}
	}
	return rows
}
