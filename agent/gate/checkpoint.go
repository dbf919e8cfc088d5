package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/permissions"
)

// maxNamedUncovered is how many paths a warning about what undo does not cover names.
const maxNamedUncovered = 5

// maxNamedLine is how much of a command line such a phrase shows.
const maxNamedLine = 60

// needsCheckpoint reports whether a call may change what undo is to cover.
func (g *Gate) needsCheckpoint(pending *pendingCall) bool {
	return !pending.onlyReads() && g.Location != InWorktree && g.Policy.DryRun == nil
}

// isHeld reports whether the keeper hears of all that a call changes.
func (g *Gate) isHeld(pending *pendingCall) bool {
	return pending.decision.Confinement == permissions.Confined && g.Policy.holdsCalls()
}

// needsMirror reports whether only a comparison of the whole workspace can tell what a call changes.
func (g *Gate) needsMirror(pending *pendingCall) bool {
	return g.needsCheckpoint(pending) && len(pending.action.Effects.Writes) == 0 && !g.isHeld(pending)
}

// warmMirror starts the mirror's copy once a call that needs it is likely: when one is being asked
// about, or a file is edited in a mode whose commands run unconfined.
func (g *Gate) warmMirror(pending *pendingCall) {
	unconfined := !g.Policy.sessionIsAuto() || !g.Policy.holdsCalls()
	if g.Location == InWorkspace && (g.needsMirror(pending) || g.needsCheckpoint(pending) && unconfined) {
		g.Checkpoints.Hide(g.Policy.Rules.Denied)
		g.Checkpoints.Warm()
	}
}

func (g *Gate) beginCheckpoint(ctx context.Context, pending *pendingCall) error {
	if !g.needsCheckpoint(pending) {
		return nil
	}
	newTurn := g.Recorder.WillBeginScriptTurn()
	if err := errors.Join(g.RecordBackground(newTurn), g.Recorder.BeforeChange()); err != nil {
		return err
	}
	effects, mirrored := pending.action.Effects, g.needsMirror(pending)
	if len(effects.Writes) == 0 {
		pending.instructions = lookAtInstructions(g.Env().Dirs)
	}
	if mirrored && g.Location == Elsewhere {
		pending.changes.Uncovered = []string{"what commands changed in " + g.Env().Dir}
		return nil
	}
	if mirrored {
		g.Checkpoints.Hide(g.Policy.Rules.Denied)
	} else {
		g.warmMirror(pending)
	}
	defer g.Recorder.Progress("saving a checkpoint")()
	watch, err := g.Checkpoints.Begin(ctx, effects.Writes, mirrored)
	if err != nil {
		return refusal{event.Skipped, "Not run, since it could not have been undone: the checkpoint failed: " + err.Error()}
	}
	pending.watch = watch
	if mirrored {
		named := g.namedChanges(pending)
		watch.Names = func(path string) bool { return paths.WithinAny(named, path) }
		g.warnOfRefusal(watch.Refusal())
	}
	return nil
}

// namedChanges lists the paths that a call's command line says it will change.
func (g *Gate) namedChanges(pending *pendingCall) []string {
	effects := pending.action.Effects
	return g.Policy.Rules.ChangedBy(effects.Command, cmp.Or(effects.Dir, g.Env().Dir))
}

// warnOfRefusal tells the user, once for each reason, that the mirror covers nothing.
func (g *Gate) warnOfRefusal(reason string) {
	if told := g.toldRefusal.Swap(&reason); reason != "" && (told == nil || *told != reason) {
		g.Recorder.Warnf("undo will not cover what commands change, since %s", reason)
	}
}

// warnOfUncovered tells the user, before a command is asked about or runs, which of the files that it names
// could not be brought back.
func (g *Gate) warnOfUncovered(pending *pendingCall) {
	decision := pending.decision
	isSaid := decision.Verdict == permissions.Ask && decision.Reason == decision.Uncovered
	if decision.Verdict == permissions.Deny || isSaid || !g.needsMirror(pending) || g.Location != InWorkspace {
		return
	}
	var names []string
	for _, path := range g.Checkpoints.BeyondMirror(g.namedChanges(pending)) {
		names = append(names, text.OneLine(g.Env().Show(path)))
	}
	if names != nil {
		list := text.List(slices.Compact(names), maxNamedUncovered)
		g.Recorder.Warnf("undo will not cover what this command does to %s (ignored by git, git's own, or very large)", list)
	}
}

// endCheckpoint finds what the call changed, and calls log before any other call does the same.
func (g *Gate) endCheckpoint(pending *pendingCall, log func() error) error {
	if pending.watch == nil {
		return log()
	}
	return pending.watch.Finish(func(changes checkpoint.Record, failure error) error {
		if failure != nil {
			changes.Uncovered = append(changes.Uncovered, fmt.Sprintf("some of what %s did (%v)", pending.call.Name, failure))
		}
		// The mirror is compared only around a call, and could not tell what comes later from the user's own work.
		if pending.outlasts && g.needsMirror(pending) {
			line := text.Shorten(text.OneLine(g.mask(pending.action.Effects.Command)), maxNamedLine)
			changes.Uncovered = append(changes.Uncovered, "whatever `"+line+"` changed in the background")
		}
		pending.changes = changes
		return log()
	})
}

// RecordBackground logs what confined processes have changed outside any call.
// newTurn says that a turn is about to begin.
func (g *Gate) RecordBackground(newTurn bool) error {
	if g.Policy.DryRun != nil {
		return nil
	}
	return g.Checkpoints.Collect(newTurn, func(record checkpoint.Record) error {
		return g.Recorder.Record(event.Changed{Record: record})
	})
}
