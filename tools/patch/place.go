package patch

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"agentrc/internal/match"
)

// nearby is how many lines below one hunk the next is taken to go on from it.
const nearby = 20

// placed is a chunk with the line at which it starts.
type placed struct {
	chunk
	number, line int
	level        match.Level
	// fitErr is set if its added lines cannot be fitted to that place.
	fitErr error
}

func (at placed) end() int { return at.line + len(at.old()) }

// withoutContext drops the context around the changes, which two hunks may share.
func (at placed) withoutContext() placed {
	for at.lines[0][0] == ' ' {
		at.lines, at.line = at.lines[1:], at.line+1
	}
	for at.lines[len(at.lines)-1][0] == ' ' {
		at.lines = at.lines[:len(at.lines)-1]
	}
	return at
}

// placeAll gives the changes in the file's order.
func (p *fileLines) placeAll(chunks []chunk) ([]placed, error) {
	var places, appended []placed
	for i, c := range chunks {
		if c.old() == nil && (c.anchors == nil || c.atEnd) {
			appended = append(appended, placed{chunk: c, line: len(p.lines)})
		} else {
			places = append(places, placed{chunk: c, number: i + 1})
		}
	}
	found, err := p.inOrder(places)
	if err != nil {
		var other error
		found, other = p.inAnyOrder(places)
		if other != nil {
			return nil, err
		}
	}
	for _, at := range found {
		if at.fitErr != nil {
			return nil, at.fitErr
		}
	}
	return append(found, appended...), nil
}

// inOrder looks for each hunk below the one before, as the format asks.
func (p *fileLines) inOrder(hunks []placed) ([]placed, error) {
	places, free := slices.Clone(hunks), 0
	for i := range places {
		var err error
		places[i], err = p.place(places[i], free)
		if err != nil {
			if _, absent := p.place(hunks[i], 0); absent == nil {
				err = fmt.Errorf("hunk %d: it overlaps an earlier hunk, or lies above one; "+
					"put hunks in the file's order", hunks[i].number)
			}
			return nil, err
		}
		free = places[i].end()
	}
	// To take the first of two places could change the wrong code, unless the hunks around it settle which is meant.
	sure := false // whether the last hunk's place is certain, going by it and those above it
	for i, at := range places {
		other, twice := p.nextFit(at)
		if !twice {
			sure = true
		} else if sure {
			previous := places[i-1]
			continuesPrevious := at.line-previous.end() <= nearby && other.line-at.line > nearby
			sure = !previous.changes() || continuesPrevious
		}
		if !sure && at.changes() && (i+1 == len(places) || other.end() <= places[i+1].line) {
			return nil, fmt.Errorf("hunk %d: it fits both at line %d and at line %d; "+
				"give it more context, or put a line from above it after its @@", at.number, at.line+1, other.line+1)
		}
	}
	return places, nil
}

var errUnsettled = errors.New("the hunks have no sure places")

// inAnyOrder takes hunks that are out of order or share context, if each has only one place in the whole file.
func (p *fileLines) inAnyOrder(hunks []placed) (places []placed, err error) {
	for _, hunk := range hunks {
		at, err := p.place(hunk, 0)
		if err != nil || !at.changes() {
			return nil, errUnsettled
		}
		if _, twice := p.nextFit(at); twice {
			return nil, errUnsettled
		}
		places = append(places, at.withoutContext())
	}
	sort.Slice(places, func(i, j int) bool { return places[i].line < places[j].line })
	for i := 1; i < len(places); i++ {
		if places[i].line < max(places[i-1].end(), places[i-1].line+1) {
			return nil, errUnsettled
		}
	}
	return places, nil
}

// nextFit finds a later place that fits as well, below a later line like each anchor.
func (p *fileLines) nextFit(at placed) (placed, bool) {
	from := at.line + 1
	if at.old() == nil && at.changes() {
		from-- // it starts below its anchor
	}
	for _, anchor := range at.anchors {
		from = p.anchor(anchor, from)
		if from < 0 {
			return at, false
		}
	}
	if at.old() == nil {
		at.line = from + 1
	} else {
		at.line = p.find(at.old(), at.level, from)
	}
	return at, at.line >= 0
}

// anchor finds the line after an @@. Models often give only a part, such as "class Base" for "class Base(Other):".
func (p *fileLines) anchor(text string, from int) int {
	if whole, _ := p.seek([]string{text}, 0); whole >= 0 {
		at, _ := p.seek([]string{text}, from)
		return at
	}
	for at := from; at < len(p.lines); at++ {
		if holdsWords(p.lines[at], strings.TrimSpace(text)) {
			return at
		}
	}
	return -1
}

// holdsWords reports whether a line holds the text, and not as a part of longer names.
func holdsWords(line, text string) bool {
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	goesOn := func(a, b string) bool {
		return strings.TrimRightFunc(a, inName) != a && strings.TrimLeftFunc(b, inName) != b
	}
	before, after, found := strings.Cut(line, text)
	return found && !goesOn(before, text) && !goesOn(text, after)
}

func (p *fileLines) place(at placed, from int) (placed, error) {
	for _, anchor := range at.anchors {
		line := p.anchor(anchor, from)
		switch {
		case line >= 0:
			from = line
		case p.anchor(anchor, 0) < 0:
			return at, fmt.Errorf("hunk %d: the file has no line %s; after @@ put a line of the file, or nothing",
				at.number, quote(anchor))
		default:
			// Each hunk of one function may name it again, though the one before is already past its start.
			at.anchors = nil
		}
	}
	if at.old() == nil && at.changes() {
		at.line = from + 1
		if at.anchors == nil || !p.takesBelow(from, at.chunk) {
			return at, fmt.Errorf("hunk %d: it has no context, so its place in the file is not known; give it some", at.number)
		}
		return at, nil
	}
	for {
		old, start := at.old(), from
		if at.atEnd {
			start = max(from, len(p.lines)-len(old))
		}
		at.line, at.level = p.seek(old, start)
		if at.line >= 0 {
			return p.fit(at), nil
		}
		// An empty last line may only part the hunk from the next, or stand for the file's last newline.
		if len(old) < 2 && at.changes() || at.lines[len(at.lines)-1] != " " {
			return at, fmt.Errorf("hunk %d: %w", at.number, p.mismatch(old, from))
		}
		at.lines = at.lines[:len(at.lines)-1]
	}
}

// takesBelow reports whether added lines belong right below their anchor. If they are indented
// otherwise than the block that it opens, they are meant for some place further down.
func (p *fileLines) takesBelow(line int, c chunk) bool {
	indent := func(lines []string, skip int) int {
		for _, line := range lines {
			if text := strings.TrimLeft(line[skip:], " \t"); text != "" {
				return len(line[skip:]) - len(text)
			}
		}
		return 0
	}
	own, below, added := indent(p.lines[line:], 0), indent(p.lines[line+1:], 0), indent(c.lines, 1)
	whole := match.Typography.Key(p.lines[line]) == match.Typography.Key(c.anchors[len(c.anchors)-1])
	return whole && (added == below || added == own && below < own)
}
