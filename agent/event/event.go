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
	ForSearch   Purpose = "search"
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
