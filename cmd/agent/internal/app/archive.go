package app

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/render"
	"agentrc/tools"
)

const (
	listedTime = "2006-01-02 15:04"
	labelWidth = 72
	// maxNamedDeletions bounds the notice of keep_sessions.
	maxNamedDeletions = 10
)

// Sessions is the subcommand of that name. It needs no configuration.
func (a *App) Sessions(args []string) error {
	switch {
	case len(args) == 0 || slices.Equal(args, []string{"list"}):
		return a.listSessions(false)
	case slices.Equal(args, []string{"list", "all"}):
		return a.listSessions(true)
	case args[0] == "show" && len(args) == 2:
		return a.showSession(args[1])
	case args[0] == "rm" && len(args) > 1:
		return a.removeSessions(args[1:])
	default:
		return usagef("use agent sessions [list [all]], agent sessions show ID or agent sessions rm ID...")
	}
}

func (a *App) listSessions(everywhere bool) error {
	found, err := a.sessions.All(func(summary session.Summary) bool { return everywhere || summary.Workspace == a.Dirs.Workspace })
	switch {
	case err != nil:
		return err
	case len(found) > 0:
		a.ui.Print(a.sessionLines(found, everywhere))
	case everywhere:
		a.notice("There are no saved sessions in %s.", a.sessions.Dir)
	default:
		a.notice("This workspace has no saved sessions; agent sessions list all shows those of others.")
	}
	return nil
}

// sessionLines gives each session a line that starts with its id.
func (a *App) sessionLines(sessions []session.Summary, withWorkspace bool) string {
	rows := make([][]string, len(sessions))
	for i, summary := range sessions {
		if run := summary.Workflow; run != nil {
			summary.Workflow = &event.Workflow{File: a.Dirs.Show(run.File), Args: run.Args}
		}
		rows[i] = []string{summary.ID, summary.Updated.Format(listedTime), clip(summary.Label(), labelWidth)}
		if withWorkspace {
			rows[i] = slices.Insert(rows[i], 2, strings.ReplaceAll(summary.Workspace, "\n", "^J"))
		}
	}
	return render.Safe(strings.ReplaceAll("\n"+table(0, rows), "\n"+gutter, "\n")[1:])
}

func (a *App) showSession(prefix string) error {
	summary, err := a.sessions.Find(prefix, a.Dirs.Workspace)
	if err != nil {
		return Usage(err)
	}
	done := a.Doing("reading the session")
	past, err := a.sessions.Read(summary.ID)
	if done(); err != nil {
		return err
	}
	a.warnOfDamage(summary.ID, past)
	head := fmt.Sprintf("Session %s in %s, last used %s", summary.ID, summary.Workspace, summary.Updated.Format(listedTime))
	if forks := summary.ForkOf; len(forks) > 0 {
		head += "\nA fork of " + forks[len(forks)-1]
	}
	if summary.Workflow != nil {
		head += "\n" + summary.Label()
	}
	// Made safe even for a pipe, which mostly ends in a pager.
	a.ui.Print(render.Safe(head))
	for paragraph := range past.Readable() {
		a.ui.Print("\n" + render.Safe(paragraph))
	}
	return nil
}

// removeSessions deletes nothing unless each prefix names one session among those of all workspaces.
func (a *App) removeSessions(prefixes []string) error {
	var ids []string
	for _, prefix := range prefixes {
		summary, err := a.sessions.Find(prefix, "")
		if err != nil {
			return usagef("%w. Nothing was deleted", err)
		}
		ids = append(ids, summary.ID)
	}
	removed, err := a.sessions.Remove(ids)
	if len(removed) > 0 {
		a.ui.Print("Deleted " + count(len(removed), "session") + ":\n" + a.sessionLines(removed, true))
	}
	return err
}

// pruneSessions applies keep_sessions as a run ends, while its session is still
// held. A run that saved nothing deletes nothing.
func (a *App) pruneSessions(current *session.Log) {
	if !current.Saved() {
		return
	}
	keep := a.optionsNow().KeepSessions
	removed, err := a.sessions.Prune(a.Dirs.Workspace, keep)
	if len(removed) > 0 {
		named := a.sessionLines(removed[:min(len(removed), maxNamedDeletions)], false)
		if len(removed) > maxNamedDeletions {
			named += fmt.Sprintf("\nand %d older", len(removed)-maxNamedDeletions)
		}
		a.notice("keep_sessions = %d deleted %s of this workspace:\n%s", keep, count(len(removed), "session"), named)
	}
	if err != nil {
		a.warn("keep_sessions: %v", err)
	}
}

func (a *App) searchSessionsTool() tools.Tool {
	return a.sessions.SearchTool(a.Dirs.Workspace, func() string { return a.Agent().Log().ID() })
}
