package render

import (
	"slices"
	"strings"
)

// Text after an opening * or ` waits for the closing one, but no longer than this.
const maxOpenMarkup = 600

// A longer paragraph is data rather than prose. Its stars and brackets are slow to parse, and mean nothing.
const maxMarkedBytes = 64 << 10

// prose is an open paragraph or heading.
type prose struct {
	look    look
	indent  int
	length  int
	source  string // not yet parsed, because markup in it is still open
	lastRow []span // may still grow
}

func (d *document) openProse(l line) {
	d.prose = &prose{indent: l.indent}
	if l.kind == headingLine {
		d.prose.look = [...]look{bold | underline | magenta, bold | magenta, bold}[min(l.level, 3)-1]
		if !d.style.Color {
			l.text = strings.Repeat("#", l.level) + " " + l.text
		}
	} else if n := len(l.opened); n > 0 && !l.opened[n-1].quote {
		l.text = d.takeCheckbox(l.text)
	}
	d.addText(l.text)
}

// takeCheckbox moves a task's box from its text into the marker of the innermost item.
func (d *document) takeCheckbox(text string) string {
	item := &d.containers[len(d.containers)-1]
	for _, box := range [...][2]string{{"[ ] ", "[ ]"}, {"[x] ", "[✓]"}, {"[X] ", "[✓]"}} {
		if rest, ok := strings.CutPrefix(text, box[0]); ok {
			if len(item.marker) == 1 {
				item.marker = box[1]
			} else {
				item.marker += " " + box[1]
			}
			return rest
		}
	}
	return text
}

func (d *document) addText(text string) {
	p := d.prose
	p.source += strings.ReplaceAll(text, "\t", spaces(tabCells))
	if p.length += len(text); p.length > maxMarkedBytes {
		d.flow(withLinks(p.source, p.look))
		return
	}
	if d.drafting {
		return
	}
	if parsed := parseInline(p.source, p.look, d.style); !parsed.open() || len(p.source) > maxOpenMarkup {
		d.flow(parsed.spans)
	}
}

// flow replaces the unparsed source by its spans, and prints every row but the last.
func (d *document) flow(spans []span) {
	p := d.prose
	width := d.room() - d.proseIndent()
	rows := wrap(slices.Concat(p.lastRow, spans), width)
	for _, row := range rows[:len(rows)-1] {
		d.proseRow(row)
	}
	// Endless spaces must not pile up beyond the edge, nor the empty spans that they leave.
	p.source, p.lastRow = "", chop(rows[len(rows)-1], width+1)[0]
	p.lastRow = slices.DeleteFunc(p.lastRow, func(part span) bool { return part.text == "" })
}

func (d *document) proseIndent() int { return min(d.prose.indent, d.room()/2) }

func (d *document) proseRow(row []span) {
	d.row(append([]span{{text: spaces(d.proseIndent())}}, row...))
}

func (d *document) endProse() {
	p := d.prose
	if d.drafting && d.style.Color {
		p.source = closeMarkup(p.source)
	}
	d.flow(parseInline(p.source, p.look, d.style).spans)
	if len(trimRight(p.lastRow)) > 0 || d.markerDue() {
		d.proseRow(p.lastRow)
	}
	d.prose = nil
}
