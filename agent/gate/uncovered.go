package gate

import (
	"context"

	"agentrc/agent/checkpoint"
)

// whyUncovered says why the mirror could not bring back some paths, or returns "".
func (p *Policy) whyUncovered(ctx context.Context, lost []string) string {
	if len(lost) == 0 {
		return ""
	}
	store, mayCopy := p.Checkpoints, p.DryRun == nil && p.Location == InWorkspace
	// A dry run's store lies on another disk, and a worktree has none. Both are judged as a workspace would be.
	if !mayCopy && p.Location != Elsewhere {
		store = checkpoint.New(p.Env().Dirs, p.Env().Launcher)
		defer store.Close()
	}
	if p.Location != Elsewhere {
		store.Hide(p.Rules.Denied)
	}
	return store.WhyUncovered(ctx, lost, mayCopy)
}
