package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// link is a simple command's place in its line.
type link struct {
	// joiner is the operator before it. It is zero at the start of the line and after a semicolon.
	joiner syntax.BinCmdOperator
	// wordsEnd is the offset at which its words end, and end that at which its redirects do.
	wordsEnd, end uint
	redirected    bool
}

// setFiltersAside fills in Simple and Stems from all the commands of a line with no Obstacle.
func (l *Line) setFiltersAside(all []*Command) {
	piped := false // into a command that is no filter
	for i, c := range slices.Backward(all) {
		if c.joiner != syntax.Pipe || piped || !c.onlyFilters() {
			l.Simple = append(l.Simple, c)
			piped = c.joiner == syntax.Pipe
		} else if len(l.Simple) == 0 {
			l.Stems = append(l.Stems, l.Text[:all[i-1].end])
		}
	}
	if len(l.Stems) > 0 {
		l.Stems = append(l.Stems, l.Text[:l.Simple[0].wordsEnd])
	}
	slices.Reverse(l.Simple)
	slices.Reverse(l.Stems)
}

// LeadingCd returns the folder, as typed, that the first of Simple enters for the others. It is empty if there is none.
func (l *Line) LeadingCd() string {
	if len(l.Simple) < 2 {
		return ""
	}
	cd, next := l.Simple[0], l.Simple[1]
	if len(cd.Words) != 2 || cd.Words[0].Text != "cd" || next.joiner == syntax.Pipe || next.joiner == syntax.OrStmt {
		return ""
	}
	if len(cd.operands) == 0 { // `cd --` goes home
		return ""
	}
	return cd.Words[1].Text
}
