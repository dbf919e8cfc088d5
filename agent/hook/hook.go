// Package hook runs the code that watches and steers an agent.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agentrc/permissions"
	"agentrc/tools"
)

// Event names a point at which hooks run.
type Event string

// The hook events.
const (
	UserPromptSubmit  Event = "user_prompt_submit"
	BeforeToolUse     Event = "before_tool_use"
	PermissionRequest Event = "permission_request"
	AfterToolUse      Event = "after_tool_use"
	BeforeRequest     Event = "before_request"
	BeforeCompact     Event = "before_compact"
	BeforeStop        Event = "before_stop"
	SessionStart      Event = "session_start"
	SessionEnd        Event = "session_end"
	TurnEnd           Event = "turn_end"
	AfterResponse     Event = "after_response"
	ProviderError     Event = "provider_error"
	NeedsInput        Event = "needs_input"
	TaskDone          Event = "task_done"

	// BeforeRun comes once a call has been allowed. It is for the agent's own
	// guards, which must not act on a call that is only being judged.
	BeforeRun Event = "before_run"
)

// Events lists the events that users can hook.
func Events() []Event {
	return []Event{
		UserPromptSubmit, BeforeToolUse, PermissionRequest, AfterToolUse, BeforeRequest, BeforeCompact, BeforeStop,
		SessionStart, SessionEnd, TurnEnd, AfterResponse, ProviderError, NeedsInput, TaskDone,
	}
}

// CanDeny reports whether the event's hooks are guards, which deny when they fail.
func (e Event) CanDeny() bool {
	return e == UserPromptSubmit || e == BeforeToolUse || e == PermissionRequest || e == BeforeRun
}

// CanRewrite reports whether the event's hooks may replace what they are given.
func (e Event) CanRewrite() bool {
	return e == UserPromptSubmit || e == BeforeToolUse || e == AfterToolUse || e == BeforeRequest || e == BeforeCompact
}

// IsAboutCall reports whether the event's hooks are shown a tool call.
func (e Event) IsAboutCall() bool {
	return e == BeforeToolUse || e == PermissionRequest || e == AfterToolUse || e == BeforeRun
}

// Sender says who wrote a message that is sent as the user's.
type Sender string

// The senders.
const (
	ByUser   Sender = "user"
	BySkill  Sender = "skill"
	ByScript Sender = "script"
)

// ErrTimeout is the failure of a hook that used up its time.
var ErrTimeout = errors.New("it timed out")

// Hook is code for one event.
type Hook struct {
	Event  Event
	Source string
	// Timeout bounds one run; zero means the default.
	Timeout time.Duration
	// Required makes the failure of a hook that cannot deny withhold what it was given.
	Required bool
	// BuiltIn marks one of the agent's own.
	BuiltIn bool
	// MaxRepeats is how often a before_stop hook may keep one turn going; zero means the default.
	MaxRepeats int
	Run        func(context.Context, Input) (Result, error)
}

// Input is what a hook is told.
type Input struct {
	Event Event
	// Text is the user's message, the model's answer, or why the user would be asked.
	Text string
	// Routine says that the user would be asked only because the mode asks about such calls.
	Routine bool
	// Sender is set with the user's message.
	Sender Sender
	// Call, Paths and Effects describe a tool call, and Result its outcome.
	Call    tools.Call
	Paths   []string
	Effects permissions.Effects
	Result  tools.Result
	// Details is the JSON object of an event that gives its hooks a table.
	Details json.RawMessage
	// Repeats counts how often this before_stop hook has kept this turn going.
	Repeats int

	// Synthetic marks a part of a call, shown as a call of its own. Built-in hooks see only the whole.
	Synthetic bool
}

// Result is a hook's answer. The zero value lets things proceed.
type Result struct {
	// Deny refuses, and Confirm forces the prompt, for Reason.
	Deny, Confirm bool
	Reason        string
	// Approve answers the prompt for the user.
	Approve bool
	// Halt, with Deny, ends the turn too.
	Halt bool
	// Rewrite replaces the message, the result or the summary or, in JSON, the arguments or the request.
	Rewrite *string
	// Prompt is text for the model. From a before_stop hook, it keeps the turn going.
	Prompt string
	// NewTurn, with Prompt, resets the step limit and the hooks' counts of repeats, as a new message would.
	NewTurn bool
	// Notice is text for the user.
	Notice string
	// AfterRun, from a before_run hook, is called if the call succeeds. What it returns is added to the result.
	AfterRun func(context.Context) string

	// The runner fills these in: the hook's own Source, and the error or time-out that made it deny.
	Source  string
	Failure error
}

// AsError words a denial as the reason for what.
func (r Result) AsError(what string) error {
	return fmt.Errorf("%s: %s (%s)", what, r.Reason, r.Source)
}
