package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
)

// passage is a call on its way through the gate.
type passage struct {
	Judgement
	end   event.CallEnd
	watch *checkpoint.Watch
	// uncapped is the whole result, which a script gets.
	uncapped tools.Result
	// configured: it is the agent's own action, and no tool call.
	configured bool
	// continued: it is past its first action.
	continued bool
	took      time.Duration
}

// refuse gives the call its result without running it.
func (p *passage) refuse(fate event.CallStatus, text string) {
	p.end.Status, p.end.Result = fate, tools.Failure(text)
}

// admit judges a call and asks the user if it must. Afterwards the call either
// has its result, or has the fate Ran and is yet to be run.
func (a *Agent) admit(ctx context.Context, call tools.Call) *passage {
	p := &passage{Judgement: a.Judge(ctx, call)}
	p.end = event.CallEnd{
		Call:   event.Call{ID: call.ID, Name: call.Name, Parent: call.Parent, Subject: a.mask(p.action.Subject)},
		Status: event.Ran, Writes: p.action.Effects.Writes,
	}
	if !p.Invalid {
		p.end.Judged = a.judged(call, p.Verdict)
	}
	if a.Rehearsing() {
		a.rehearsal.Judged(p.Judgement)
	}
	a.enforce(ctx, p)
	return p
}

// enforce acts on the verdict.
func (a *Agent) enforce(ctx context.Context, p *passage) {
	a.logger.Debug("call", "tool", p.Call.Name, "verdict", p.Verdict, "reason", p.Reason, "source", p.Source)
	switch {
	case p.Invalid:
		p.refuse(event.Invalid, p.Reason)
	case p.Verdict == permissions.Deny:
		p.refuse(event.Denied, "Denied: "+Grounds(p.Decision))
	case p.Verdict == permissions.Ask:
		a.seekConsent(ctx, p)
	}
	if p.end.Status == event.Ran {
		input := p.occasion(hook.BeforeRun)
		if hookResult := a.consult(ctx, &input, nil); hookResult.Deny {
			p.refuse(event.Denied, hookResult.AsError("Denied").Error())
		}
	}
	if ctx.Err() != nil {
		p.refuse(event.Skipped, interruptedText)
	}
}

// followOn takes each further action of a call through the gate, and runs it.
func (a *Agent) followOn(ctx context.Context, p *passage) error {
	for p.end.Result.Next != nil {
		p.Judgement, p.continued = a.judgeNext(ctx, p.Judgement, p.end.Result), true
		p.end.Result, p.end.Writes = tools.Result{}, p.action.Effects.Writes
		if a.enforce(ctx, p); p.end.Status == event.Ran && p.watch == nil && !p.onlyReads() {
			if err := a.start(ctx, p); err != nil {
				return err
			}
		}
		if p.end.Status == event.Ran {
			a.run(ctx, p)
		}
	}
	return nil
}

func (a *Agent) judged(call tools.Call, verdict permissions.Verdict) *event.Judged {
	judged := &event.Judged{Verdict: verdict.String(), Mode: a.Mode(), Origin: string(call.Origin), NoSandbox: a.sandboxMissed.Load()}
	if !call.ByModel() || call.Wrapped {
		judged.Args = a.mask(call.Args)
	}
	if dir := a.Env().Dir; dir != a.log.LaunchDir() {
		judged.Dir = dir
	}
	return judged
}

const interruptedText = "Not run: the user interrupted the turn."

// start takes the checkpoint and logs that the call runs. If the first fails
// the call is refused. If the second does, it must not run either, or a resumed
// session would take it for one that never began.
func (a *Agent) start(ctx context.Context, p *passage) error {
	start := event.CallStart{Call: p.end.Call}
	if p.Rewritten || p.Translated {
		start.Args = a.mask(p.Call.Args)
	}
	if effects := p.action.Effects; !p.onlyReads() && !a.disposable && !a.Rehearsing() {
		if title := a.root.setUnbegun(""); title != "" {
			if err := a.root.Record(event.Began{Title: title}); err != nil {
				return err
			}
		}
		if len(effects.Writes) == 0 && a.away {
			p.end.Uncovered = []string{"what commands changed in " + a.Env().Dir}
			return a.recordStart(p, start)
		}
		var err error
		done := a.Doing("saving a checkpoint")
		p.watch, err = a.checkpoints.Begin(ctx, effects.Writes, len(effects.Writes) == 0)
		if done(); err != nil {
			p.refuse(event.Skipped, "Not run, since it could not have been undone: the checkpoint failed: "+err.Error())
			return nil //nolint:nilerr // the model is told, and the turn goes on
		}
		start.Saved = p.watch.Saved()
	}
	err := a.recordStart(p, start)
	if err != nil {
		a.endWatch(ctx, p)
	}
	return err
}

