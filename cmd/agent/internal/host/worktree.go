package host

import (
	"context"
	"fmt"

	"agentrc/agent/worktree"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// enterWorktree moves to the worktree that the options name, if any, and there to the same subfolder.
func (w *Workspace) enterWorktree(ctx context.Context) error {
	if w.Options.Worktree == nil {
		return nil
	}
	launcher := proc.NewLauncher(w.Dirs.Dir, w.Options.Environ)
	defer launcher.Close()
	tree, err := worktree.OpenNamed(ctx, launcher, w.Dirs.Workspace, *w.Options.Worktree)
	if err != nil {
		return fmt.Errorf("--worktree: %w", err)
	}
	move := paths.Move{From: w.Dirs.Workspace, To: tree.Dir}
	dirs, err := w.Dirs.MovedTo(move.Path(w.Dirs.Dir))
	if err != nil { // git may not track the subfolder
		dirs, err = w.Dirs.MovedTo(tree.Dir)
	}
	if err != nil {
		return err
	}
	if tree.Made {
		shown := paths.Dirs{Home: dirs.Home}.Show(tree.Dir)
		w.User.Notifyf("Made the worktree %s, on the branch %s. It holds only what is committed.", shown, tree.Name)
	}
	w.Dirs, w.Options.DirGiven, w.Options.Worktree = dirs, true, &tree.Name
	return nil
}

// WayBack is the command line that resumes the present session.
func (h *Host) WayBack() string {
	last := "agent --continue"
	if name := h.Options.Worktree; name != nil {
		last = "agent --worktree " + *name + " --continue"
	}
	return last + ", or agent --resume " + h.Session().Log().ID()
}
