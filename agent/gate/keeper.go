package gate

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/internal/intercept"
	"agentrc/internal/proc"
)

// askFunc asks the user whether a running command may destroy what cannot be kept. It returns nil for a yes.
type askFunc func(ctx context.Context, why error) error

// holdsCalls reports whether a confined command's changes wait for the keeper.
func (p *Policy) holdsCalls() bool { return p.Sandbox != nil && p.canHold() }

// canHold reports whether they would, given a sandbox.
func (p *Policy) canHold() bool { return p.Keeper != nil && intercept.Check() == nil }

// runKept runs a confined job so that it destroys nothing unkept, unless ask gets a yes. ask may be nil.
func (p *Policy) runKept(ctx context.Context, run runJob, job proc.Job, ask askFunc) (proc.Exit, error) {
	running, end := context.WithCancel(ctx)
	keeper := &jobKeeper{Keeper: p.Keeper, running: running, ask: ask}
	job.Keeper = keeper
	job.PauseFor(keeper.waiting.Elapsed)
	exit, err := run(ctx, job)
	end()
	exit.Note = strings.TrimSpace(exit.Note + " " + keeper.note())
	return exit, err
}

// jobKeeper is the keeper as one job meets it. One answer holds for the rest of the job.
type jobKeeper struct {
	*checkpoint.Keeper
	// running ends with the job. What that leaves running can ask nobody, and has no consent.
	running context.Context
	ask     askFunc
	waiting proc.Stopwatch

	mu     sync.Mutex // held while a question is open
	agreed bool
	// refusal is why the first call that failed did so.
	refusal error
}

// Keep implements intercept.Keeper.
func (k *jobKeeper) Keep(op intercept.Op) error {
	why := k.Keeper.Keep(op, false)
	if why == nil {
		return nil
	}
	if err := k.consent(why); err != nil {
		return err
	}
	return k.Keeper.Keep(op, true)
}

func (k *jobKeeper) consent(why error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.agreed || k.refusal != nil {
		return cmp.Or(k.refusal, k.running.Err())
	}
	answer := errNobody
	if k.ask != nil && k.running.Err() == nil {
		stop := k.waiting.Start()
		answer = k.ask(k.running, why)
		stop()
	}
	k.agreed = answer == nil
	if !k.agreed {
		k.refusal = fmt.Errorf("%w, and %w", why, answer)
	}
	return k.refusal
}

// note tells the model why a call failed, if one did.
func (k *jobKeeper) note() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.refusal == nil {
		return ""
	}
	return `The sandbox refused a change with "Operation not permitted": ` + k.refusal.Error() +
		". Do not work around it; tell the user."
}

// askLoss returns nil if the user lets a running command destroy what undo could not bring back.
func (g *Gate) askLoss(ctx context.Context, question event.Question, why error) error {
	unlock, err := g.Prompter.lockPrompt(ctx)
	if err != nil {
		return errUnanswered
	}
	defer unlock()
	question.Title, question.Reason = "change files for good", why.Error()
	question.Heading = "Let this command change files for good?"
	yes := event.Choice{Key: "y", Label: "Yes, and whatever else it changes that cannot be kept", Risky: true}
	return g.consent(ctx, question, []approval{{Choice: yes, apply: func() error { return nil }}})
}
