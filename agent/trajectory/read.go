package trajectory

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/internal/mask"
)

// Source is a session, and what its log does not say.
type Source struct {
	SessionID, Version string
	Events             iter.Seq2[event.Event, error]
	Secrets            *mask.Masker
	KnowsCost          func(author string, usage llm.Usage) bool
}

// reader sorts a log's events into threads.
type reader struct {
	Source
	// now is the time of the event being read.
	now time.Time
	// threads holds the agents by their id in the log, and running their calls that may start another.
	threads   map[string]*thread
	running   map[string]*openCall
	subagents int
}

// thread is one agent's trajectory while it is read.
type thread struct {
	*reader
	out      *Trajectory
	children []*thread
	bill     session.Bill
	// instructed is set once the thread has a system prompt.
	instructed bool
	// conversation tells what a compaction kept.
	conversation session.Conversation
	open         map[string]*openCall
	// turns holds the steps of each turn that stands, and undone the turns that each undo took.
	turns  [][]*step
	undone [][][]*step
}

// Read returns the whole session, with the turns that were undone or summarised.
func Read(from Source) (*Trajectory, error) {
	r := &reader{Source: from, running: map[string]*openCall{}}
	root := r.newThread()
	r.threads = map[string]*thread{"": root}
	for ev, err := range from.Events {
		if err != nil {
			return nil, err
		}
		r.now = ev.Time
		r.threadOf(ev.Agent).read(ev.Data)
	}
	root.finish()
	root.out.Notes = "The totals include subagents, and requests outside the conversation."
	return root.out, nil
}

// Empty returns the trajectory of a run in which no session began.
func Empty(version string) *Trajectory {
	t := (&reader{Source: Source{Version: version, Secrets: &mask.Masker{}}}).newThread()
	t.add(fromSystem, "The run failed before its session began.")
	t.finish()
	return t.out
}

func (r *reader) newThread() *thread {
	return &thread{reader: r, open: map[string]*openCall{}, out: &Trajectory{
		SchemaVersion: schemaVersion, SessionID: r.SessionID, Agent: program{Name: "agent", Version: r.Version},
	}}
}

// threadOf begins a subagent's thread at its first event, below the call that has its id.
func (r *reader) threadOf(id string) *thread {
	if known := r.threads[id]; known != nil {
		return known
	}
	child := r.newThread()
	r.subagents++
	r.threads[id], child.out.TrajectoryID = child, "subagent-"+strconv.Itoa(r.subagents)
	parent, link := r.threads[""], &result{}
	if call := r.running[id]; call != nil {
		parent, link = call.thread, call.answer()
	} else {
		parent.add(fromSystem, "A script started the subagent "+id+".").observe(link)
	}
	link.Subagents = append(link.Subagents, reference{child.out.TrajectoryID})
	parent.children = append(parent.children, child)
	return child
}

func (t *thread) read(payload event.Payload) {
	t.conversation.Apply(payload)
	bill := session.BillFor(payload, t.KnowsCost)
	t.bill = t.bill.Plus(bill)
	switch record := payload.(type) {
	case event.Workflow:
		t.add(fromUser, strings.Join(append([]string{"agent run", record.File}, record.Args...), " "))
	case event.Setup:
		t.addSetup(record)
	case event.Began:
		t.beginTurn()
	case event.Prompt:
		t.addPrompt(record)
	case event.Note:
		t.add(fromSystem, record.Text)
	case event.Reply:
		reply := t.addReply(record.Message)
		reply.Requests, t.out.Agent.Model = new(1), reply.Model
		if record.Usage != (llm.Usage{}) {
			reply.Metrics = metricsOf(bill)
		}
		if record.Stop != llm.StopEnd {
			reply.Extra.Stop = record.Stop
		}
	case event.CallStart:
		t.startCall(record)
	case event.CallEnd:
		t.endCall(record)
	case event.Spent:
		t.add(fromSystem, "A request was made outside the conversation.").Extra.Metrics = metricsOf(bill)
	case event.Withheld:
		t.add(fromSystem, "Withheld from here on, since the provider refused it: "+record.What()+".")
	case event.Compacted:
		t.addCompaction()
	case event.Cleared:
		t.add(fromSystem, "From here on, a list of the older calls took the place of those calls and their results.")
	case event.Undone:
		t.undo(record.Turns)
	case event.Redone:
		t.redo()
	}
}

// add appends a step to the present turn.
func (t *thread) add(from source, message string) *step {
	added := t.addOutsideTurns(from, message)
	if last := len(t.turns) - 1; last >= 0 {
		t.turns[last] = append(t.turns[last], added)
	}
	return added
}

