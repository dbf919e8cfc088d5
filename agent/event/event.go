// Package event holds what passes between an agent and a front end: the events that
// it shows and logs, and the questions that it asks.
package event

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/llm"
	"agentrc/internal/fingerprint"
	"agentrc/permissions"
	"agentrc/tools"
)

// Event is one thing that happened. Front ends draw events; the log stores
// those whose Data is a Record.
type Event struct {
	Seq  int
	Time time.Time
	// Agent is the id of the call or the step that started the subagent, or empty for the main agent.
	Agent string
	Data  Payload
}

// Payload is one of this package's event structs.
type Payload interface{ payload() }

// Record is a payload that is stored.
type Record interface {
	Payload
	// Kind names it in the log.
	Kind() string
}

// Start opens every log.
type Start struct {
	Version   int    `json:"version"`
	Workspace string `json:"workspace"`
	Dir       string `json:"dir"`
	// Identity is the workspace's, by which it is known again after a rename.
	Identity fingerprint.Identity `json:"identity,omitempty"`
	// ForkOf lists the sessions that this one was copied from, the oldest first.
	ForkOf []string `json:"fork_of,omitempty"`
}

// Setup fixes what precedes the messages in each request from here on.
type Setup struct {
	// Instructions follow from the configuration alone.
	Instructions string `json:"instructions"`
	// Facts are stated after them, by topic. A Note with the topic updates one.
	Facts map[string]string `json:"facts,omitempty"`
	// Safe: nothing that the project wrote was read.
	Safe  bool       `json:"safe,omitempty"`
	Tools []llm.Tool `json:"tools"`
	// Deferred lists the tools that tool_search names. A server's many tools stand as one entry.
	Deferred []string `json:"deferred,omitempty"`
	// Servers names the MCP servers that were configured, whether or not they answered.
	Servers []string `json:"servers,omitempty"`
}

// Prompt is a message from the user.
type Prompt struct {
	Text string `json:"text"`
	// Command is what the user typed, if Text is what a skill made of it.
	Command string `json:"command,omitempty"`
	// Steers marks a message that joined a turn under way. Any other begins one.
	Steers bool `json:"steers,omitempty"`
	// Automatic marks one from the agent itself, such as word of a finished task.
	Automatic bool `json:"automatic,omitempty"`
	// FromHook marks one that a hook sent.
	FromHook bool `json:"from_hook,omitempty"`
	// Pin, if set, is the topic under which it outlasts a compaction whole.
	Pin string `json:"pin,omitempty"`
	// Attached holds the files and images that came with it.
	Attached []llm.Part `json:"attached,omitempty"`
	// Views says how much of each file that is.
	Views []tools.View `json:"views,omitempty"`
}

// AsTyped is the message as the user knows it.
func (p Prompt) AsTyped() string { return cmp.Or(p.Command, p.Text) }

// Note is a message to the model from the agent itself.
type Note struct {
	// Topic, if set, names the fact that Text now states.
	Topic string `json:"topic,omitempty"`
	Text  string `json:"text"`
	// Gone says that the topic no longer has a fact.
	Gone bool `json:"gone,omitempty"`
	// Pin, if set, is the topic under which it outlasts a compaction.
	Pin string `json:"pin,omitempty"`
}

// State is a value that the user's code keeps in the session.
type State struct {
	Key string `json:"key"`
	// Value is JSON, or absent if the key is removed.
	Value json.RawMessage `json:"value,omitempty"`
}

// Spent counts a request that was made outside the conversation.
type Spent struct {
	Usage llm.Usage `json:"usage"`
	// Author is the PROVIDER/MODEL that answered. Older logs have neither it nor Purpose.
	Author  string  `json:"author,omitempty"`
	Purpose Purpose `json:"purpose,omitempty"`
}

// Purpose says why a request was made outside the conversation.
type Purpose string

// The purposes.
const (
	ForSummary  Purpose = "summary"
	ForQuestion Purpose = "question"
	ForVerdict  Purpose = "verdict"
	ForRefresh  Purpose = "refresh"
)

// GoalState says whether a goal is being worked on.
type GoalState string

// The states of a goal.
const (
	GoalActive   GoalState = "active"
	GoalPaused   GoalState = "paused"
	GoalAchieved GoalState = "achieved"
)

