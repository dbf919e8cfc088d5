package render

import (
	"slices"
	"strings"
)

const (
	// A table waits for its end, so that its columns can be measured, while it is no taller than this.
	maxHeldRows = 12

	gutter = 2 // cells between columns
	slack  = 2 // cells that a column keeps for rows still to come
	// A column is squeezed no narrower than minColumn, and splits words only if longer than maxWord.
	// To make the table fit, that falls as far as minColumn too.
	minColumn = 10
	maxWord   = 30
)

type alignment int

const (
	left alignment = iota
	centre
	right
)

type column struct {
	align  alignment
	title  []span
	widest int // cell
	word   int // the widest one
}

// A table is open from its first line, which is only text unless a line of dashes follows.
type table struct {
	heading  line
	columns  []column // nil before the dashes
	held     [][][]span
	printing bool  // rows are no longer held
	widths   []int // as last printed
	airy     bool  // rows wrap, so blank rows part them
}

// splitCells splits a row at the pipes that are neither escaped nor inside code.
func splitCells(row string) []string {
	row = strings.TrimPrefix(strings.Trim(row, " \t"), "|")
	var parts []string
	start := 0
	for i := 0; i < len(row); i++ {
		switch row[i] {
		case '\\':
			i++
		case '`':
			ticks := leadingRun(row[i:])
			i += len(ticks) - 1
			if strings.Contains(row[i+1:], ticks) {
				i += strings.Index(row[i+1:], ticks) + len(ticks)
			}
		case '|':
			parts, start = append(parts, row[start:i]), i+1
		}
	}
	if start < len(row) || len(parts) == 0 {
		parts = append(parts, row[start:])
	}
	return parts
}

func hasCells(text string) bool { return strings.Contains(text, "|") && len(splitCells(text)) > 1 }

// parseCells gives exactly count cells. What is beyond them joins the last, so that nothing is lost.
func (d *document) parseCells(row string, count int, base look) [][]span {
	parts := splitCells(row)
	if len(parts) > count {
		parts = append(parts[:count-1], strings.Join(parts[count-1:], "|"))
	}
	parsed := make([][]span, count)
	for i, part := range parts {
		// An escaped pipe is a pipe even inside code.
		part = strings.ReplaceAll(strings.ReplaceAll(part, `\|`, "|"), "\t", " ")
		parsed[i] = parseInline(strings.Trim(part, " "), base, d.style).spans
	}
	return parsed
}

// startColumns reads the line of dashes, and reports whether it is one.
func (d *document) startColumns(row string) bool {
	var columns []column
	for _, part := range splitCells(row) {
		part = strings.Trim(part, " \t")
		if dashes := strings.Trim(part, ":"); dashes == "" || strings.Trim(dashes, "-") != "" {
			return false
		}
		var c column
		if strings.HasSuffix(part, ":") {
			c.align = right
			if part[0] == ':' {
				c.align = centre
			}
		}
		columns = append(columns, c)
	}
	t := d.table
	// Models miscount dashes more often than titles.
	t.columns = make([]column, len(splitCells(t.heading.text)))
	copy(t.columns, columns)
	for i, title := range d.parseCells(t.heading.text, len(t.columns), bold) {
		t.columns[i].title = title
		t.columns[i].measure(title)
	}
	return true
}

func (c *column) measure(cell []span) {
	c.widest, c.word = max(c.widest, spanCells(cell), 1), max(c.word, widestWord(cell))
}

func widestWord(cell []span) int {
	widest := 0
	for word := range strings.SplitSeq(Style{}.paint(cell), " ") {
		if !strings.ContainsFunc(word, isEastAsian) {
			widest = max(widest, cells(word))
		}
	}
	return widest
}

// addRow reports whether the line belongs to the table.
func (d *document) addRow(source string) bool {
	t := d.table
	if t.columns == nil {
		return d.startColumns(source)
	}
	row := d.parseCells(source, len(t.columns), plain)
	if t.printing {
		d.printLateRow(row)
		return true
	}
	for i, cell := range row {
		t.columns[i].measure(cell)
	}
	t.held = append(t.held, row)
	if t.arrange(d.room()) > maxHeldRows {
		for i := range t.columns {
			t.columns[i].widest += slack
		}
		d.printHeldRows()
	}
	return true
}

// printLateRow keeps the columns where they are, unless that would split a word or the window has changed.
func (d *document) printLateRow(row [][]span) {
	t := d.table
	for i := range t.widths {
		if word := min(widestWord(row[i]), maxWord); word > t.cellWidth(i, d.room()) {
			c := &t.columns[i]
			c.word, c.widest = max(c.word, word), max(c.widest, word+slack)
		}
	}
	if widths := fit(t.columns, d.room()); !slices.Equal(widths, t.widths) {
		t.widths = widths
		d.printTitles()
	} else if t.airy {
		d.row(nil)
	}
	d.printCells(row)
}

func (d *document) printHeldRows() {
	t := d.table
	t.arrange(d.room())
	d.printTitles()
	for i, row := range t.held {
		if t.airy && i > 0 {
			d.row(nil)
		}
		d.printCells(row)
	}
	if t.widths == nil && len(t.held) == 0 {
		d.printCells(make([][]span, len(t.columns)))
	}
	t.held, t.printing = nil, true
}

func (d *document) printTitles() {
	t := d.table
	if t.printing {
		d.row(nil)
	}
	if t.widths == nil {
		return
	}
	var titles, rules [][]span
	for i, c := range t.columns {
		titles, rules = append(titles, c.title), append(rules, []span{{text: dashes(t.widths[i]), look: dim}})
	}
	d.printCells(titles)
	d.printCells(rules)
}

func (d *document) printCells(row [][]span) {
	for _, content := range d.table.layout(row, d.room()) {
		d.row(content)
	}
}

func (d *document) endTable() {
	t := d.table
	if t.columns == nil && d.drafting && t.heading.text[0] == '|' {
		d.startColumns("-")
	}
	switch {
	case t.columns == nil:
		d.openProse(t.heading)
	case !t.printing:
		d.printHeldRows()
	}
	d.table = nil
}