func (t *thread) addOutsideTurns(from source, message string) *step {
	added := &step{Source: from, Message: t.Secrets.Mask(message)}
	if !t.now.IsZero() {
		added.Timestamp = t.now.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	t.out.Steps = append(t.out.Steps, added)
	return added
}

func (s *step) observe(found *result) { s.Observation.Results = append(s.Observation.Results, found) }

func (t *thread) addSetup(setup event.Setup) {
	system := t.addOutsideTurns(fromSystem, prompt.System(setup.Instructions, setup.Facts))
	// The log has the first system prompt after the first message, but the model reads it before that message.
	if steps := t.out.Steps; !t.instructed {
		t.instructed, system.Timestamp = true, steps[0].Timestamp
		t.out.Steps = append([]*step{system}, steps[:len(steps)-1]...)
	}
	t.out.Agent.Tools = nil
	for _, tool := range setup.Tools {
		masked := function{tool.Name, t.Secrets.Mask(tool.Description), t.Secrets.JSON(tool.Schema)}
		t.out.Agent.Tools = append(t.out.Agent.Tools, toolDefinition{"function", masked})
	}
}

func (t *thread) addPrompt(said event.Prompt) {
	if !said.Steers {
		t.beginTurn()
	}
	text := llm.TextPart(said.Text)
	if said.Automatic {
		text = llm.NotePart(said.Text)
	}
	t.addUser(llm.Message{Parts: append([]llm.Part{text}, said.Attached...)})
}

func (t *thread) addUser(message llm.Message) *step {
	added := t.add(fromUser, message.Text())
	if message.Parts[0].IsNote() {
		added.Source = fromSystem
	}
	for _, part := range message.Parts {
		if part.Kind == llm.PartImage {
			added.Extra.Images++
		}
	}
	return added
}

func (t *thread) addReply(message llm.Message) *step {
	reply := t.add(fromAgent, message.Text())
	reply.Model, reply.Reasoning = message.Author, t.Secrets.Mask(message.Reasoning())
	for _, call := range message.Calls() {
		t.openCall(reply, call.ID, call.Name).setArguments(call.Args)
	}
	return reply
}

// addCompaction repeats the messages that were kept, since ATIF takes the summary to replace all before it.
func (t *thread) addCompaction() {
	messages := t.conversation.Messages
	boundary := t.addOutsideTurns(fromSystem, "The older messages were replaced by a summary.")
	boundary.Extra.Context = contextChange{"compaction", "replace"}
	boundary.observe(&result{Content: new(t.Secrets.Mask(messages[0].Text()))})
	for _, message := range messages[1:] {
		switch {
		case message.Role == llm.Assistant:
			t.addReply(message).Copied = true
		case message.Parts[0].Kind != llm.PartResult:
			t.addUser(message).Copied = true
		case t.open[message.Parts[0].ID] != nil:
			part := message.Parts[0]
			t.open[part.ID].close(part.Text, resultExtra{Failed: part.Failed})
		}
	}
}

func (t *thread) beginTurn() { t.turns, t.undone = append(t.turns, nil), nil }

func (t *thread) undo(count int) {
	kept := max(0, len(t.turns)-max(0, count))
	taken := slices.Clone(t.turns[kept:])
	t.turns, t.undone = t.turns[:kept], append(t.undone, taken)
	markUndone(taken, true)
	notice := fmt.Sprintf("Turns undone by the user: %d.", len(taken))
	t.addOutsideTurns(fromSystem, notice).Extra.Context = contextChange{"pruning", "truncate"}
}

func (t *thread) redo() {
	if last := len(t.undone) - 1; last >= 0 {
		markUndone(t.undone[last], false)
		t.turns, t.undone = append(t.turns, t.undone[last]...), t.undone[:last]
		t.addOutsideTurns(fromSystem, "The user took the last undo back.")
	}
}

func markUndone(turns [][]*step, undone bool) {
	for _, marked := range slices.Concat(turns...) {
		marked.Extra.Undone = undone
	}
}

func metricsOf(bill session.Bill) *metrics {
	return &metrics{bill.Prompt(), bill.Output, bill.CacheRead, bill.Dollars(), metricsExtra{bill.CacheWrite}}
}

// finish embeds the subagents, and adds up what all have used.
func (t *thread) finish() {
	for _, child := range t.children {
		child.finish()
		t.out.Subagents, t.bill = append(t.out.Subagents, child.out), t.bill.Plus(child.bill)
	}
	// ATIF wants at least one step.
	if len(t.out.Steps) == 0 {
		t.add(fromSystem, "No message was sent.")
	}
	for i, numbered := range t.out.Steps {
		numbered.ID = i + 1
	}
	t.out.FinalMetrics = finalMetrics{t.bill.Prompt(), t.bill.Output, t.bill.CacheRead, t.bill.Dollars(), len(t.out.Steps)}
}
