package editor

import "strings"

// Offer is SetDraft for a message that the user may not want: if their next key starts a /command, it
// goes to the history instead. In plain mode, where a draft cannot be edited, it does nothing.
func (e *Editor) Offer(text string) {
	l := e.loop
	l.jobs.post(func() {
		if !l.tty.plain {
			l.offered = len(l.draft.text) == 0
			l.noteRecalled(text)
			l.prependDraft(text)
		}
	})
}

// settleOffer comes before each key of a message.
func (l *loop) settleOffer(k key) {
	if l.offered && k.code == keyText && strings.HasPrefix(k.text, "/") {
		l.history.add(l.folds.expand(l.draft.text))
		l.clearDraft()
	}
	l.offered = false
}

// Echo shows a message that came from elsewhere as if it had been typed and sent.
func (e *Editor) Echo(message string) {
	l := e.loop
	l.jobs.post(func() {
		l.printMessage([]rune(l.folds.message(message)))
		l.history.add(message)
	})
}
