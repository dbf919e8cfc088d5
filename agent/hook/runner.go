package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"agentrc/agent/session"
	"agentrc/internal/text"
)

const defaultTimeout = 30 * time.Second

// Runner runs one agent's hooks. It is safe for concurrent use.
type Runner struct {
	Hooks    []Hook
	Recorder *session.Recorder
	Logger   *slog.Logger
	// Halt ends the turn, when a hook asks for that.
	Halt func(reason error)
}

// Has reports whether the event has any hook.
func (r *Runner) Has(event Event) bool {
	return slices.ContainsFunc(r.Hooks, func(h Hook) bool { return h.Event == event })
}

// HasConfigured reports whether it has one of the user's.
func (r *Runner) HasConfigured(event Event) bool {
	return slices.ContainsFunc(r.Hooks, func(h Hook) bool { return h.Event == event && !h.BuiltIn })
}

// Run runs the hooks of an event at which nothing can be rewritten.
func (r *Runner) Run(ctx context.Context, input Input) Result {
	describe := func(input Input) Input { return input }
	keep := func(input Input, _ string) (Input, error) { return input, nil }
	_, result := Rewrite(ctx, r, input.Event, input, describe, keep)
	return result
}

// Rewrite runs an event's hooks in order, until one denies, and merges their results. Each hook
// is shown describe(subject). If it rewrites that, apply makes the subject that the next one sees.
func Rewrite[T any](
	ctx context.Context, r *Runner, event Event,
	subject T, describe func(T) Input, apply func(T, string) (T, error),
) (T, Result) {
	if !r.Has(event) {
		return subject, Result{}
	}
	var merged Result
	input := describe(subject)
	for i, h := range r.Hooks {
		if h.Event != event || h.BuiltIn && input.Synthetic {
			continue
		}
		input.Event = event
		result, err := r.call(ctx, i, input)
		if err == nil && !result.Deny && result.Rewrite != nil {
			var rewritten T
			rewritten, err = apply(subject, *result.Rewrite)
			if err == nil {
				subject, input = rewritten, describe(rewritten)
			}
		}
		result = r.conclude(ctx, h, result, err)
		if result.Prompt != "" {
			r.addNote(result.Prompt)
		}
		if result.Deny {
			return subject, result
		}
		merged = merge(merged, result)
	}
	return subject, merged
}

// RunOne runs the hook at an index of Hooks, for a caller that weighs each result itself.
func (r *Runner) RunOne(ctx context.Context, index int, input Input) Result {
	result, err := r.call(ctx, index, input)
	return r.conclude(ctx, r.Hooks[index], result, err)
}

// merge lets the first wish for a confirmation win over any approval.
func merge(merged, next Result) Result {
	switch {
	case merged.Confirm:
	case next.Confirm:
		merged.Confirm, merged.Source = true, next.Source
		merged.Reason = cmp.Or(next.Reason, "a hook wants it confirmed")
	case next.Approve:
		merged.Approve, merged.Source = true, next.Source
	}
	if next.AfterRun != nil {
		merged.AfterRun = next.AfterRun
	}
	return merged
}

// call runs one hook within its time.
func (r *Runner) call(ctx context.Context, index int, input Input) (Result, error) {
	outer := runningIn(ctx)
	if slices.ContainsFunc(outer, func(h running) bool { return h.index == index }) {
		return Result{}, nil // a hook is not re-entered by the calls that it makes
	}
	h := r.Hooks[index]
	timeout := cmp.Or(h.Timeout, defaultTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	ctx = withRunning(ctx, append(slices.Clip(outer), running{index, timer, timeout}))

	began := time.Now()
	result, err := h.Run(ctx, input)
	if !h.BuiltIn {
		r.Logger.Debug("hook", "event", h.Event, "source", h.Source, "tool", input.Call.Name, "took", time.Since(began),
			"denies", result.Deny, "rewrites", result.Rewrite != nil, "failed", err != nil)
	}
	if err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		err = fmt.Errorf("%w after %v", ErrTimeout, timeout)
	}
	return result, err
}

// conclude turns a hook's failure into a denial or a warning, as its event demands.
func (r *Runner) conclude(ctx context.Context, h Hook, result Result, err error) Result {
	if result.Notice != "" {
		r.Recorder.Notify(result.Notice)
	}
	switch {
	case result.Deny:
		result.Reason = cmp.Or(result.Reason, "a hook refused it")
	case err == nil:
	case h.Event.CanDeny() || h.Required || ctx.Err() != nil:
		result = Result{Deny: true, Reason: fmt.Sprintf("the %s hook failed: %v", h.Event, err), Failure: err}
	default:
		r.Recorder.Warnf("%s: the %s hook failed: %v", h.Source, h.Event, err)
		result = Result{}
	}
	result.Source = h.Source
	if result.Halt {
		r.Halt(result.AsError("a hook stopped the turn"))
	}
	return result
}

func (r *Runner) addNote(note string) {
	if err := r.Recorder.AddNote(note); err != nil {
		r.Recorder.Warnf("%v", err)
	}
}

// RunPromptHooks passes the user's text through the user_prompt_submit hooks.
func (r *Runner) RunPromptHooks(ctx context.Context, message string, sender Sender) (string, error) {
	describe := func(message string) Input { return Input{Text: message, Sender: sender} }
	replace := func(_, rewritten string) (string, error) { return rewritten, nil }
	message, result := Rewrite(ctx, r, UserPromptSubmit, message, describe, replace)
	if result.Deny {
		return "", result.AsError("the message was not sent")
	}
	return message, nil
}

// Observe runs the hooks of an event that they can only watch.
func Observe[Details any](ctx context.Context, r *Runner, event Event, details Details) {
	if !r.Has(event) {
		return
	}
	ctx, cancel := WithGrace(ctx)
	defer cancel()
	result := r.Run(ctx, Input{Event: event, Details: text.JSON(details)})
	if result.Deny && ctx.Err() == nil {
		r.Recorder.Warnf("%s (%s)", result.Reason, result.Source)
	}
}
