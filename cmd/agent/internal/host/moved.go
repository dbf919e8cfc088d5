package host

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"agentrc/agent/session"
	"agentrc/internal/gitdir"
	"agentrc/tools/files"
)

// openSaved takes hold of a session, which from then on acts only on this workspace. If its own has
// moved here, it follows. If that is still in its place, the session stays there and a fork works here.
// It returns ErrBusy if another process holds the session.
func (w *Workspace) openSaved(id string) (*session.Log, session.Past, error) {
	summary := w.Sessions.Describe(id)
	if !summary.IsElsewhere(w.Dirs) {
		return w.Sessions.Open(id, w.Dirs)
	}
	if err := w.checkpoints.Adopt(summary.Workspace); err != nil {
		w.User.Warnf("Undo may lack contents that were saved in %s: %v", summary.Workspace, err)
	}
	if !summary.IsOrphan() && !session.BelongsTo(w.Dirs.Workspace)(summary) {
		return w.forkHere(summary)
	}
	if err := w.Sessions.Move(id, w.Dirs); err != nil {
		return nil, session.Past{}, err
	}
	w.User.Notifyf("This session has followed its workspace here from %s.", summary.Workspace)
	return w.Sessions.Open(id, w.Dirs)
}

// forkHere goes on with an earlier fork where it can, so that a repeated command builds on the last one.
func (w *Workspace) forkHere(original session.Summary) (log *session.Log, past session.Past, err error) {
	id, err := w.Sessions.LastFork(original, w.Dirs.Workspace)
	switch {
	case err != nil:
	case id == "":
		log, past, err = w.Sessions.Fork(original.ID, w.Dirs)
	default:
		log, past, err = w.Sessions.Open(id, w.Dirs)
		if errors.Is(err, session.ErrBusy) {
			log, past, err = w.Sessions.Fork(id, w.Dirs)
		}
	}
	if err == nil {
		const notice = "Session %s stays with %s. This is a fork of it, which works and undoes only here: %s."
		w.User.Notifyf(notice, original.ID, original.Workspace, log.ID())
	}
	return log, past, err
}

// suggestOrphan names a session whose workspace may have moved here without a trace, as from another disk.
func (w *Workspace) suggestOrphan() {
	found, _ := w.Sessions.Where(1, func(summary session.Summary) bool { // it is only a hint
		likely := summary.Identity == "" || filepath.Base(summary.Workspace) == filepath.Base(w.Dirs.Workspace)
		return likely && summary.Title != "" && summary.IsOrphan()
	})
	for _, orphan := range found {
		const hint = "If this folder used to be %s, agent --resume %s -C . goes on with its last session."
		w.User.Notifyf(hint, orphan.Workspace, orphan.ID)
	}
}

// looksLikeCopy reports whether one folder seems to be a copy of another. A repository's reflog begins with
// when and how it was made, which a copy shares and a clone does not. Without one, the names inside decide.
func looksLikeCopy(a, b string) bool {
	if origin := firstReflogEntry(a); origin != "" {
		return origin == firstReflogEntry(b)
	}
	// A linked worktree has the same names as its repository, and as the others. Only a copy shares its git folder.
	if _, err := os.Stat(filepath.Join(a, ".git", "HEAD")); errors.Is(err, syscall.ENOTDIR) {
		return filepath.Base(gitdir.Of(a)) == filepath.Base(gitdir.Of(b))
	}
	insideA, _ := os.ReadDir(a) // what cannot be read looks like nothing
	insideB, _ := os.ReadDir(b)
	sameName := func(x, y os.DirEntry) bool { return x.Name() == y.Name() }
	return len(insideA) > 0 && slices.EqualFunc(insideA, insideB, sameName)
}

func firstReflogEntry(workspace string) string {
	file, err := files.Open(filepath.Join(workspace, ".git", "logs", "HEAD"))
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Scan()
	return lines.Text()
}
