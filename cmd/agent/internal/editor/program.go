package editor

import (
	"slices"
	"time"
)

// SetKeys changes the option of that name.
func (e *Editor) SetKeys(names []string) {
	l := e.loop
	l.jobs.post(func() { l.opts.Keys = names })
}

// isUsers reports whether a key is one of the option Keys. In a question or a search, each keeps its own meaning.
func (l *loop) isUsers(k key) bool {
	return l.question == nil && l.search == nil && slices.Contains(l.opts.Keys, k.name)
}

func (l *loop) pressUsers(k key) {
	if l.nextQuestion == nil {
		l.typedAt = time.Time{} // what the key may ask need not wait for a pause
	}
	l.events.emit(Event{Kind: Pressed, Text: k.name})
}

// IsPlain reports whether the editor only reads lines, and so has no draft to change and no live rows.
func (e *Editor) IsPlain() bool { return e.loop.tty.plain }

// Draft returns the message that is being written.
func (e *Editor) Draft() (text string) {
	l := e.loop
	l.jobs.call(func() { text = l.folds.expand(l.draft.text) })
	return text
}

// ReplaceDraft puts text in its place, as an edit that Ctrl-_ takes back.
func (e *Editor) ReplaceDraft(text string) {
	l := e.loop
	l.jobs.call(func() {
		if text == l.folds.expand(l.draft.text) {
			return
		}
		l.undo.note(l.draft, key{code: keyPaste})
		l.noteRecalled(text)
		l.clearDraft()
		l.draft, l.search, l.offered = fieldOf(l.folds.message(text)), nil, false
	})
}
