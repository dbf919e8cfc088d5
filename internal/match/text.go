package match

import (
	"iter"
	"slices"
	"strings"
)

// Text is a text to search. It is not safe for concurrent use.
type Text struct {
	raw   string
	lines []string
	views [levels]*view
}

// view is the keys of a text's lines at one level, with a newline before and after each.
type view struct {
	keys string
	// starts holds the offset of each line's key.
	starts []int
}

// New prepares nothing yet, since most searches end at an exact match.
func New(text string) *Text { return &Text{raw: text} }

func (t *Text) split() []string {
	if t.lines == nil {
		t.lines = strings.Split(t.raw, "\n")
	}
	return t.lines
}

func (t *Text) view(level Level) *view {
	if t.views[level] == nil {
		t.views[level] = newView(t.split(), level)
	}
	return t.views[level]
}

func newView(lines []string, level Level) *view {
	var keys strings.Builder
	starts := make([]int, len(lines))
	keys.WriteByte('\n')
	for i, line := range lines {
		starts[i] = keys.Len()
		keys.WriteString(level.Key(line))
		keys.WriteByte('\n')
	}
	return &view{keys: keys.String(), starts: starts}
}

// position turns an offset in keys into a line and an offset in that line's key.
func (v *view) position(offset int) (line, column int) {
	line, atStart := slices.BinarySearch(v.starts, offset)
	if !atStart {
		line--
	}
	return line, offset - v.starts[line]
}

// FindLines gives the first line, from one on, at which the whole lines wanted lie, or -1.
func (t *Text) FindLines(wanted []string, level Level, from int) int {
	v := t.view(level)
	if from >= len(v.starts) {
		return -1
	}
	found := strings.Index(v.keys[v.starts[from]-1:], newView(wanted, level).keys)
	if found < 0 {
		return -1
	}
	line, _ := v.position(v.starts[from] + found)
	return line
}

// occurrences yields the offset of each needle in text, also those that overlap. It is Knuth,
// Morris and Pratt's search: calling strings.Index again and again is quadratic on a repetitive text.
func occurrences(text, needle string) iter.Seq[int] {
	border := make([]int, len(needle))
	extend := func(matched int, next byte) int {
		for matched > 0 && (matched == len(needle) || needle[matched] != next) {
			matched = border[matched-1]
		}
		if needle[matched] == next {
			matched++
		}
		return matched
	}
	for i := 1; i < len(needle); i++ {
		border[i] = extend(border[i-1], needle[i])
	}
	return func(yield func(int) bool) {
		matched := 0
		for i := range len(text) {
			matched = extend(matched, text[i])
			if matched == len(needle) && !yield(i+1-matched) {
				return
			}
		}
	}
}