// recordStart shows a call's start once, although the log has each checkpoint.
func (a *Agent) recordStart(p *passage, start event.CallStart) error {
	if p.continued {
		_, err := a.store(start)
		return err
	}
	return a.Record(start)
}

func (a *Agent) endWatch(ctx context.Context, p *passage) {
	if p.watch == nil {
		return
	}
	var err error
	if p.end.Record, err = p.watch.End(ctx); err != nil {
		p.end.Uncovered = append(p.end.Uncovered, fmt.Sprintf("some of what %s did (%v)", p.Call.Name, err))
	}
}

// run carries out an admitted call.
func (a *Agent) run(ctx context.Context, p *passage) {
	if a.Rehearsing() {
		p.end.Result = a.rehearsal.Result(p.Call)
		return
	}
	// Branches run side by side, and an edit reads the file before it writes it.
	if len(p.action.Effects.Writes) > 0 {
		a.writing.Lock()
		defer a.writing.Unlock()
	}
	execCtx := a.permit(p.Call.ID, p.Confinement)
	if p.watch != nil {
		execCtx.Journal = a.checkpoints.Journal
	}
	began := time.Now()
	result, err := contained(p.Call.Name, func() (tools.Result, error) { return p.action.Run(ctx, execCtx) })
	p.took = time.Since(began)
	switch {
	case errors.Is(err, context.Canceled):
		result = tools.Failure("The user interrupted this call.")
	case err != nil:
		result = tools.Failure(err.Error())
	}
	p.end.Result = result
}

func (a *Agent) permit(callID string, confinement permissions.Confinement) tools.ExecContext {
	execCtx := tools.ExecContext{CallID: callID, Confinement: confinement, Hidden: a.hidden, Live: liveOutput{a, callID}}
	if confinement != permissions.Unconfined {
		execCtx.Sandbox = a.sandbox.Runner(confinement)
	}
	return execCtx
}

func (a *Agent) hidden(path string) bool {
	return a.policy.Hidden(path) && !paths.Within(a.log.OutputDirFor(path), path)
}

type liveOutput struct {
	agent  *Agent
	callID string
}

func (o liveOutput) Write(piece []byte) (int, error) {
	o.agent.show(event.Output{CallID: o.callID, Text: string(piece)})
	return len(piece), nil
}

// finish takes a result through the mask, the after-hooks and the output cap into the log.
func (a *Agent) finish(ctx context.Context, p *passage) error {
	result := &p.end.Result
	result.Mask(a.mask)
	if p.end.Status == event.Ran && !p.configured && a.hasHooks(hook.AfterToolUse) {
		p.end.Result = a.review(ctx, p)
		p.end.Result.Text = a.mask(p.end.Result.Text)
	}
	a.endWatch(ctx, p)
	if p.uncapped = p.end.Result; p.Call.Origin == tools.FromScript {
		p.end.Result.Stamps = nil
	}
	p.end.Result.Text = a.Env().Cap(p.end.Result.Text)
	if p.Call.ByModel() {
		p.end.Result.Text += a.noticeRepeat(p)
	}
	if p.Call.ByModel() && p.end.Status == event.Ran {
		a.touch(ctx, p.occasion(hook.AfterToolUse).Paths)
	}
	return a.Record(p.end)
}

func (a *Agent) review(ctx context.Context, p *passage) tools.Result {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	var occasions []hook.Input
	if !p.end.Result.Failed {
		occasions = a.standIns(p.Judgement, hook.AfterToolUse)
	}
	result := p.end.Result
	for _, input := range append(occasions, p.occasion(hook.AfterToolUse)) {
		input.Result = result
		hookResult := a.consult(ctx, &input, func(text string) error {
			input.Result.Text = text
			return nil
		})
		if hookResult.Deny {
			return tools.Failure(hookResult.AsError("The call ran, but its result is withheld").Error())
		}
		result = input.Result
	}
	// What a hook did to a written file, such as formatting it, is not someone else's change.
	if len(p.action.Effects.Writes) > 0 {
		for path := range result.Stamps {
			result.Stamps[path] = fingerprint.StampAt(path)
		}
	}
	return result
}
