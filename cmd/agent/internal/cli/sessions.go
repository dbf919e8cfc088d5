package cli

import (
	"fmt"
	"slices"

	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/text"
)

// Sessions is the subcommand of that name. It needs no configuration.
func Sessions(h *host.Host, args []string) error {
	switch {
	case len(args) == 0 || slices.Equal(args, []string{"list"}):
		return listSessions(h, false)
	case slices.Equal(args, []string{"list", "all"}):
		return listSessions(h, true)
	case args[0] == "show" && len(args) == 2:
		return showSession(h, args[1])
	case args[0] == "rm" && len(args) > 1:
		return removeSessions(h, args[1:])
	default:
		return frontend.Usagef("use agent sessions [list [all]], agent sessions show ID or agent sessions rm ID...")
	}
}

func listSessions(h *host.Host, everywhere bool) error {
	belongs := session.BelongsTo(h.Dirs.Workspace)
	found, err := h.Sessions.All(func(summary session.Summary) bool { return everywhere || belongs(summary) })
	switch {
	case err != nil:
		return err
	case len(found) > 0:
		h.User.Print(h.SessionLines(found, everywhere))
	case everywhere:
		h.User.Notifyf("There are no saved sessions in %s.", h.Sessions.Dir)
	default:
		h.User.Notifyf("This workspace has no saved sessions; agent sessions list all shows those of others.")
	}
	return nil
}

func showSession(h *host.Host, prefix string) error {
	summary, err := h.Sessions.Find(prefix, h.Dirs.Workspace)
	if err != nil {
		return frontend.Usage(err)
	}
	done := h.User.Progress("reading the session")
	past, err := h.Sessions.Read(summary.ID)
	done()
	if err != nil {
		return err
	}
	h.WarnOfDamage(summary.ID, past)
	lastUsed := summary.Updated.Format(host.ListedTime)
	head := fmt.Sprintf("Session %s in %s, last used %s", summary.ID, summary.Workspace, lastUsed)
	if forks := summary.ForkOf; len(forks) > 0 {
		head += "\nA fork of " + forks[len(forks)-1]
	}
	if summary.Workflow != nil || summary.Name != "" {
		head += "\n" + summary.Label()
	}
	// Made safe even for a pipe, which mostly ends in a pager.
	h.User.Print(render.Safe(head))
	for paragraph := range past.Readable() {
		h.User.Print("\n" + render.Safe(paragraph))
	}
	return nil
}

// removeSessions deletes nothing unless each prefix names one session among those of all workspaces.
func removeSessions(h *host.Host, prefixes []string) error {
	var ids []string
	for _, prefix := range prefixes {
		summary, err := h.Sessions.Find(prefix, "")
		if err != nil {
			return frontend.Usagef("%w. Nothing was deleted", err)
		}
		ids = append(ids, summary.ID)
	}
	removed, err := h.RemoveSessions(ids)
	if len(removed) > 0 {
		h.User.Print("Deleted " + text.Count(len(removed), "session") + ":\n" + h.SessionLines(removed, true))
	}
	return err
}
