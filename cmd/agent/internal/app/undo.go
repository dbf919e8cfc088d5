package app

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"agentrc/agent/session"
	"agentrc/agent/undo"
)

func (a *App) undoCommand(ctx context.Context, args string) error {
	turns, err := strconv.Atoi(cmp.Or(args, "1"))
	if err != nil || turns < 1 {
		return usagef("use /undo, or /undo N to go back N turns")
	}
	return nothingIsUsage(undo.Undo(ctx, a.Agent(), turns))
}

func (a *App) redoCommand(ctx context.Context, _ string) error {
	return nothingIsUsage(undo.Redo(ctx, a.Agent()))
}

// recoverWrites deals with what a killed agent left half written in this workspace.
func (a *App) recoverWrites(ctx context.Context) {
	current := a.Agent()
	recovery, err := current.Checkpoints().Recover(context.WithoutCancel(ctx))
	const killed = "An earlier run was killed in the middle of a change to files. "
	if len(recovery.PutBack) > 0 {
		a.notice(killed+"Put back as they were before it: %s.", undo.Names(current, recovery.PutBack))
	}
	if len(recovery.Left) > 0 {
		a.warn(killed+"It is not put back, since they have changed again; check them: %s.", undo.Names(current, recovery.Left))
	}
	if err != nil {
		a.warn(killed+"It could not be put back: %v", err)
	}
}

func nothingIsUsage(err error) error {
	if errors.Is(err, undo.ErrNothing) {
		return Usage(err)
	}
	return err
}

func (a *App) diffCommand(ctx context.Context, _ string) error {
	record := session.Combined(a.Agent().Conversation().Turns)
	diff, err := a.Agent().Checkpoints().Diff(ctx, record.Changes)
	if err != nil {
		return err
	}
	if diff == "" {
		a.notice("This session has changed no files.")
	} else {
		a.ui.PrintDiff(diff)
	}
	for _, gap := range record.Uncovered {
		a.notice("Not covered: %s.", gap)
	}
	return nil
}
