package session

import (
	"slices"
	"sync"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/permissions"
	"agentrc/tools"
)

// Recorder is one agent's part of a session. Each change of state goes through Record: into
// the log, then into the state, then to the front end. It is safe for concurrent use.
type Recorder struct {
	event.Notifier
	*shared
	seen         *tools.Seen
	conversation Conversation
	// cachedAt is when a provider last had this conversation.
	cachedAt time.Time
}

// shared is the state of the whole session.
type shared struct {
	log   *Log
	meter *Meter
	mask  func(string) string
	main  *Recorder

	// order makes events take effect in the order of the log.
	order sync.Mutex
	// mu guards the fields below, and each recorder's conversation.
	mu     sync.Mutex
	grants []permissions.Grant
	ledger ledger
	// script is the title of a turn that begins if the user's script changes a file.
	script string
}

// NewRecorder makes the main agent's, in the state that past left. mask hides the secrets in a note.
func NewRecorder(log *Log, past []event.Event, ui event.UI, mask func(string) string) *Recorder {
	r := newRecorder(event.Notifier{UI: ui}, &shared{log: log, meter: &Meter{}, mask: mask})
	r.main = r
	for _, ev := range past {
		r.apply(ev)
	}
	// A workflow is one run, however often it is continued.
	if !slices.ContainsFunc(past[:min(2, len(past))], isWorkflow) {
		r.meter.SetSpent(0)
	}
	return r
}

func newRecorder(notifier event.Notifier, session *shared) *Recorder {
	r := &Recorder{Notifier: notifier, shared: session}
	r.seen = &tools.Seen{Shown: func() tools.Shown { return r.Shown("") }}
	return r
}

func isWorkflow(ev event.Event) bool {
	_, is := ev.Data.(event.Workflow)
	return is
}

// Child makes a subagent's. past holds its own events from an earlier run.
func (r *Recorder) Child(id string, past []event.Event) *Recorder {
	child := newRecorder(event.Notifier{UI: r.UI, Agent: id}, r.shared)
	for _, ev := range past {
		child.applyOwn(ev)
	}
	return child
}

// Record stores an event, lets it take effect, and shows it.
func (r *Recorder) Record(record event.Record) error {
	ev, err := r.Store(record)
	if err == nil {
		r.UI.Emit(ev)
	}
	return err
}

// Store is Record for an event that the front end is not shown.
func (r *Recorder) Store(record event.Record) (event.Event, error) {
	if err := r.keepLog(); err != nil {
		return event.Event{}, err
	}
	r.order.Lock()
	defer r.order.Unlock()
	ev, err := r.log.Append(r.Agent, record)
	if err == nil {
		r.apply(ev)
	}
	return ev, err
}

// AddNote tells the model something, in its next request.
func (r *Recorder) AddNote(text string) error { return r.Record(event.Note{Text: r.mask(text)}) }

// apply updates the state by an event, new or from the log.
func (r *Recorder) apply(ev event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ledger.apply(ev)
	switch record := ev.Data.(type) {
	case event.Prompt:
		if ev.Agent == "" && !record.Steers {
			r.meter.beginTurn()
		}
	case event.Reply:
		r.meter.add(record.Usage)
	case event.Spent:
		r.meter.add(record.Usage)
	case event.Granted:
		r.grants = record.ApplyTo(r.grants)
	case event.CallEnd:
		r.main.conversation.AddChanges(record.Record)
	case event.Changed:
		r.main.conversation.AddChanges(record.Record)
	case event.Reverted:
		r.main.conversation.AddChanges(checkpoint.Record{Changes: record.Changes})
	}
	if ev.Agent == r.Agent {
		r.applyOwn(ev)
	}
}

func (r *Recorder) applyOwn(ev event.Event) {
	if end, ok := ev.Data.(event.CallEnd); ok {
		r.seen.Record(end.Result.Stamps)
	}
	switch ev.Data.(type) {
	case event.Reply, event.Spent:
		r.cachedAt = ev.Time
	}
	r.conversation.Apply(ev.Data)
}

// Idle returns the time since this agent's last request was answered.
func (r *Recorder) Idle() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.cachedAt)
}

// Conversation returns the conversation so far. Its contents must not be changed.
func (r *Recorder) Conversation() *Conversation {
	r.mu.Lock()
	defer r.mu.Unlock()
	conversation := r.conversation
	conversation.Turns = slices.Clone(conversation.Turns) // the last one is still growing
	return &conversation
}

// TurnChanges returns what the present turn has done to files so far, subagents included.
func (r *Recorder) TurnChanges() checkpoint.Record {
	turns := r.main.Conversation().Turns
	return Combined(turns[max(0, len(turns)-1):])
}

// Changes returns what all turns have done to files, in order.
func (r *Recorder) Changes() []checkpoint.Change {
	return Combined(r.main.Conversation().Turns).Changes
}

// Grants returns the consents that last for this session.
func (r *Recorder) Grants() []permissions.Grant {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.grants
}

// BeginScript makes what the user's script changes, until end is called, a turn of its own that can be undone.
func (r *Recorder) BeginScript(title string) (end func()) {
	r.swapScript(title)
	return func() { r.swapScript("") }
}

// WillBeginScriptTurn reports whether BeforeChange would open a turn.
func (r *Recorder) WillBeginScriptTurn() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.script != ""
}

// BeforeChange must be called before a call changes files. It opens the turn of a script, if one is running.
func (r *Recorder) BeforeChange() error {
	title := r.swapScript("")
	if title == "" {
		return nil
	}
	return r.main.Record(event.Began{Title: title})
}

func (r *Recorder) swapScript(title string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	previous := r.script
	r.script = title
	return previous
}

// Log returns the session's log.
func (r *Recorder) Log() *Log { return r.log }

// Meter returns what the session has used.
func (r *Recorder) Meter() *Meter { return r.meter }

// Seen returns what this agent's model knows of files.
func (r *Recorder) Seen() *tools.Seen { return r.seen }
