package undo

import "context"

// RecoverWrites deals with what a killed agent left half written in this workspace.
func RecoverWrites(ctx context.Context, a Agent) {
	recovery, err := a.Checkpoints().Recover(context.WithoutCancel(ctx))
	const killed = "An earlier run was killed in the middle of a change to files. "
	if len(recovery.PutBack) > 0 {
		a.Recorder().Notifyf(killed+"Put back as they were before it: %s.", ListPaths(a, recovery.PutBack))
	}
	if len(recovery.Left) > 0 {
		left := ListPaths(a, recovery.Left)
		a.Recorder().Warnf(killed+"It is not put back, since they have changed again; check them: %s.", left)
	}
	if err != nil {
		a.Recorder().Warnf(killed+"It could not be put back: %v", err)
	}
}
