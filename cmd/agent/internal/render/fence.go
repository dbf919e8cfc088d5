package render

import "strings"

// A fence is an open block of code.
type fence struct {
	mark    string
	margin  int // the fence's own indentation, which is no part of the code
	indent  int // how much of it the code has
	started bool
	lexer   *lexer // nil for an unknown language
	state   []string
}

func (d *document) openFence(l line) {
	mark := leadingRun(l.text)
	info := strings.Trim(l.text[len(mark):], " \t")
	d.fence = &fence{mark: mark, margin: l.margin, indent: l.margin, lexer: lexerFor(info)}
	if d.markerDue() {
		d.row(nil)
	}
	for _, row := range wrap(rule(info, d.style.width()), d.style.width()) {
		d.print(trimRight(row))
	}
}

func (d *document) addCode(source string) {
	f := d.fence
	body := strings.Trim(source, " \t")
	if strings.HasPrefix(body, f.mark) && body == leadingRun(body) && indentOf(source) < f.margin+codeIndent {
		d.endFence()
		return
	}
	if !f.started && body != "" {
		f.started, f.indent = true, min(f.indent, indentOf(source))
	}
	d.colored += len(source) + 1
	if d.colored > maxColoredBytes {
		f.lexer = nil
	}
	var spans []span
	spans, f.state = f.lexer.highlight(dedent(source, f.indent), f.state)
	d.code(spans)
}

func (d *document) endFence() {
	d.fence = nil
	if !d.drafting {
		d.print(rule("", d.style.width()))
	}
}

// code prints a line with no margin, its tabs intact and unwrapped, so that it can be copied.
func (d *document) code(spans []span) {
	if d.drafting {
		spans = cut(expandSpanTabs(spans), d.style.width())
	}
	d.print(spans)
}

// expandSpanTabs puts spaces where the terminal will put the tabs.
func expandSpanTabs(spans []span) []span {
	const terminalTab = 8
	used := 0
	for i, part := range spans {
		lead := used % terminalTab
		spans[i].text = expandTabs(spaces(lead)+part.text, terminalTab)[lead:]
		used += cells(spans[i].text)
	}
	return spans
}
