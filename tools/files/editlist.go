package files

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"agentrc/internal/match"
	"agentrc/internal/safewrite"
)

var errOrderMatters = errors.New("an edit matches text that an earlier one writes, as well as the file's own, " +
	"so the list can be read in two ways; make such edits in separate calls")

// edit makes the edits. Some agents' models mean each to follow on the one
// before, and others' mean each for the file as it is, so both are tried.
func (list editList) edit(text string) (edited, error) {
	inTurn, err := list.inTurn(text)
	if len(list) == 1 {
		return inTurn, err
	}
	together, fits := list.together(text)
	switch {
	case !fits:
		return inTurn, err
	case err != nil, together.level < inTurn.level, unixLines(together.text) == unixLines(inTurn.text):
		return together, nil //nolint:nilerr // the other reading fits
	case inTurn.level < together.level:
		return inTurn, nil
	default:
		return edited{}, errOrderMatters
	}
}

func (list editList) inTurn(text string) (edited, error) {
	result := edited{text: text}
	for i, item := range list {
		placed, err := newSubject(result.text).place(item)
		if err != nil {
			return edited{}, list.blame(i, err)
		}
		result.add(placed)
		result.text = splice(result.text, placed.edits())
	}
	return result, nil
}

func (list editList) together(text string) (edited, bool) {
	var result edited
	var all placement
	original := newSubject(text)
	for _, item := range list {
		placed, err := original.place(item)
		if err != nil {
			return edited{}, false
		}
		result.add(placed)
		all.spans = append(all.spans, placed.spans...)
	}
	slices.SortFunc(all.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	size := len(text)
	for i, s := range all.spans {
		size += s.growth
		if i > 0 && s.start < all.spans[i-1].end || size > safewrite.MaxSize {
			return edited{}, false
		}
	}
	result.text = splice(text, all.edits())
	return result, true
}

// placement is where one edit lands.
type placement struct {
	spans  []span
	lines  []int
	level  match.Level
	remark string
}

// span is one match.
type span struct {
	start, end, growth int
	// within holds the lines that change, with offsets from start.
	within []udiff.Edit
}

func (p placement) edits() (edits []udiff.Edit) {
	for _, s := range p.spans {
		edits = append(edits, shifted(s.start, s.within)...)
	}
	return edits
}
