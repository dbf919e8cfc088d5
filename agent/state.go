package agent

import (
	"fmt"
	"slices"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
)

// Record stores an event, and only then lets it take effect.
func (a *Agent) Record(record event.Record) error {
	ev, err := a.store(record)
	if err == nil {
		a.ui.Emit(ev)
	}
	return err
}

func (a *Agent) store(record event.Record) (event.Event, error) {
	ev, err := a.log.Append(a.id, record)
	if err == nil {
		a.absorb(ev)
	}
	return ev, err
}

// absorb updates the session's state by an event, new or from the log.
func (a *Agent) absorb(ev event.Event) {
	switch record := ev.Data.(type) {
	case event.Prompt:
		if ev.Agent == "" && !record.Steers {
			a.meter.beginTurn()
		}
	case event.Reply:
		a.meter.add(record.Usage)
	case event.Spent:
		a.meter.add(record.Usage)
	case event.Granted:
		a.grants.applyToSession(record)
	case event.CallEnd:
		a.root.addChanges(record.Record)
	case event.Reverted:
		a.root.addChanges(checkpoint.Record{Changes: record.Changes})
	}
	if ev.Agent == a.id {
		a.absorbOwn(ev)
	}
}

func (a *Agent) absorbOwn(ev event.Event) {
	if end, ok := ev.Data.(event.CallEnd); ok {
		a.Env().Seen.Record(end.Result.Stamps)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.conversation.Apply(ev.Data)
}

func (a *Agent) addChanges(record checkpoint.Record) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.conversation.AddChanges(record)
}

// Conversation returns the conversation so far. Its contents must not be changed.
func (a *Agent) Conversation() session.Conversation {
	a.mu.Lock()
	defer a.mu.Unlock()
	conversation := a.conversation
	conversation.Turns = slices.Clone(conversation.Turns) // the last one is still growing
	return conversation
}

// TurnChanges returns what the present turn has done to files so far.
func (a *Agent) TurnChanges() checkpoint.Record {
	turns := a.root.Conversation().Turns
	return session.Combined(turns[max(0, len(turns)-1):])
}

// Scripted makes what the user's script changes, until end is called, a turn
// of its own that can be undone.
func (a *Agent) Scripted(title string) (end func()) {
	a.setUnbegun(title)
	return func() { a.setUnbegun("") }
}

func (a *Agent) setUnbegun(title string) (previous string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	previous, a.unbegun = a.unbegun, title
	return previous
}

// Usage returns the tokens and cost of the last turn and of the whole session.
func (a *Agent) Usage() (turn, total llm.Usage) { return a.meter.read() }

// Tell adds a note from the agent to the conversation, for the model's next request.
func (a *Agent) Tell(text string) error { return a.Record(event.Note{Text: a.mask(text)}) }

// Notify tells the user something.
func (a *Agent) Notify(text string) { a.show(event.Notice{Text: text}) }

// Doing tells the user what they are waiting for, until done is called.
func (a *Agent) Doing(what string) (done func()) {
	return event.Announce(what, a.show)
}

func (a *Agent) warn(format string, args ...any) {
	a.show(event.Notice{Text: fmt.Sprintf(format, args...), Warning: true})
}

// show passes on an event that is not stored.
func (a *Agent) show(payload event.Payload) {
	a.ui.Emit(event.Event{Agent: a.id, Data: payload})
}

func (a *Agent) mask(text string) string { return a.Env().Launcher.Secrets.Mask(text) }
