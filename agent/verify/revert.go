package verify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/undo"
)

// runs remembers which of a turn's changes came while the command ran. The
// user may have made those.
type runs struct {
	mu     sync.Mutex
	turn   []checkpoint.Change // as last seen
	during map[int]bool        // by index in turn
}

// add notes that the turn's changes from start on came during a run.
func (r *runs) add(turn []checkpoint.Change, start int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.follow(turn)
	for i := start; i < len(turn); i++ {
		r.during[i] = true
	}
}

func (r *runs) follow(turn []checkpoint.Change) {
	if len(r.turn) == 0 || len(turn) < len(r.turn) || !slices.Equal(turn[:len(r.turn)], r.turn) {
		r.during = map[int]bool{} // another turn has begun
	}
	r.turn = turn
}

// split divides the turn's changes, from an index on, into the model's work and the rest.
// What the command does to a file that the model has changed, as a formatter would, counts as work.
func (r *runs) split(turn []checkpoint.Change, from int) (work, rest []checkpoint.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.follow(turn)
	worked := map[string]bool{}
	for i := from; i < len(turn); i++ {
		if change := turn[i]; !r.during[i] || worked[change.Path] {
			work = append(work, change)
			worked[change.Path] = true
		} else {
			rest = append(rest, change)
		}
	}
	return work, slices.DeleteFunc(rest, func(change checkpoint.Change) bool { return worked[change.Path] })
}

// revert takes the model's changes back, unless that would do no good.
func (v verifier) revert(ctx context.Context) (outcome string, err error) {
	turn := v.agent.Recorder().TurnChanges()
	if turn.MovedHead {
		outcome = "The turn's changes were kept, since git's HEAD moved and the old files would not match it."
	} else {
		outcome, err = v.tryWithout(ctx, turn)
	}
	if len(turn.Uncovered) > 0 {
		outcome = strings.TrimSpace(outcome) + " Not covered: " + strings.Join(turn.Uncovered, "; ") + "."
	}
	return strings.TrimSpace(outcome), err
}

// tryWithout takes the work back, and restores it if the command fails all the same.
func (v verifier) tryWithout(ctx context.Context, turn checkpoint.Record) (outcome string, err error) {
	a := v.agent
	work, rest := v.runs.split(turn.Changes, 0)
	earlier := a.Recorder().Log().Replaced()
	reverted, err := revertChanges(ctx, a, turn.With(work), true)
	if err != nil || len(reverted.Changes) == 0 {
		return "Nothing was reverted." + reverted.Note, err
	}
	if !a.Recorder().Log().Saved() { // no resume could bring the work back after a kill
		a.Recorder().Notifyf("Trying the command without the turn's work. If this run is killed now, that is in %s.",
			a.Env().Show(a.Recorder().Log().Dir()))
	}
	failure, err := v.runCommand(ctx)
	if failure != "" || err != nil {
		// An interrupt leaves the question open, so the work comes back then too.
		reversal, _ := v.runs.split(a.Recorder().TurnChanges().Changes, len(turn.Changes))
		restored, restoreErr := revertChanges(ctx, a, turn.With(sure(reversal)), false)
		outcome = "It fails without the turn's changes too, so they were kept."
		if !reverted.Whole {
			outcome = "It fails without those of the turn's changes that could be taken back too, so all were kept."
		}
		if !slices.Equal(checkpoint.Net(reversal), reverted.Changes) || len(restored.Changes) != len(reverted.Changes) {
			outcome += " Some changed meanwhile, and were put back where possible. " + restored.Note
		} else if restoreErr == nil {
			restoreErr = a.Recorder().Log().DropReplacedBut(earlier) // the work is back, so nobody is told of them
		}
		return outcome, errors.Join(err, restoreErr)
	}
	if err := a.Recorder().Record(event.Reverted{}); err != nil {
		return "", err
	}
	names := undo.ListChanges(a, reverted.Changes)
	outcome = "The turn's changes were reverted: " + names + ". " + reverted.Note
	rest = checkpoint.Shown(rest)
	if len(rest) > 0 {
		outcome += " Left alone, since they changed while the command ran: " + undo.ListChanges(a, rest) + "."
	}
	return outcome, nil
}

// RecoverTrial brings a turn's work back if the agent was killed while it tried the command without that.
func RecoverTrial(ctx context.Context, a Agent) {
	trial := a.Recorder().Conversation().Trial
	if len(trial) == 0 {
		return
	}
	const killed = "This session was killed while verify tried its command without the last turn's work. "
	kept := " A patch of it is in " + a.Env().Show(a.Recorder().Log().Dir()) + "."
	restored, err := revertChanges(ctx, a, a.Recorder().TurnChanges().With(trial), false)
	switch {
	case err != nil:
		a.Recorder().Warnf(killed+"That could not be brought back: %v.%s", err, kept)
	case len(restored.Changes) < len(trial):
		a.Recorder().Warnf(killed+"Not all of that was brought back.%s %s", kept, strings.TrimSpace(restored.Note))
	default:
		a.Recorder().Notifyf(killed+"Brought back: %s.", undo.ListChanges(a, restored.Changes))
	}
}

// sure lets the work come back although the command has changed its files again. What that replaces is kept.
func sure(changes []checkpoint.Change) []checkpoint.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Unsure = false
	}
	return changes
}

// revertChanges takes a record's changes back. The result is Whole only if it left none.
func revertChanges(ctx context.Context, a Agent, record checkpoint.Record, trial bool) (undo.Restored, error) {
	ctx = context.WithoutCancel(ctx)
	plan, err := a.Checkpoints().Plan(ctx, record.Changes)
	if err != nil {
		return undo.Restored{}, err
	}
	if mixes := a.Checkpoints().Mixes(record, plan); mixes != "" {
		return undo.Restored{Note: " That would mix two branches: " + mixes + "."}, nil
	}
	restored, err := undo.Restore(ctx, a, plan.Restore, func(done []checkpoint.Change) event.Record {
		return event.Reverted{Changes: done, Trial: trial}
	})
	leave := func(why, names string) {
		if names != "" {
			restored.Note += " Left alone, since " + why + ": " + names + "."
			restored.Whole = false
		}
	}
	leave("they changed while a command ran, and may be yours", undo.ListChanges(a, plan.Unsure))
	leave("someone else changed them", undo.ListChanges(a, plan.Conflicts))
	leave("their old content was not kept or has expired", undo.ListPaths(a, plan.Lost))
	return restored, err
}
