package editor

import "slices"

// maxUndo is how many edits of a draft can be taken back.
const maxUndo = 200

// undoStack holds the draft as it was before each edit. A typed word is one edit.
type undoStack struct {
	drafts []field
	inWord bool
}

// note is given each key, with the draft that it is about to meet.
func (u *undoStack) note(draft field, k key) {
	sameEdit := u.inWord && k.code == keyText && k.text != " "
	u.inWord = k.code == keyText
	if sameEdit || k.code == keyUndo {
		return
	}
	if last := len(u.drafts) - 1; last >= 0 && slices.Equal(u.drafts[last].text, draft.text) {
		u.drafts = u.drafts[:last] // the key before changed nothing
	}
	u.drafts = append(u.drafts[max(len(u.drafts)-maxUndo+1, 0):], draft)
}

// pop returns the latest draft that differs from the present one, or else that one.
func (u *undoStack) pop(present field) field {
	for last, draft := range slices.Backward(u.drafts) {
		u.drafts = u.drafts[:last]
		if !slices.Equal(draft.text, present.text) {
			return draft
		}
	}
	return present
}
