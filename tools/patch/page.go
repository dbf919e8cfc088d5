package patch

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// looseness is how much a match overlooks. Each level includes those before.
type looseness int

const (
	exactly looseness = iota
	trailingSpace
	indentation
	punctuation
	levels
)

func (l looseness) key(line string) string {
	switch l {
	case exactly:
		return line
	case trailingSpace:
		return strings.TrimRightFunc(line, unicode.IsSpace)
	case indentation:
		return strings.TrimSpace(line)
	}
	return strings.Map(plain, strings.TrimSpace(line))
}

// plain gives the ASCII that a model tends to write for a typographic character.
func plain(r rune) rune {
	switch {
	case '\u2010' <= r && r <= '\u2015', r == '\u2212':
		return '-'
	case '\u2018' <= r && r <= '\u201B':
		return '\''
	case '\u201C' <= r && r <= '\u201F':
		return '"'
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

func (l looseness) keys(lines []string) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i] = l.key(line)
	}
	return keys
}

// page is a file's lines.
type page struct {
	lines []string
	keys  [levels][]string
}

// find gives the first place where wanted lies wholly between two lines, or -1.
func (p *page) find(wanted []string, level looseness, from, to int) int {
	if p.keys[level] == nil {
		p.keys[level] = level.keys(p.lines)
	}
	wanted = level.keys(wanted)
	for at := from; at+len(wanted) <= to; at++ {
		if slices.Equal(p.keys[level][at:at+len(wanted)], wanted) {
			return at
		}
	}
	return -1
}

// seek finds the strictest match from a line on.
func (p *page) seek(wanted []string, from int) (int, looseness) {
	for level := range levels {
		if at := p.find(wanted, level, from, len(p.lines)); at >= 0 {
			return at, level
		}
	}
	return -1, exactly
}

// mismatch says why lines have no place, by the longest start of them that has one.
func (p *page) mismatch(old []string, from int) error {
	if at, _ := p.seek(old, 0); at >= 0 {
		return fmt.Errorf("its lines are at line %d, but must follow its @@ line, and end the file if it says so", at+1)
	}
	keys, wanted := p.keys[punctuation], punctuation.keys(old)
	best, length := 0, 0
	for at := from; at < len(keys); at++ {
		n := 0
		for n < len(wanted) && at+n < len(keys) && keys[at+n] == wanted[n] {
			n++
		}
		if n > length {
			best, length = at, n
		}
	}
	if length == 0 || best+length == len(keys) {
		return fmt.Errorf("its lines are not in the file, from %s on; read the file again", quote(old[length]+"\n"))
	}
	return fmt.Errorf("its lines are not in the file: line %d is %s, not %s", best+length+1, quote(p.lines[best+length]+"\n"), quote(old[length]+"\n"))
}
