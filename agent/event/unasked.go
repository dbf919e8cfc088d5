package event

import "agentrc/permissions"

// UnaskedEdits tells whether work is unfinished because nobody could approve an edit. A scratch file
// is no part of the work, and a misplaced one is made up for by a later change in the right place.
type UnaskedEdits struct {
	// calls counts the calls so far. The others are the numbers of the last refused edits that still matter.
	calls, needed, misplaced int
}

// Add takes note of a call.
func (u *UnaskedEdits) Add(end CallEnd) {
	u.calls++
	wrote := end.Status == Ran && !end.Result.Failed && (len(end.Writes) > 0 || end.ChangesWork())
	switch {
	case end.IsUnaskedEdit() && end.Stray == permissions.NotStray:
		u.needed = u.calls
	case end.IsUnaskedEdit() && end.Stray == permissions.Misplaced:
		u.misplaced = u.calls
	case wrote && end.Stray == permissions.NotStray:
		u.misplaced = 0
	}
}

// Unfinished reports whether any of the refused edits matters.
func (u UnaskedEdits) Unfinished() bool { return u.UnfinishedSince(UnaskedEdits{}) }

// UnfinishedSince is Unfinished for the calls that were added since an earlier copy was taken.
func (u UnaskedEdits) UnfinishedSince(earlier UnaskedEdits) bool {
	return max(u.needed, u.misplaced) > earlier.calls
}
