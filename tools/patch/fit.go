package patch

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/match"
)

// fit rewrites the added lines of a hunk that matched loosely as the file would have them.
func (p *fileLines) fit(at placed) placed {
	if at.level == match.Exact || !slices.ContainsFunc(at.lines, isAdded) {
		return at
	}
	at.lines = slices.Clone(at.lines)
	if p.onlyContextIsOff(at) {
		p.copyContext(at)
	}
	fitted, err := p.text.FitLines(at.line, at.old(), at.side('-'))
	if err != nil {
		at.fitErr = fmt.Errorf("hunk %d: it fits at line %d, but %w; copy them exactly", at.number, at.line+1, err)
		return at
	}
	for i, line := range at.lines {
		if isAdded(line) {
			at.lines[i] = "+" + fitted[0]
		}
		if line[0] != '-' {
			fitted = fitted[1:]
		}
	}
	return at
}

func isAdded(line string) bool { return line[0] == '+' }

// onlyContextIsOff reports whether the changed lines have the file's indentation, whatever the
// context has. Models often leave out the space that marks context, which takes one off its indent.
func (p *fileLines) onlyContextIsOff(at placed) bool {
	next, removes, unmarked := at.line, false, true
	for _, line := range at.lines {
		given := match.Indent(line[1:])
		if isAdded(line) {
			unmarked = unmarked && len(given)%2 == 0
			continue
		}
		found := match.Indent(p.lines[next])
		next++
		switch {
		case strings.TrimSpace(line[1:]) == "":
		case line[0] == ' ':
			unmarked = unmarked && (given == found || " "+given == found)
		case given != found:
			return false
		default:
			removes = true
		}
	}
	return removes || unmarked
}

// copyContext gives the context the file's indentation. Its text stays, to show how the model spells marks.
func (p *fileLines) copyContext(at placed) {
	next := at.line
	for i, line := range at.lines {
		if line[0] == ' ' {
			at.lines[i] = " " + match.Indent(p.lines[next]) + line[1+len(match.Indent(line[1:])):]
		}
		if !isAdded(line) {
			next++
		}
	}
}
