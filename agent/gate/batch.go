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

// CallAll takes one reply's calls through the same stages as Call. They take effect in order, but
// neighbours that only read run side by side. The error is a failure to write the log.
func (g *Gate) CallAll(ctx context.Context, calls []tools.Call, early *Early, observer Observer) error {
	b := &batch{gate: g, early: early, observer: observer}
	for i, call := range calls {
		pending, err := b.prepare(ctx, i, call)
		if err == nil && b.skip == nil && g.mayRunBeside(ctx, pending) {
			b.runBeside(ctx, pending)
		} else {
			b.runAlone(ctx, pending, err)
		}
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
	early    *Early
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

func (b *batch) prepare(ctx context.Context, i int, call tools.Call) (*pendingCall, error) {
	if skip := b.reasonToSkip(ctx); skip != nil {
		return b.gate.resolve(ctx, call), skip
	}
	pending := b.early.take(i, call)
	if pending != nil {
		return pending, nil
	}
	pending, err := b.gate.prepare(ctx, call)
	if pending.call.Name == tools.ExitPlanTool && b.gate.Policy.Live.Mode() == permissions.ModePlan {
		const why = "Skipped: it was sent together with the plan. Send it again if it is still needed."
		b.skip = refusal{event.Skipped, why}
	}
	return pending, err
}

// runAlone waits for the calls before it, so that its hooks and its prompt come after their results.
func (b *batch) runAlone(ctx context.Context, pending *pendingCall, err error) {
	b.drain(ctx)
	if err == nil && b.err == nil {
		err = b.gate.authorize(ctx, pending)
	}
	b.start(ctx, pending, err)
	b.drain(ctx)
}

// runBeside starts a call that only reads, and leaves it to a later drain.
func (b *batch) runBeside(ctx context.Context, pending *pendingCall) {
	if len(b.started) == maxConcurrentCalls {
		b.drain(ctx)
	}
	if b.err != nil {
		return
	}
	err := b.gate.authorize(ctx, pending)
	// A hook may have rewritten it, and the user may have let it out of the read-only sandbox.
	if pending.action.Exclusive || !pending.onlyReads() {
		b.drain(ctx)
		defer b.drain(ctx)
	}
	b.start(ctx, pending, err)
}

// start starts a call or, with the refusal err, only gives it its place in the order.
func (b *batch) start(ctx context.Context, pending *pendingCall, err error) {
	if b.err != nil {
		return
	}
	if err == nil {
		err = b.gate.start(ctx, pending)
	}
	b.started = append(b.started, startedCall{pending, err})
	if err != nil && !errors.As(err, &refusal{}) {
		b.err = err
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
