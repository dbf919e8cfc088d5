package gate

import (
	"context"
	"slices"

	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

// Early runs the first calls of a reply while the rest of it still arrives. Nothing is logged or shown: CallAll
// judges each call as usual, and only then takes its result from here. It is for one goroutine.
type Early struct {
	gate *Gate
	runs []*earlyRun
	// closed is set once a call has had to wait, since those after it may depend on it.
	closed bool
}

// earlyRun is one call that was started early.
type earlyRun struct {
	given tools.Call
	// pending is apart from the one that CallAll makes, which may be refused while this still runs.
	pending     *pendingCall
	outputLimit int
	cancel      context.CancelFunc
}

// Early returns an Early with no calls. The caller must Drop it.
func (g *Gate) Early() *Early { return &Early{gate: g} }

// Start takes the reply's next call, and starts it if that is safe.
func (e *Early) Start(ctx context.Context, call tools.Call) {
	g := e.gate
	e.closed = e.closed || len(e.runs) == maxConcurrentCalls || g.Policy.DryRun != nil || g.hasCallHooks()
	e.closed = e.closed || g.Policy.Live.Turn().Tools != nil
	if e.closed {
		return
	}
	outputLimit := g.Env().OutputLimit
	pending, err := g.prepare(ctx, call)
	e.closed = err != nil || !g.onlyReadsFiles(ctx, pending)
	if e.closed {
		return
	}
	pending.decision = g.Policy.Decide(ctx, pending.call.Name, pending.action.Effects)
	e.closed = pending.decision.Verdict != permissions.Allow
	if e.closed {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	e.runs = append(e.runs, &earlyRun{call, pending, outputLimit, cancel})
	pending.running.Go(func() { pending.result = g.run(ctx, pending) })
}

// Drop ends the calls and forgets their results. The next Start is for the first call of another reply.
func (e *Early) Drop() {
	e.dropFrom(0)
	e.closed = false
}

func (e *Early) dropFrom(i int) {
	for _, run := range e.runs[i:] {
		run.cancel()
		run.pending.running.Wait()
	}
	e.runs = e.runs[:i]
}

// hasCallHooks reports whether a hook of the user's would see the call, or run between the reply and it.
func (g *Gate) hasCallHooks() bool {
	return slices.ContainsFunc([]hook.Event{hook.AfterResponse, hook.BeforeToolUse, hook.AfterToolUse},
		g.Hooks.HasConfigured)
}

// onlyReadsFiles reports whether a call is a built-in's that reads files here, and so can be dropped with no trace.
func (g *Gate) onlyReadsFiles(ctx context.Context, pending *pendingCall) bool {
	spec, effects := g.Tools(ctx).Spec(pending.call.Name), pending.action.Effects
	reader := spec.Source == "" && (spec.Kind == tools.KindRead || spec.Kind == tools.KindSearch)
	local := effects.Program == "" && effects.Host == "" && effects.Search == "" && !effects.Memory
	return reader && local && len(effects.Reads) > 0 && effects.OnlyReads() && !pending.action.Exclusive
}

// take returns the finished reply's i-th call as prepare would, if it is running already.
func (e *Early) take(i int, call tools.Call) *pendingCall {
	if i >= len(e.runs) {
		return nil
	}
	run := e.runs[i]
	if run.given.Name != call.Name || run.given.Args != call.Args {
		e.dropFrom(i)
		return nil
	}
	early := run.pending
	// The limit follows the number of calls, which was not known. A result well within both is the same.
	if limit := e.gate.Env().OutputLimit; limit != run.outputLimit {
		early.running.Wait()
		if len(early.result.Text) > min(limit, run.outputLimit)/2 {
			return nil
		}
	}
	pending := &pendingCall{
		preparedCall: early.preparedCall, alias: early.alias, givenArgs: early.givenArgs, wrapped: early.wrapped,
		early: early,
	}
	pending.call.ID = call.ID
	return pending
}

// runOrAwait gives the result of a call's action, which may have begun early.
func (g *Gate) runOrAwait(ctx context.Context, pending *pendingCall) tools.Result {
	early := pending.early
	if early == nil || pending.continued {
		return g.run(ctx, pending)
	}
	early.running.Wait()
	pending.took = early.took
	return early.result
}
