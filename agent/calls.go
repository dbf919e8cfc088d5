package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/permissions"
	"agentrc/tools"
)

// maxConcurrentCalls bounds how many reads of one reply run at once.
const maxConcurrentCalls = 16

// runCalls takes one reply's calls through the gate. They take effect in order,
// but neighbours that only read run side by side.
func (a *Agent) runCalls(ctx context.Context, calls []llm.Part) error {
	// Reads tend to come first, so the copy of the workspace is ready by the first command.
	if len(calls) > 0 && !a.Mode().ReadOnly() && !a.away && !a.Rehearsing() {
		a.checkpoints.Warm()
	}
	batch := batch{agent: a}
	skip := ""
	for _, part := range calls {
		call := a.resolve(ctx, tools.Call{ID: part.ID, Name: part.Name, Args: part.Args, Origin: a.origin()})
		if ctx.Err() != nil {
			skip = interruptedText
		} else if skip == "" && a.isEnding() {
			skip = "Not run: the turn was stopped."
		}
		if skip != "" {
			p := &passage{end: event.CallEnd{Call: event.Call{ID: call.ID, Name: call.Name}}}
			p.refuse(event.Skipped, skip)
			batch.add(ctx, p)
			continue
		}
		if call.Name == tools.ExitPlanTool && a.Mode() == permissions.ModePlan {
			skip = "Skipped: it was sent together with the plan. Send it again if it is still needed."
		}
		// Hooks and the prompt must see the files as the earlier calls leave them.
		if skip != "" || !a.OnlyReads(ctx, call) || len(batch.pending) == maxConcurrentCalls {
			batch.settle(ctx)
		}
		if batch.err != nil {
			break
		}
		p := a.admit(ctx, call)
		alone := !p.onlyReads() || p.action.Exclusive
		if alone {
			batch.settle(ctx)
		}
		if batch.add(ctx, p); alone {
			batch.settle(ctx)
		}
	}
	batch.settle(ctx)
	a.repeats.endReply()
	return batch.err
}

func (a *Agent) origin() tools.Origin {
	if a.parent != nil {
		return tools.FromSubagent
	}
	return tools.FromModel
}

// Call takes one call through the gate. A script gets its result uncapped. The error is a failure to write the log.
func (a *Agent) Call(ctx context.Context, call tools.Call) (tools.Result, error) {
	ctx, call.ID = a.Context(ctx), cmp.Or(call.ID, newCallID())
	p := a.admit(ctx, a.resolve(ctx, call))
	result, err := a.carryOut(ctx, p)
	if call.Origin == tools.FromScript && err == nil {
		return p.uncapped, nil
	}
	return result, err
}

// Perform runs an action that the user configured, such as the verify command.
// It needs no verdict and meets no hook, but is checkpointed, masked and logged like any call.
func (a *Agent) Perform(ctx context.Context, name string, action tools.Action) (tools.Result, error) {
	call, decision := tools.Call{ID: newCallID(), Name: name}, permissions.Decision{}
	// It runs the model's code, which in auto nobody has looked at.
	if a.Mode() == permissions.ModeAuto && a.sandbox != nil {
		decision.Confinement = permissions.Confined
	}
	return a.carryOut(ctx, &passage{
		Judgement: Judgement{Decision: decision, Call: call, action: action}, configured: true,
		end: event.CallEnd{Call: event.Call{ID: call.ID, Name: name, Subject: action.Subject}, Status: event.Ran},
	})
}

func newCallID() string { return "own_" + rand.Text() }

func (a *Agent) carryOut(ctx context.Context, p *passage) (tools.Result, error) {
	batch := batch{agent: a}
	batch.add(ctx, p)
	batch.settle(ctx)
	return p.end.Result, batch.err
}

// OnlyReads reports whether a call, as it is before any hook, changes nothing.
func (a *Agent) OnlyReads(ctx context.Context, call tools.Call) bool {
	action, _, err := a.prepare(ctx, call, call.Args)
	return err == nil && !action.Exclusive && a.policy.OnlyReads(a.query(ctx, call.Name, action.Effects))
}

// batch holds calls that run at once and whose results are logged in order.
type batch struct {
	agent   *Agent
	pending []pendingCall
	// err is the first failure to write the log. No call starts after it.
	err error
}

type pendingCall struct {
	*passage
	done chan struct{}
}

func (b *batch) add(ctx context.Context, p *passage) {
	if p.end.Status == event.Ran && b.err == nil {
		b.err = b.agent.start(ctx, p)
	}
	if b.err != nil {
		return
	}
	done := make(chan struct{})
	b.pending = append(b.pending, pendingCall{p, done})
	go func() {
		defer close(done)
		if p.end.Status == event.Ran {
			b.agent.run(ctx, p)
		}
	}()
}

func (b *batch) settle(ctx context.Context) {
	for _, call := range b.pending {
		<-call.done
		err := b.agent.followOn(ctx, call.passage)
		if err == nil {
			err = b.agent.finish(ctx, call.passage)
		}
		b.err = cmp.Or(b.err, err)
	}
	b.pending = nil
}

// AnswerOpenCalls gives a result to each call that a kill or a failed write
// left without one. None of them is run again.
func (a *Agent) AnswerOpenCalls(ctx context.Context) error {
	conversation := a.Conversation()
	var errs []error
	for _, call := range conversation.OpenCalls() {
		end := event.CallEnd{Call: call.Call, Status: event.Skipped, Result: tools.Failure("Not run: the agent stopped before this call began.")}
		if call.Started {
			end.Status = event.Unknown
			end.Result = tools.Failure("The agent stopped while this call ran: outcome unknown. Check what it did before you repeat it.")
			var err error
			if end.Changes, err = a.checkpoints.Settle(ctx, call.Saved); err != nil || len(call.Saved) == 0 {
				end.Uncovered = []string{"what " + call.Name + " did before the agent was killed"}
			}
		}
		errs = append(errs, a.Record(end))
	}
	return errors.Join(errs...)
}
