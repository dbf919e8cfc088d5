package search

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/tools"
)

// noteRoom is kept free in a result for its closing notes.
const noteRoom = 300

// report gathers the entries of a result up to a number and a size.
type report struct {
	text             strings.Builder
	entries          int
	maxEntries, room int
	cut              bool
	// hints are given if there is no entry.
	hints []string
}

// newReport allows as many entries as would fill the output at entrySize bytes each, or limit if that is set.
func newReport(env *tools.Env, entrySize, limit int) *report {
	if limit <= 0 {
		limit = max(1, env.OutputLimit/entrySize)
	}
	return &report{maxEntries: limit, room: env.OutputLimit - noteRoom}
}

// add reports whether there was room for the entry.
func (r *report) add(entry string) bool {
	r.cut = r.cut || r.entries == r.maxEntries
	r.extend(entry)
	if !r.cut {
		r.entries++
	}
	return !r.cut
}

// extend adds a line to the last entry.
func (r *report) extend(line string) {
	r.cut = r.cut || r.entries > 0 && r.text.Len()+len(line) >= r.room
	if !r.cut {
		r.text.WriteString(line + "\n")
	}
}

// finish says what is missing from the result, so that absence is not taken for proof.
func (r *report) finish(noun string, skipped Omissions) tools.Result {
	var notes []string
	switch {
	case r.cut:
		notes = []string{fmt.Sprintf("Only the first %d %s are shown; narrow the search.", r.entries, noun)}
	case r.entries == 0:
		notes = slices.Concat([]string{fmt.Sprintf("No %s.", noun)}, r.hints, skipped.Notes(true))
	default:
		notes = skipped.Notes(false)
	}
	return tools.Text(r.text.String() + Footnote(notes))
}

// Footnote gives the notes that close a result.
func Footnote(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "[" + strings.Join(notes, " ") + "]"
}
