package slash

import (
	"context"
	"fmt"

	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

func clearCommand(ctx context.Context, h *host.Host, _ string) error {
	old := h.Session().Log()
	saved := old.Saved()
	if err := h.SwitchTo(ctx, "clear", h.NewLog(), session.Past{}); err != nil {
		return err
	}
	if saved {
		h.User.Notifyf("A new session begins. /resume %s brings the old one back.", old.ID())
	} else {
		h.User.Notifyf("A new session begins.")
	}
	return nil
}

func resumeCommand(ctx context.Context, h *host.Host, prefix string) error {
	if h.Options.NoSession {
		return frontend.Usagef("--no-session is on, so no saved session is opened")
	}
	id, err := sessionToResume(ctx, h, prefix)
	switch {
	case err != nil || id == "":
		return err
	case id == h.Session().Log().ID():
		h.User.Notifyf("That is the current session.")
		return nil
	default:
		return h.Resume(ctx, id)
	}
}

func sessionToResume(ctx context.Context, h *host.Host, prefix string) (string, error) {
	if prefix == "" {
		return h.PickSession(ctx)
	}
	summary, err := h.Sessions.Find(prefix, h.Dirs.Workspace)
	if err == nil && summary.Workspace != "" && !session.BelongsTo(h.Dirs.Workspace)(summary) {
		err = fmt.Errorf("that session belongs to %s; leave, and run agent --resume %s", summary.Workspace, summary.ID)
	}
	return summary.ID, frontend.Usage(err)
}

func forkCommand(ctx context.Context, h *host.Host, _ string) error {
	old := h.Session().Log()
	if !old.Saved() {
		return frontend.Usagef("there is no saved conversation to fork")
	}
	defer h.User.Progress("copying the session")()
	log, past, err := h.Sessions.Fork(old.ID(), h.Dirs)
	if err != nil {
		return err
	}
	if err := h.SwitchTo(ctx, "resume", log, past); err != nil {
		return err
	}
	h.User.Notifyf("This is now a copy, %s. /resume %s goes back to the original.", log.ID(), old.ID())
	return nil
}

func renameCommand(_ context.Context, h *host.Host, name string) error {
	log := h.Session().Log()
	if name != "" {
		if err := log.Rename(h.Secrets().Mask(name)); err != nil {
			return err
		}
	}
	if log.Name() == "" {
		return frontend.Usagef("give a name, as in /rename cart totals")
	}
	h.User.Notifyf("This session is called “%s”.", log.Name())
	return nil
}
