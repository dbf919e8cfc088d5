package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/hook"
)

// consult runs an event's hooks in order, until one denies, and merges their
// rulings. rewrite applies a replacement to the occasion, which the next hook then sees.
func (a *Agent) consult(ctx context.Context, input *hook.Input, rewrite func(string) error) hook.Result {
	var merged hook.Result
	for i, h := range a.cfg.Hooks {
		if h.Event != input.Event || h.BuiltIn && input.Synthetic {
			continue
		}
		hookResult := a.runHook(ctx, i, input, rewrite)
		if hookResult.Prompt != "" {
			if err := a.Tell(hookResult.Prompt); err != nil {
				a.warn("%v", err)
			}
		}
		switch {
		case hookResult.Deny:
			return hookResult
		case hookResult.Confirm && !merged.Confirm:
			merged.Confirm, merged.Reason, merged.Source = true, cmp.Or(hookResult.Reason, "a hook wants it confirmed"), h.Source
		case hookResult.Approve && !merged.Confirm:
			merged.Approve, merged.Source = true, h.Source
		}
	}
	return merged
}

// runHook turns a hook's failure into a denial or a warning, as its event demands.
func (a *Agent) runHook(ctx context.Context, index int, input *hook.Input, rewrite func(string) error) hook.Result {
	h, outer := a.cfg.Hooks[index], actorOf(ctx)
	if slices.ContainsFunc(outer.hooks, func(running runningHook) bool { return running.index == index }) {
		return hook.Result{} // a hook is not re-entered by the calls that it makes
	}
	timeout := cmp.Or(h.Timeout, defaultHookTimeout)
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	acting := actor{a, append(slices.Clip(outer.hooks), runningHook{index, timer, timeout})}
	// A lone completion has no tools for the hook to call.
	if a.bare {
		acting.agent = a.parent
	}
	hookResult, err := h.Run(withActor(limited, acting), *input)
	if err != nil && errors.Is(context.Cause(limited), context.DeadlineExceeded) {
		err = fmt.Errorf("%w after %v", hook.ErrTimeout, timeout)
	}
	if err == nil && !hookResult.Deny && hookResult.Rewrite != nil {
		err = rewrite(*hookResult.Rewrite)
	}
	if hookResult.Notice != "" {
		a.Notify(hookResult.Notice)
	}
	switch {
	case hookResult.Deny:
		hookResult.Reason = cmp.Or(hookResult.Reason, "a hook refused it")
	case err == nil:
	case h.Event.CanDeny() || h.Required || ctx.Err() != nil:
		hookResult = hook.Result{Deny: true, Reason: fmt.Sprintf("the %s hook failed: %v", h.Event, err), Failure: err}
	default:
		a.warn("%s: the %s hook failed: %v", h.Source, h.Event, err)
		hookResult = hook.Result{}
	}
	if hookResult.Source = h.Source; hookResult.Halt {
		a.endTurn(Outcome{Stop: event.Vetoed, Err: hookResult.AsError("a hook stopped the turn")})
	}
	return hookResult
}

func (a *Agent) hasHooks(event hook.Event) bool {
	return slices.ContainsFunc(a.cfg.Hooks, func(h hook.Hook) bool { return h.Event == event })
}

func (a *Agent) hasOwnHooks(event hook.Event) bool {
	return slices.ContainsFunc(a.cfg.Hooks, func(h hook.Hook) bool { return h.Event == event && !h.BuiltIn })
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

const defaultHookTimeout = 30 * time.Second
