package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"agentrc/agent/event"
	"agentrc/permissions"
	"agentrc/tools"
)

// maxConcurrentCalls bounds how many reads of one reply run at once.
const maxConcurrentCalls = 16

// Observer follows the calls of one reply. Its methods are called on the goroutine of CallAll.
type Observer interface {
	// Stopping reports whether the calls that have not begun must be skipped.
	Stopping() bool
	// CallFinished sees a call before it is logged, and returns any remark to add to its result.
	CallFinished(context.Context, Finished) string
}

// Finished is a call that has its result, which is not yet capped.
type Finished struct {
	Call      tools.Call
	End       event.CallEnd
	Paths     []string
	OnlyReads bool
	Took      time.Duration
}

// CallAll takes one reply's calls through the same steps as Call. They take effect in order, but
// neighbours that only read run side by side. The error is a failure to write the log.
func (g *Gate) CallAll(ctx context.Context, calls []tools.Call, observer Observer) error {
	// Reads tend to come first, so the copy of the workspace is ready by the first command.
	if len(calls) > 0 && !g.Policy.Live.Mode().ReadOnly() && g.Location == InWorkspace && g.Policy.DryRun == nil {
		g.Checkpoints.Warm()
	}
	b := &batch{gate: g, observer: observer}
	for _, call := range calls {
		b.add(ctx, call)
		if b.err != nil {
			break
		}
	}
	b.drain(ctx)
	return b.err
}

// batch holds the calls that are running. Their results are logged in order.
type batch struct {
	gate     *Gate
	observer Observer
	started  []startedCall
	// skip, once set, refuses each further call.
	skip error
	// err is the first failure to write the log. No call starts after it.
	err error
}

// startedCall is a call that runs, or with err one that does not.
type startedCall struct {
	*pendingCall
	err error
}

func (b *batch) add(ctx context.Context, call tools.Call) {
	g := b.gate
	if skip := b.reasonToSkip(ctx); skip != nil {
		b.started = append(b.started, startedCall{g.resolve(ctx, call), skip})
		return
	}
	pending, err := g.prepare(ctx, call)
	presentsPlan := pending.call.Name == tools.ExitPlanTool && g.Policy.Live.Mode() == permissions.ModePlan
	if presentsPlan {
		b.skip = refusal{event.Skipped, "Skipped: it was sent together with the plan. Send it again if it is still needed."}
	}
	// Hooks and the prompt of a call that changes something come after the results of those before it.
	exclusive := err != nil || presentsPlan || !g.mayRunBeside(ctx, pending)
	if exclusive || len(b.started) == maxConcurrentCalls {
		b.drain(ctx)
	}
	if err == nil && b.err == nil {
		err = g.authorize(ctx, pending)
	}
	// A hook may have rewritten it, and the user may have let it out of the read-only sandbox.
	exclusive = exclusive || pending.action.Exclusive || !pending.onlyReads()
	if exclusive {
		b.drain(ctx)
	}
	if b.err != nil {
		return
	}
	if err == nil {
		err = g.execute(ctx, pending)
	}
	b.started = append(b.started, startedCall{pending, err})
	if exclusive || err != nil && !errors.As(err, &refusal{}) {
		b.drain(ctx)
	}
}

func (b *batch) reasonToSkip(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case b.skip == nil && b.observer.Stopping():
		return refusal{event.Skipped, "Not run: the turn was stopped."}
	default:
		return b.skip
	}
}

// drain finishes the calls that have started.
func (b *batch) drain(ctx context.Context) {
	for _, call := range b.started {
		call.observer = b.observer
		_, err := b.gate.finish(ctx, call.pendingCall, call.err)
		b.err = cmp.Or(b.err, err)
	}
	b.started = nil
}