// Goal is the session's goal as it now stands. The zero value is none.
type Goal struct {
	Condition string    `json:"condition"`
	State     GoalState `json:"state"`
	Since     time.Time `json:"since"`
	// Turns counts the verdicts, and Reason is the last one's.
	Turns  int    `json:"turns"`
	Reason string `json:"reason,omitempty"`
	// TurnsBefore were taken before it was last resumed, and TokensBefore used before it was set.
	TurnsBefore  int `json:"turns_before"`
	TokensBefore int `json:"tokens_before"`
}

// Reply is the model's answer to one request.
type Reply struct {
	llm.Response
}

// Call names one tool call.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Subject is what the call acts on, for display.
	Subject string `json:"subject,omitempty"`
	// Parent is the id of the call whose script made this one.
	Parent string `json:"parent,omitempty"`
}

// CallStart is written before a call runs.
type CallStart struct {
	Call
	// Args are the arguments that run, if a hook changed the model's, or they were meant for another agent's tool.
	Args string `json:"args,omitempty"`
	// Saved holds the files that it will write, as they are now.
	Saved []checkpoint.Change `json:"saved,omitempty"`
	// Held is set if the keeper notes each of its changes beforehand, so that a kill hides none.
	Held bool `json:"held,omitempty"`
}

// CallStatus says what became of a call.
type CallStatus string

// The fates of a call.
const (
	Ran      CallStatus = "ran"
	Invalid  CallStatus = "invalid"  // no such tool, or arguments that cannot work
	Denied   CallStatus = "denied"   // by a hook, a rule or the mode
	Declined CallStatus = "declined" // by the user
	Unasked  CallStatus = "unasked"  // it needed consent, and nobody could be asked
	Skipped  CallStatus = "skipped"  // the turn ended before it
	Unknown  CallStatus = "unknown"  // the agent was killed while it ran
)

// CallEnd holds a call's result. Every call gets one.
type CallEnd struct {
	Call
	Status CallStatus `json:"fate"`
	// Judged is nil for a call that never met the hooks and the policy.
	Judged *Judged `json:"judged,omitempty"`
	// Writes lists the files that the call meant to write.
	Writes []string `json:"writes,omitempty"`
	// Stray is set if those are all new, and outside the workspace.
	Stray  permissions.Stray `json:"stray,omitempty"`
	Result tools.Result      `json:"result"`
	// QuotesUser is set if the user typed or picked an answer while the call ran, which Result may hold.
	QuotesUser bool `json:"quotes_user,omitempty"`
	// Record holds what it did to files.
	checkpoint.Record
}

// IsUnaskedEdit reports whether the call would have written a file, had anyone been there to agree.
func (c CallEnd) IsUnaskedEdit() bool { return c.Status == Unasked && len(c.Writes) > 0 }

// Judged is the gate's verdict on a call, with what a backtest needs to judge it again.
type Judged struct {
	Verdict string           `json:"verdict"`
	Mode    permissions.Mode `json:"mode"`
	Origin  string           `json:"origin"`
	// Args are as the caller gave them. Those of a model's call are in its reply instead.
	Args string `json:"args,omitempty"`
	// Dir is set if the call was made outside the session's launch folder.
	Dir string `json:"dir,omitempty"`
	// NoSandbox is set once the policy has found that there is none.
	NoSandbox bool `json:"no_sandbox,omitempty"`
	// Held is set in auto if the keeper would hear of a confined command's changes.
	Held bool `json:"held,omitempty"`
	// Uncovered says what the call was known to destroy beyond the mirror's cover.
	Uncovered string `json:"uncovered,omitempty"`
}

// Compacted replaces older messages by a summary. The log keeps them.
type Compacted struct {
	Summary string `json:"summary"`
	// Said holds the user's own earlier messages, and Lasting the facts that
	// outlast a compaction, both as far as there is room.
	Said    []string `json:"said,omitempty"`
	Lasting []string `json:"lasting,omitempty"`
	// Kept is how many of the last messages stay as they are.
	Kept int `json:"kept"`
	// Overlap is how many of those the summary's writer saw too, so that it may tell of them.
	Overlap int `json:"overlap,omitempty"`
	// NoHistory is set if the model has no query_history with which to look details up.
	NoHistory bool `json:"no_history,omitempty"`
}

// Cleared replaces old calls and their results by a list of those calls. The log keeps them.
type Cleared struct {
	// Kept is how many of the last messages stay as they are, and Span how many before those are cleared.
	Kept int `json:"kept"`
	Span int `json:"span"`
	// Tokens is about how much shorter that makes each request.
	Tokens int `json:"tokens"`
	// Listed is set if the model calls query_history itself, and not through call_tool.
	Listed bool `json:"listed,omitempty"`
}

