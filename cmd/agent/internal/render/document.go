package render

import (
	"slices"
	"strings"
)

const (
	maxRuleCells = 40 // a full-width rule would wrap when the window narrows
)

// A document turns lines of Markdown into rows. At most one of prose, table and fence is open.
type document struct {
	style      Style
	rows       []string // finished, and not yet taken
	containers []container
	prose      *prose
	table      *table
	fence      *fence
	colored    int  // how many bytes of code have been highlighted
	started    bool // a row has been printed
	gap        bool // a blank row is due before the next one
	gapDepth   int  // how many containers surround that blank row
	drafting   bool // the rows are a preview
}

// draft returns a copy that can be finished without changing d.
func (d *document) draft() *document {
	draft := *d
	draft.rows, draft.drafting, draft.containers = nil, true, slices.Clone(d.containers)
	draft.prose, draft.table, draft.fence = clone(d.prose), clone(d.table), clone(d.fence)
	return &draft
}

// clone is shallow, so the blocks replace their slices and never change them in place.
func clone[T any](block *T) *T {
	if block == nil {
		return nil
	}
	return new(*block)
}

func (d *document) takeRows() string {
	if len(d.rows) == 0 {
		return ""
	}
	text := strings.Join(append(d.rows, ""), "\n")
	d.rows = nil
	return text
}

// undecided reports whether an unfinished line would change its shape if it were shown now.
func (d *document) undecided(l line) bool {
	if l.kind == codeLine && d.fence != nil {
		return strings.Trim(l.text, " \t"+d.fence.mark[:1]) == ""
	}
	inTable := d.table != nil && d.table.columns != nil
	return l.kind == fenceLine || l.kind == rowLine && (inTable || l.text[0] == '|') ||
		l.kind != codeLine && strings.Trim(l.body, " \t>-+*_#`~=|:[]") == ""
}

// add takes a line. If it flows, it may be only the start, and addText takes the rest.
func (d *document) add(l line) {
	if l.kept == len(d.containers) && len(l.opened) == 0 && d.continueBlock(l) {
		return
	}
	d.endBlock()
	d.containers = d.containers[:l.kept]
	if l.kind == blankLine {
		d.leaveGap()
		d.containers = append(d.containers, l.opened...)
		return
	}
	if l.kind == headingLine && len(l.opened) == 0 {
		d.leaveGap()
	}
	d.gapDepth = min(d.gapDepth, l.kept)
	d.containers = append(d.containers, l.opened...)

	switch l.kind {
	case ruleLine:
		d.row(rule("", d.room()))
	case fenceLine:
		d.openFence(l)
	case codeLine:
		d.code([]span{{text: l.text}})
	case rowLine:
		d.table = &table{heading: l}
	default:
		d.openProse(l)
	}
}

func (d *document) continueBlock(l line) bool {
	switch {
	case d.fence != nil:
		d.addCode(l.text)
	case d.table != nil && l.kind == rowLine:
		return d.addRow(l.text)
	case d.prose != nil && l.kind == textLine && l.indent == d.prose.indent:
		d.addText(l.text)
	default:
		return false
	}
	return true
}

func (d *document) endLine() {
	switch {
	case d.prose == nil:
	case d.prose.look != plain: // a heading is one line
		d.endBlock()
	default:
		d.addText("\n")
	}
}

func (d *document) endBlock() {
	if d.table != nil {
		d.endTable()
	}
	if d.prose != nil {
		d.endProse()
	}
	if d.fence != nil {
		d.endFence()
	}
}

func (d *document) leaveGap() {
	if !d.gap || len(d.containers) < d.gapDepth {
		d.gapDepth = len(d.containers)
	}
	d.gap = d.started
}

// print adds a row as it is.
func (d *document) print(row []span) {
	if d.gap {
		d.rows = append(d.rows, d.style.paint(trimRight(d.margin(d.containers[:d.gapDepth]))))
	}
	d.rows = append(d.rows, d.style.paint(row))
	d.started, d.gap = true, false
}

// row adds a row that fits in room, after the marks and indents of the containers.
func (d *document) row(content []span) {
	d.showCrowdedMarkers()
	d.print(trimRight(append(d.margin(d.containers), content...)))
	for i := range d.containers {
		d.containers[i].shown = true
	}
}

// room is the width that the containers leave.
func (d *document) room() int { return d.style.width() - spanCells(d.margin(d.containers)) }

// margin is what precedes a row inside containers: at most half of the width.
func (d *document) margin(containers []container) []span {
	marks := marks(containers)
	if half := d.style.width() / 2; spanCells(marks) > half {
		return []span{{text: spaces(half)}}
	}
	return marks
}

// markerDue reports whether a list item has yet to print its first row.
func (d *document) markerDue() bool {
	return slices.ContainsFunc(d.containers, func(c container) bool { return !c.quote && !c.shown })
}

// showCrowdedMarkers gives the markers rows of their own if the margin cannot hold them.
func (d *document) showCrowdedMarkers() {
	if !d.markerDue() {
		return
	}
	if marks := marks(d.containers); spanCells(marks) > d.style.width()/2 {
		for _, row := range wrap(marks, d.style.width()) {
			d.print(trimRight(row))
		}
	}
}

func marks(containers []container) []span {
	var spans []span
	bullets := 0
	for _, c := range containers {
		mark := span{text: c.marker + " "}
		switch {
		case c.quote:
			mark = span{text: "│ ", look: dim}
		case c.marker == "-" || c.marker == "*": // a plus stays, since it may be a line of a diff
			mark.text = [...]string{"• ", "◦ "}[bullets%2]
			bullets++
		}
		if c.shown && !c.quote {
			mark.text = spaces(cells(mark.text))
		}
		spans = append(spans, mark)
	}
	return spans
}

// rule is a line for a given room, with a label near its start.
func rule(label string, room int) []span {
	if label != "" {
		label = dashes(2) + " " + expandTabs(label, tabCells) + " "
	}
	return []span{{text: label + dashes(min(room, maxRuleCells)-cells(label)), look: dim}}
}

func dashes(width int) string { return strings.Repeat("─", max(width, 0)/cells("─")) }
