package match

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxListed is how many places the error for an ambiguous text names.
const maxListed = 10

// ErrNotFound says that a text has no place, at any level.
var ErrNotFound = errors.New("was not found")

// GuessError says why a text that matches loosely does not show how its replacement should be written.
type GuessError string

func (e GuessError) Error() string { return string(e) }

// AmbiguousError says that a text has several places at the strictest level that has any.
type AmbiguousError struct {
	Level Level
	// Lines count from 1.
	Lines []int
}

func (e AmbiguousError) Error() string {
	var lines []string
	for _, line := range e.Lines {
		lines = append(lines, strconv.Itoa(line))
	}
	if len(lines) > maxListed {
		lines[maxListed] = "…"
	}
	if e.Level == Exact {
		return "occurs more than once, at lines " + strings.Join(lines, ", ")
	}
	return "does not occur exactly, and nearly so more than once, at lines " + strings.Join(lines, ", ")
}

// Replacement says that New takes the place of the bytes Start to End.
type Replacement struct {
	Start, End int
	New        string
	Level      Level
	// Doubtful is set if an exact match starts within a line's indentation, which the added lines may lack.
	Doubtful bool
}

// Replace finds the one place of old, which may start and end within a line, and fits replacement to it.
// Its error is ErrNotFound, ErrIndentation, a GuessError or an AmbiguousError.
func (t *Text) Replace(old, replacement string) (Replacement, error) {
	starts := t.findExact(old)
	if len(starts) == 1 {
		return t.replaceExact(starts[0], old, replacement)
	}
	if len(starts) > 1 {
		return Replacement{}, ambiguous(t.raw, starts, Exact)
	}
	for level := TrailingSpace; level < levels; level++ {
		n := newNeedle(old, level)
		starts = n.find(t.view(level))
		if len(starts) == 1 {
			return t.replaceAt(starts[0], n, replacement)
		}
		if len(starts) > 1 {
			return Replacement{}, ambiguous(t.view(level).keys, starts, level)
		}
	}
	return Replacement{}, ErrNotFound
}

func (t *Text) findExact(old string) (starts []int) {
	for at := 0; len(starts) <= maxListed && at < len(t.raw); at++ {
		found := strings.Index(t.raw[at:], old)
		if found < 0 {
			break
		}
		at += found
		starts = append(starts, at)
	}
	return starts
}

func ambiguous(text string, starts []int, level Level) error {
	err := AmbiguousError{Level: level}
	for _, start := range starts {
		line := strings.Count(text[:start], "\n")
		if level == Exact {
			line++ // a view has a newline before its first line
		}
		err.Lines = append(err.Lines, line)
	}
	return err
}

// needle is a text as it is sought at one level.
type needle struct {
	level Level
	lines []string
	keys  string
	// lead and trail are the blanks that the key lacks at its two ends. Within a line they must be there.
	lead, trail string
}

func newNeedle(old string, level Level) needle {
	n := needle{level: level, lines: strings.Split(old, "\n")}
	keys := newView(n.lines, level).keys
	n.keys = keys[1 : len(keys)-1]
	first, last := parseLine(n.lines[0]), parseLine(n.lines[len(n.lines)-1])
	if level >= Indentation && first.body != "" {
		n.lead = first.indent
	}
	n.trail = last.trail
	if level == Typography {
		n.lead, n.trail = fold(n.lead), fold(n.trail)
	}
	return n
}

// find gives the needle's offsets in a view, but not many more than an error lists.
func (n needle) find(v *view) (starts []int) {
	if strings.Trim(n.keys, "\n") == "" {
		return nil
	}
	for start := range occurrences(v.keys[1:len(v.keys)-1], n.keys) {
		start++
		if n.fitsBetween(v.keys[:start], v.keys[start+len(n.keys):]) {
			starts = append(starts, start)
		}
		if len(starts) > maxListed {
			break
		}
	}
	return starts
}

func (n needle) fitsBetween(before, after string) bool {
	starts := strings.HasSuffix(before, "\n") || strings.HasSuffix(before, n.lead)
	ends := strings.HasPrefix(after, "\n") || strings.HasPrefix(after, n.trail)
	return starts && ends && !splitsWord(before, n.keys) && !splitsWord(n.keys, after)
}

func splitsWord(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	return isWord(last) && isWord(first)
}

// replaceAt fits replacement to the needle's place at an offset in its view.
func (t *Text) replaceAt(offset int, n needle, replacement string) (Replacement, error) {
	first, column := t.view(n.level).position(offset)
	last, endColumn := t.view(n.level).position(offset + len(n.keys))
	start, startFits := n.start(t.lines[first], column)
	end, endFits := n.end(t.lines[last], endColumn)
	if !startFits || !endFits {
		return Replacement{}, ErrNotFound
	}
	found := slices.Clone(t.lines[first : last+1])
	found[len(found)-1] = found[len(found)-1][:end]
	found[0] = found[0][start:]
	place := place{
		around:    t.around(first, last),
		found:     parseLines(found),
		midLine:   start > 0 || parseLine(n.lines[0]).body == "",
		openEnded: end < len(t.lines[last]),
	}
	fitted, err := place.fit(parseLines(n.lines), splitLines(replacement))
	for _, line := range t.lines[:first] {
		start += len(line) + 1
	}
	end = start + len(strings.Join(found, "\n"))
	return Replacement{Start: start, End: end, New: strings.Join(fitted, "\n"), Level: n.level}, err
}

// start gives the offset in its first line at which a match starts. One that starts the line takes in its indent.
func (n needle) start(text string, column int) (int, bool) {
	if parseLine(n.lines[0]).body == "" {
		if n.lines[0] == "" {
			return len(text), true
		}
		return len(TrailingSpace.Key(text)), true
	}
	if column == 0 {
		return 0, true
	}
	offset, fits := n.level.offset(text, column-len(n.lead))
	if offset <= len(Indent(text)) {
		return 0, fits
	}
	return offset, fits
}

// end gives the offset in its last line at which a match ends.
func (n needle) end(text string, column int) (int, bool) {
	wanted := parseLine(n.lines[len(n.lines)-1])
	switch {
	case wanted.String() == "":
		return 0, true
	case wanted.body == "":
		return len(Indent(text)), true
	case column < len(n.level.Key(text)):
		return n.level.offset(text, column+len(n.trail))
	case wanted.trail != "":
		return len(text), true
	default:
		return len(TrailingSpace.Key(text)), true
	}
}

// offset turns an offset in a line's key into one in the line. It fails within a character, such as an ellipsis.
func (l Level) offset(text string, column int) (int, bool) {
	if l == TrailingSpace {
		return column, true
	}
	offset := len(Indent(text))
	if l == Indentation {
		return offset + column, true
	}
	for raw, key := range glyphs(text[offset:]) {
		if column <= 0 {
			break
		}
		offset += len(raw)
		column -= len(key)
	}
	return offset, column == 0
}
