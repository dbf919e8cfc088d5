package host

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/agent/worktree"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/tools"
)

const (
	// ListedTime is how a list of sessions gives a time.
	ListedTime = "2006-01-02 15:04"
	labelWidth = 72
	// maxNamedDeletions bounds the notice of keep_sessions.
	maxNamedDeletions = 10
)

// SessionLines gives each session a line that starts with its id.
func (w *Workspace) SessionLines(sessions []session.Summary, withWorkspace bool) string {
	rows := make([][]string, len(sessions))
	for i, summary := range sessions {
		if run := summary.Workflow; run != nil {
			summary.Workflow = &event.Workflow{File: w.Dirs.Show(run.File), Args: run.Args}
		}
		rows[i] = []string{summary.ID, summary.Updated.Format(ListedTime), frontend.Clip(summary.Label(), labelWidth)}
		if withWorkspace {
			rows[i] = slices.Insert(rows[i], 2, strings.ReplaceAll(summary.Workspace, "\n", "^J"))
		}
	}
	return render.Safe(strings.ReplaceAll("\n"+frontend.Table(0, rows), "\n"+frontend.Gutter, "\n")[1:])
}

// RemoveSessions deletes sessions with all that only they kept, and returns those that are gone.
func (w *Workspace) RemoveSessions(ids []string) ([]session.Summary, error) {
	removed, err := w.Sessions.Remove(ids)
	return removed, errors.Join(err, w.cleanUpAfter(removed))
}

// cleanUpAfter removes what deleted sessions kept outside their own folders.
func (w *Workspace) cleanUpAfter(removed []session.Summary) error {
	if len(removed) == 0 {
		return nil
	}
	var folders []string
	for _, summary := range removed {
		folders = append(folders, paths.Resolve(filepath.Join(w.Sessions.Dir, summary.ID)))
	}
	return errors.Join(worktree.Discard(worktree.Folder(w.Dirs), folders), w.freeContents(removed))
}

// freeContents removes the earlier contents of files that only the deleted sessions kept for undo.
func (w *Workspace) freeContents(removed []session.Summary) error {
	remaining, err := w.Sessions.All(func(session.Summary) bool { return true })
	if err == nil {
		err = checkpoint.Sweep(w.Dirs, w.forSweep(removed), w.forSweep(remaining))
	}
	if err != nil {
		return fmt.Errorf("freeing what was kept for undo: %w", err)
	}
	return nil
}

func (w *Workspace) forSweep(summaries []session.Summary) []checkpoint.Session {
	sessions := make([]checkpoint.Session, len(summaries))
	for i, summary := range summaries {
		sessions[i] = checkpoint.Session{Log: w.Sessions.LogPath(summary.ID), Workspace: summary.Workspace}
	}
	return sessions
}

// pruneSessions applies keep_sessions as a run ends, while its session is still
// held. A run that saved nothing deletes nothing.
func (h *Host) pruneSessions(current *Session) {
	if !current.Log().Saved() {
		return
	}
	keep := h.OptionsNow().KeepSessions
	removed, err := h.Sessions.Prune(h.Dirs.Workspace, keep)
	err = errors.Join(err, h.cleanUpAfter(removed))
	if len(removed) > 0 {
		named := h.SessionLines(removed[:min(len(removed), maxNamedDeletions)], false)
		if len(removed) > maxNamedDeletions {
			named += fmt.Sprintf("\nand %d older", len(removed)-maxNamedDeletions)
		}
		count := text.Count(len(removed), "session")
		h.User.Notifyf("keep_sessions = %d deleted %s of this workspace:\n%s", keep, count, named)
	}
	if err != nil {
		h.User.Warnf("keep_sessions: %v", err)
	}
}

func (h *Host) searchSessionsTool() tools.Tool {
	return h.Sessions.SearchTool(h.Dirs.Workspace, func() string { return h.Session().Log().ID() })
}
