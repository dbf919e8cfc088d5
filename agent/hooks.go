package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentrc/tools"
)

// HookEvent names a point at which hooks run.
type HookEvent string

// The hook events.
const (
	UserPromptSubmit  HookEvent = "user_prompt_submit"
	BeforeToolUse     HookEvent = "before_tool_use"
	PermissionRequest HookEvent = "permission_request"
	AfterToolUse      HookEvent = "after_tool_use"
	BeforeRequest     HookEvent = "before_request"
	BeforeCompact     HookEvent = "before_compact"
	BeforeStop        HookEvent = "before_stop"
	SessionStart      HookEvent = "session_start"
	SessionEnd        HookEvent = "session_end"
	TurnEnd           HookEvent = "turn_end"
	AfterResponse     HookEvent = "after_response"
	ProviderError     HookEvent = "provider_error"
	NeedsInput        HookEvent = "needs_input"
	TaskDone          HookEvent = "task_done"

	// BeforeRun comes once a call has been allowed. It is for the agent's own
	// guards, which must not act on a call that is only being judged.
	BeforeRun HookEvent = "before_run"
)

// HookEvents lists the events that users can hook.
func HookEvents() []HookEvent {
	return []HookEvent{
		UserPromptSubmit, BeforeToolUse, PermissionRequest, AfterToolUse, BeforeRequest, BeforeCompact, BeforeStop,
		SessionStart, SessionEnd, TurnEnd, AfterResponse, ProviderError, NeedsInput, TaskDone,
	}
}

// CanDeny reports whether the event's hooks are guards, which deny when they fail.
func (e HookEvent) CanDeny() bool {
	return e == UserPromptSubmit || e == BeforeToolUse || e == PermissionRequest || e == BeforeRun
}

// CanRewrite reports whether the event's hooks may replace what they are given.
func (e HookEvent) CanRewrite() bool {
	return e == UserPromptSubmit || e == BeforeToolUse || e == AfterToolUse || e == BeforeRequest || e == BeforeCompact
}

const defaultHookTimeout = 30 * time.Second

// ErrHookTimeout is the failure of a hook that used up its time.
var ErrHookTimeout = errors.New("it timed out")

// Hook is code for one event.
type Hook struct {
	Event  HookEvent
	Source string
	// Timeout bounds one run; zero means the default.
	Timeout time.Duration
	// Required makes the failure of a hook that cannot deny withhold what it was given.
	Required bool
	// BuiltIn marks one of the agent's own.
	BuiltIn bool
	// MaxRepeats is how often a before_stop hook may keep one turn going; zero means the default.
	MaxRepeats int
	Run        func(context.Context, Occasion) (Ruling, error)
}

// Occasion is what a hook is told.
type Occasion struct {
	Event HookEvent
	// Text is the user's message, the model's answer, or why the user would be asked.
	Text string
	// Call and Paths describe a tool call, and Result its outcome.
	Call  Call
	Paths []string
	// Writes are those of Paths that the call may change.
	Writes []string
	Result tools.Result
	// Details is the JSON object of an event that gives its hooks a table.
	Details json.RawMessage
	// Repeats counts how often this before_stop hook has kept this turn going.
	Repeats int

	// standIn: it shows a part of a call that the built-in hooks have seen whole.
	standIn bool
}

// Ruling is a hook's answer. The zero value lets things proceed.
type Ruling struct {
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
	// NewTurn gives what follows the steps and the attempts of a whole turn.
	NewTurn bool
	// Notice is text for the user.
	Notice string
	// Source is filled in by the agent, with the hook's own.
	Source string

	failure error
}

// consult runs an event's hooks in order, until one denies, and merges their
// rulings. rewrite applies a replacement to the occasion, which the next hook then sees.
func (a *Agent) consult(ctx context.Context, occasion *Occasion, rewrite func(string) error) Ruling {
	var merged Ruling
	for i, hook := range a.config.Hooks {
		if hook.Event != occasion.Event || hook.BuiltIn && occasion.standIn {
			continue
		}
		ruling := a.runHook(ctx, i, occasion, rewrite)
		if ruling.Prompt != "" {
			if err := a.Tell(ruling.Prompt); err != nil {
				a.warn("%v", err)
			}
		}
		switch {
		case ruling.Deny:
			return ruling
		case ruling.Confirm && !merged.Confirm:
			merged.Confirm, merged.Reason, merged.Source = true, cmp.Or(ruling.Reason, "a hook wants it confirmed"), hook.Source
		case ruling.Approve && !merged.Confirm:
			merged.Approve, merged.Source = true, hook.Source
		}
	}
	return merged
}

// runHook turns a hook's failure into a denial or a warning, as its event demands.
func (a *Agent) runHook(ctx context.Context, index int, occasion *Occasion, rewrite func(string) error) Ruling {
	hook, outer := a.config.Hooks[index], actorOf(ctx)
	if slices.ContainsFunc(outer.hooks, func(running runningHook) bool { return running.index == index }) {
		return Ruling{} // a hook is not re-entered by the calls that it makes
	}
	timeout := cmp.Or(hook.Timeout, defaultHookTimeout)
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	acting := actor{a, append(slices.Clip(outer.hooks), runningHook{index, timer, timeout})}
	// A lone completion has no tools for the hook to call.
	if a.bare {
		acting.agent = a.parent
	}
	ruling, err := hook.Run(withActor(limited, acting), *occasion)
	if err != nil && errors.Is(context.Cause(limited), context.DeadlineExceeded) {
		err = fmt.Errorf("%w after %v", ErrHookTimeout, timeout)
	}
	if err == nil && !ruling.Deny && ruling.Rewrite != nil {
		err = rewrite(*ruling.Rewrite)
	}
	if ruling.Notice != "" {
		a.Notify(ruling.Notice)
	}
	switch {
	case ruling.Deny:
		ruling.Reason = cmp.Or(ruling.Reason, "a hook refused it")
	case err == nil:
	case hook.Event.CanDeny() || hook.Required || ctx.Err() != nil:
		ruling = Ruling{Deny: true, Reason: fmt.Sprintf("the %s hook failed: %v", hook.Event, err), failure: err}
	default:
		a.warn("%s: the %s hook failed: %v", hook.Source, hook.Event, err)
		ruling = Ruling{}
	}
	if ruling.Source = hook.Source; ruling.Halt {
		a.endTurn(Outcome{Stop: Vetoed, Err: ruling.err("a hook stopped the turn")})
	}
	return ruling
}

func (r Ruling) err(what string) error { return fmt.Errorf("%s: %s (%s)", what, r.Reason, r.Source) }

func (a *Agent) hasHooks(event HookEvent) bool {
	return slices.ContainsFunc(a.config.Hooks, func(hook Hook) bool { return hook.Event == event })
}

func (a *Agent) hasOwnHooks(event HookEvent) bool {
	return slices.ContainsFunc(a.config.Hooks, func(hook Hook) bool { return hook.Event == event && !hook.BuiltIn })
}

// interruptGrace lets a quick hook, such as an audit log, see what was interrupted.
const interruptGrace = 50 * time.Millisecond

// withGrace returns a context that ends shortly after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}
