package gate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"agentrc/agent/hook"
	"agentrc/tools"
)

// enteredKey holds the indexes of the wrappers that are under way, which the calls that they make pass by.
type enteredKey struct{}

// nextWrapper returns the index of the first of a tool's wrappers that is not under way, or -1.
func (g *Gate) nextWrapper(ctx context.Context, tool string) int {
	entered, _ := ctx.Value(enteredKey{}).([]int)
	for i, wrapper := range g.Wrappers {
		if wrapper.Tool == tool && !slices.Contains(entered, i) {
			return i
		}
	}
	return -1
}

// run gives the result of a call's action, by way of the tool's wrappers.
func (g *Gate) run(ctx context.Context, pending *pendingCall) tools.Result {
	index := g.nextWrapper(ctx, pending.call.Name)
	if index < 0 || pending.trusted || pending.continued {
		return g.runAction(ctx, pending)
	}
	entered, _ := ctx.Value(enteredKey{}).([]int)
	ctx, cancel := context.WithCancel(context.WithValue(ctx, enteredKey{}, append(slices.Clip(entered), index)))
	inner := &wrappedCall{gate: g, pending: pending, call: pending.call}
	input := hook.Input{Call: pending.call, Paths: pending.paths(), Effects: pending.action.Effects}
	g.learnSecrets(pending)
	result, err := g.Wrappers[index].Run(ctx, input, func(args string) tools.Result { return inner.next(ctx, args) })
	cancel()
	// A next that is still running was called from the background, and must not outlive its call.
	inner.mu.Lock()
	defer inner.mu.Unlock()
	g.learnSecrets(pending)
	if err != nil {
		return failureOf(err)
	}
	// What the tool noted, such as its diff and what was seen of files, still holds.
	whole := inner.last
	whole.Text, whole.Failed, whole.Images = result.Text, result.Failed, result.Images
	return whole
}

// wrappedCall is the call within a wrapper.
type wrappedCall struct {
	gate    *Gate
	pending *pendingCall
	// call is as it was allowed.
	call tools.Call

	mu sync.Mutex
	// spent is set once that call has run. One verdict is for one run.
	spent bool
	last  tools.Result
}

// next runs the call that was allowed. Any other, or the same once more, is a call of its own.
func (w *wrappedCall) next(ctx context.Context, args string) tools.Result {
	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() != nil {
		return tools.Failure("the call has ended")
	}
	var err error
	if !w.spent && args == w.call.Args {
		w.spent = true
		w.last, err = w.gate.runToEnd(ctx, w.pending)
	} else {
		changed := w.call
		changed.ID, changed.Args = "", args
		w.last, err = w.gate.Call(ctx, changed)
		w.last.Diff, w.last.Show = "", "" // the user has seen them with that call
		w.pending.unaltered = ""
	}
	if err != nil {
		w.last = failureOf(err)
	}
	w.pending.unaltered = cmp.Or(w.pending.unaltered, w.last.Text)
	return w.last
}

// runToEnd is run, and then each action to which that leads, as await would take them.
func (g *Gate) runToEnd(ctx context.Context, pending *pendingCall) (tools.Result, error) {
	for {
		pending.result = g.run(ctx, pending)
		if pending.result.Next == nil {
			return pending.result, nil
		}
		pending.advance()
		if err := g.authorize(ctx, pending); err != nil {
			return tools.Result{}, err
		}
		if err := g.logStart(ctx, pending); err != nil {
			return tools.Result{}, err
		}
	}
}
