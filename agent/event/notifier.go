package event

import "fmt"

// Notifier sends a front end the events that are not stored.
type Notifier struct {
	UI UI
	// Agent is as in Event.
	Agent string
}

// Show passes a payload on.
func (n Notifier) Show(payload Payload) { n.UI.Emit(Event{Agent: n.Agent, Data: payload}) }

// Notify tells the user something.
func (n Notifier) Notify(text string) { n.Show(Notice{Text: text}) }

// Notifyf is Notify with a format.
func (n Notifier) Notifyf(format string, args ...any) { n.Notify(fmt.Sprintf(format, args...)) }

// Warnf tells the user of a problem.
func (n Notifier) Warnf(format string, args ...any) {
	n.Show(Notice{Text: fmt.Sprintf(format, args...), Warning: true})
}

// Progress tells the user what they are waiting for, until done is called.
func (n Notifier) Progress(what string) (done func()) { return Announce(what, n.Show) }
