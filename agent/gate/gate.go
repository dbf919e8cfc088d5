// Package gate is the one way by which a tool call runs:
//
//	prepare    the tool exists; the schema fits
//	authorize  hooks, policy, prompt
//	start      checkpoint, log the start, run
//	finish     wait, mask, after-hooks, cap, log
package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/permissions"
	"agentrc/tools"
)

// Gate is one agent's. It is safe for concurrent use.
type Gate struct {
	Env         func() *tools.Env
	Tools       func(context.Context) *tools.Registry
	Policy      *Policy
	Hooks       *hook.Runner
	Wrappers    []hook.Wrapper
	Recorder    *session.Recorder
	Prompter    *Prompter
	Checkpoints *checkpoint.Store
	Logger      *slog.Logger
	// Writing lets one file tool run at a time in a session, since an edit reads the file before it writes it.
	Writing  *sync.Mutex
	Location Location

	// toldRefusal is why the mirror last could not be made.
	toldRefusal atomic.Pointer[string]
}

// Location says where an agent works.
type Location int

// The locations.
const (
	InWorkspace Location = iota
	Elsewhere            // checkpoints cannot see what commands change there
	InWorktree           // nothing there needs undoing
)

// Call takes one call through the gate, as CallAll does those of a reply.
// A refusal is a failed result, and the error a failure to write the log.
func (g *Gate) Call(ctx context.Context, call tools.Call) (tools.Result, error) {
	call.ID = cmp.Or(call.ID, newCallID())
	pending, err := g.prepare(ctx, call)
	if err == nil {
		err = g.authorize(ctx, pending)
	}
	if err == nil {
		err = g.start(ctx, pending)
	}
	return g.finish(ctx, pending, err)
}

// prepare finds the tool, checks the arguments, and learns what the call would do.
func (g *Gate) prepare(ctx context.Context, call tools.Call) (*pendingCall, error) {
	pending := g.resolve(ctx, call)
	prepared, err := g.prepareArgs(ctx, pending.call, pending.alias, pending.call.Args)
	if err != nil {
		return pending, refusal{event.Invalid, err.Error()}
	}
	pending.preparedCall = prepared
	return pending, nil
}

// authorize returns nil if the hooks, the policy and, where those ask for it, the user let the call run.
func (g *Gate) authorize(ctx context.Context, pending *pendingCall) error {
	g.Policy.Live.AwaitMode(ctx)
	g.evaluate(ctx, pending)
	g.noteVerdict(pending)
	g.warnOfUncovered(pending)
	var err error
	switch pending.decision.Verdict {
	case permissions.Deny:
		err = refusal{event.Denied, "Denied: " + pending.decision.Explain()}
	case permissions.Ask:
		err = g.askApproval(ctx, pending)
	}
	if err == nil {
		err = g.runBuiltInGuards(ctx, pending)
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// start sets the tool running, and does not wait for it. A call whose start could not
// be logged must not run, or a resumed session would take it for one that never began.
func (g *Gate) start(ctx context.Context, pending *pendingCall) error {
	if err := g.logStart(ctx, pending); err != nil {
		return err
	}
	pending.running.Go(func() { pending.result = g.runOrAwait(ctx, pending) })
	return nil
}

// finish waits for the tool, or takes err for the call's refusal, and logs the result. A script gets that uncapped.
func (g *Gate) finish(ctx context.Context, pending *pendingCall, err error) (tools.Result, error) {
	if err == nil {
		err = g.await(ctx, pending)
	}
	status := event.Ran
	if refused, is := errors.AsType[refusal](err); is {
		status, pending.result = refused.status, tools.Failure(refused.text)
	} else if err != nil {
		return tools.Result{}, g.endCheckpoint(pending, func() error { return err })
	}
	pending.unaltered = cmp.Or(pending.unaltered, pending.result.Text) // a wrapper has set it already
	pending.result.Mask(g.mask)
	if status == event.Ran && !pending.trusted {
		pending.result = g.runAfterHooks(ctx, pending)
	}
	logged, err := g.logEnd(ctx, pending, status)
	g.reportInstructions(pending)
	if pending.call.Origin == tools.FromScript && err == nil {
		return pending.result, nil
	}
	return logged, err
}

// await waits for the result. A tool that learns of more effects as it runs, such as a
// rename or a redirect, returns them as Result.Next, which is authorized in turn.
func (g *Gate) await(ctx context.Context, pending *pendingCall) error {
	for {
		pending.running.Wait()
		if pending.result.Next == nil {
			return nil
		}
		pending.advance()
		if err := g.authorize(ctx, pending); err != nil {
			return err
		}
		if err := g.start(ctx, pending); err != nil {
			return err
		}
	}
}

// RunTrusted runs an action that the user configured, such as the verify command.
// It needs no verdict and meets no hook, but is checkpointed, masked and logged like any call.
func (g *Gate) RunTrusted(ctx context.Context, name string, action tools.Action) (tools.Result, error) {
	pending := &pendingCall{trusted: true, subject: action.Subject}
	pending.call, pending.action = tools.Call{ID: newCallID(), Name: name}, action
	// It runs the model's code, which in auto nobody has looked at.
	if g.Policy.Live.Mode() == permissions.ModeAuto && g.Policy.Sandbox != nil {
		pending.decision.Confinement = permissions.Confined
	}
	err := g.start(ctx, pending)
	return g.finish(ctx, pending, err)
}

// ownPrefix starts the id of a call that is in no reply.
const ownPrefix = "own_"

func newCallID() string { return ownPrefix + rand.Text() }

// learnSecrets brings the masker up to date with the files that hold secrets.
func (g *Gate) learnSecrets(pending *pendingCall) {
	env := g.Env()
	env.Launcher.Secrets.LearnFiles(env.Dirs, g.Policy.Rules.Denied, pending.paths()...)
}

func (g *Gate) mask(text string) string { return g.Env().Launcher.Secrets.Mask(text) }
