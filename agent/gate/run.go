package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agentrc/agent/event"
	"agentrc/tools"
)

// logStart takes the checkpoint, and logs that the call runs.
func (g *Gate) logStart(ctx context.Context, pending *pendingCall) error {
	// A call's next action needs another entry only for a checkpoint that the first did not take.
	if pending.continued && (pending.watch != nil || pending.onlyReads()) {
		return nil
	}
	if err := g.beginCheckpoint(ctx, pending); err != nil {
		return err
	}
	start := event.CallStart{Call: pending.logged()}
	if pending.rewritten || pending.alias != "" {
		start.Args = g.mask(pending.call.Args)
	}
	if pending.watch != nil {
		start.Saved, start.Held = pending.watch.Saved(), g.isHeld(pending)
	}
	if pending.continued {
		_, err := g.Recorder.Store(start) // the front end has shown the call already
		return err
	}
	return g.Recorder.Record(start)
}

// runAction calls the tool, and makes a result of whatever goes wrong in it.
func (g *Gate) runAction(ctx context.Context, pending *pendingCall) tools.Result {
	if dryRun := g.Policy.DryRun; dryRun != nil {
		return dryRun.Result(pending.call)
	}
	if len(pending.action.Effects.Writes) > 0 {
		g.Writing.Lock()
		defer g.Writing.Unlock()
	}
	execCtx := g.Policy.execContext(pending.call.ID, pending.decision.Confinement)
	g.allowAsking(pending, &execCtx)
	if pending.watch != nil {
		execCtx.Journal, execCtx.UndoTo = g.Checkpoints.Journal, pending.watch.UndoTo
	}
	g.learnSecrets(pending)
	if !pending.onlyReads() {
		defer g.learnSecrets(pending) // the call may have made one, and printed it
	}
	ctx, began := pending.asking(ctx), time.Now()
	result, err := recovering(pending.call.Name, func() (tools.Result, error) { return pending.action.Run(ctx, execCtx) })
	pending.took += time.Since(began)
	if err != nil {
		return failureOf(err)
	}
	pending.outlasts = pending.outlasts || result.Outlasts
	return result
}

func failureOf(err error) tools.Result {
	if errors.Is(err, context.Canceled) {
		return tools.Failure("The user interrupted this call.")
	}
	return tools.Failure(err.Error())
}

// recoverTool, when deferred, turns a tool's panic into its error, so that the turn goes on.
func recoverTool(tool string, err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("%s crashed: %v", tool, value)
	}
}

// recovering runs one of a tool's functions in that way.
func recovering[T any](tool string, work func() (T, error)) (_ T, err error) {
	defer recoverTool(tool, &err)
	return work()
}

// logEnd ends the checkpoint, and returns the result as it is logged.
func (g *Gate) logEnd(ctx context.Context, pending *pendingCall, status event.CallStatus) (tools.Result, error) {
	if dryRun := g.Policy.DryRun; dryRun != nil && status == event.Invalid && pending.judged == nil {
		dryRun.Evaluated(invalid(pending.call, pending.result.Text))
	}
	var end event.CallEnd
	var stored event.Event
	err := g.endCheckpoint(pending, func() (err error) {
		end = g.callEnd(ctx, pending, status)
		stored, err = g.Recorder.Store(end)
		return err
	})
	if err == nil {
		g.Recorder.UI.Emit(stored) // not before, or a slow front end would hold up the other calls
	}
	return end.Result, err
}

// callEnd makes a call's last record, with the result capped.
func (g *Gate) callEnd(ctx context.Context, pending *pendingCall, status event.CallStatus) event.CallEnd {
	end := event.CallEnd{
		Call:   pending.logged(),
		Status: status,
		Judged: pending.judged,
		Writes: pending.action.Effects.Writes,
		Stray:  pending.decision.Stray,
		Result: pending.result,
		Record: pending.changes,

		QuotesUser: pending.quotesUser.Load(),
	}
	if !end.Result.Uncapped {
		end.Result.Text = g.Env().Cap(end.Result.Text)
	}
	end.Result = pending.asSeen(end.Result)
	if pending.observer != nil {
		finished := Finished{
			Call: pending.call, End: end, Paths: pending.paths(), OnlyReads: pending.onlyReads(), Took: pending.took,
		}
		finished.End.Result.Text = pending.result.Text
		end.Result.Text += pending.observer.CallFinished(ctx, finished)
	}
	return end
}

// AnswerOpenCalls gives a result to each call that a kill or a failed write
// left without one. None of them is run again.
func (g *Gate) AnswerOpenCalls(ctx context.Context) error {
	errs := []error{g.RecordBackground(false)}
	for _, call := range g.Recorder.Conversation().OpenCalls() {
		end := event.CallEnd{Call: call.Call, Status: event.Skipped}
		end.Result = tools.Failure("Not run: the agent stopped before this call began.")
		if call.Started {
			changes, err := g.Checkpoints.Settle(ctx, call.Saved)
			end.Status, end.Changes = event.Unknown, changes
			end.Result.Text = "The agent stopped while this call ran: outcome unknown. Check what it did before you repeat it."
			if err != nil || len(call.Saved) == 0 && !call.Held {
				end.Uncovered = []string{"what " + call.Name + " did before the agent was killed"}
			}
		}
		errs = append(errs, g.Recorder.Record(end))
	}
	return errors.Join(errs...)
}