// Withheld replaces the results that follow the last reply, which the provider refused.
type Withheld struct {
	// Messages replaces the messages that earlier turns left unanswered, too.
	Messages bool `json:"messages,omitempty"`
	// Exchange replaces what the model itself last wrote and, unless that made calls, the messages that it answered.
	Exchange bool `json:"exchange,omitempty"`
}

// What says in words what is withheld.
func (w Withheld) What() string {
	if w.Exchange {
		return "the last exchange"
	}
	if w.Messages {
		return "what earlier turns left unanswered"
	}
	return "the last tool results"
}

// Began opens a turn in which a script of the user's, not the model, changes files.
type Began struct {
	Title string `json:"title"`
}

// Workflow follows Start in the log of a workflow's run.
type Workflow struct {
	File string   `json:"file"`
	Args []string `json:"args"`
}

// Step is an entry in a workflow's journal: a host call that begins or has ended.
type Step struct {
	// ID is the call's place: 3 is the third call, and 3/7.2 the second in branch 7 of that map.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is a hash of the arguments.
	Args string `json:"args"`
	// Results is nil until the call has ended. Error is set if it raised.
	Results json.RawMessage `json:"results,omitempty"`
	Error   string          `json:"error,omitempty"`
	// Failed marks an outcome that is worth another try.
	Failed bool `json:"failed,omitempty"`
}

// Undone takes the last turns out of the conversation. Changes is what that did to files.
type Undone struct {
	Turns   int                 `json:"turns"`
	Changes []checkpoint.Change `json:"changes,omitempty"`
}

// Redone takes the last Undone back.
type Redone struct {
	Changes []checkpoint.Change `json:"changes,omitempty"`
}

// Changed is what confined processes did to files outside any call: in the background, or before a kill.
type Changed struct {
	checkpoint.Record
}

// Reverted is a change to files, within a turn, that verify made by taking others back.
type Reverted struct {
	Changes []checkpoint.Change `json:"changes,omitempty"`
	// Trial is set if that is only to try the command without the work. The next Reverted settles it.
	Trial bool `json:"trial,omitempty"`
}

// Granted is a consent for the rest of the session, or its withdrawal.
type Granted struct {
	Grant   permissions.Grant `json:"grant"`
	Revoked bool              `json:"revoked,omitempty"`
}

// ApplyTo returns a copy of grants with this change made.
func (g Granted) ApplyTo(grants []permissions.Grant) []permissions.Grant {
	grants = slices.DeleteFunc(slices.Clone(grants), func(grant permissions.Grant) bool { return grant == g.Grant })
	if g.Revoked {
		return grants
	}
	return append(grants, g.Grant)
}

// Delta is a piece of a reply as it streams. It is not stored.
type Delta struct {
	Text      string
	Reasoning bool
}

// Draft is a piece of a call's arguments as they stream. One with a Name begins a call. It is not stored.
type Draft struct {
	Name, Args string
}

// Output is a piece of a running call's output. It is not stored.
type Output struct {
	CallID, Text string
}

// Retry announces a wait before another try, and voids the deltas since the
// last reply. It is not stored.
type Retry struct {
	llm.Wait
}

// Activity says what the agent is doing apart from the conversation or, if
// empty, that it has finished that. It is not stored.
type Activity struct {
	Text string
}

// Notice tells the user something. It is not stored.
type Notice struct {
	Text    string
	Warning bool
}

func (Start) payload()     {}
func (Setup) payload()     {}
func (Prompt) payload()    {}
func (Note) payload()      {}
func (Reply) payload()     {}
func (CallStart) payload() {}
func (CallEnd) payload()   {}
func (Granted) payload()   {}
func (Undone) payload()    {}
func (Redone) payload()    {}
func (Reverted) payload()  {}
func (Changed) payload()   {}
func (Withheld) payload()  {}
func (Began) payload()     {}
func (State) payload()     {}
func (Workflow) payload()  {}
func (Step) payload()      {}
func (Spent) payload()     {}
func (Goal) payload()      {}
func (Compacted) payload() {}
func (Cleared) payload()   {}
func (Delta) payload()     {}
func (Draft) payload()     {}
func (Output) payload()    {}
func (Retry) payload()     {}
func (Notice) payload()    {}
func (Activity) payload()  {}
