package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
)

// maxListedSessions bounds the picker; an older session is resumed by its id.
const maxListedSessions = 200

// followSession completes the id of --resume, and goes to the session's folder.
func (a *App) followSession() error {
	options := &a.options
	var summary session.Summary
	switch {
	case options.Resume != nil && *options.Resume != "":
		var err error
		if summary, err = a.sessions.Find(*options.Resume, a.Dirs.Workspace); err != nil {
			return err
		}
		options.Resume, options.Session = nil, summary.ID
	case options.Session != "":
		if err := session.CheckID(options.Session); err != nil {
			return err
		}
		// A session that does not exist yet begins here.
		summary = a.sessions.Describe(options.Session)
	}
	if summary.Dir == "" || options.DirGiven || summary.Workspace == a.Dirs.Workspace {
		return nil
	}
	dirs, err := findPlace(summary.Dir, options.Getenv)
	if err != nil {
		return fmt.Errorf("session %s: %w; pass -C to resume it elsewhere", summary.ID, err)
	}
	a.Dirs = dirs
	a.notice("Working in %s, where this session began.", dirs.Dir)
	return nil
}

// Start settles the provider and opens the session that the options name.
func (a *App) Start(ctx context.Context) error {
	ref, err := a.prepareToStart(ctx)
	if err != nil {
		return err
	}
	id := a.options.Session
	switch {
	case a.options.Continue:
		id, err = a.lastSession()
	case a.options.Resume != nil:
		id, err = a.pickSession(ctx)
	}
	if err != nil {
		return err
	}
	if id == "" {
		return a.adopt(ctx, "startup", a.newLog(), session.Past{}, ref)
	}
	return a.resume(ctx, id, ref)
}

func (a *App) prepareToStart(ctx context.Context) (providers.ModelRef, error) {
	if err := a.checkMode(a.Config.Mode); err != nil {
		return providers.ModelRef{}, err
	}
	ref, err := a.chooseModel(ctx)
	return ref, Usage(err)
}

func (a *App) newLog() *session.Log {
	if a.options.NoSession {
		return session.Unsaved()
	}
	return a.sessions.New(a.Dirs)
}

func (a *App) lastSession() (string, error) {
	recent, err := a.sessions.Recent(a.Dirs.Workspace, 1)
	if err != nil {
		return "", err
	}
	if len(recent) == 0 {
		a.notice("This workspace has no session to continue, so a new one begins.")
		return "", nil
	}
	return recent[0].ID, nil
}

// pickSession returns an empty id if there is none to pick.
func (a *App) pickSession(ctx context.Context) (string, error) {
	recent, err := a.sessions.Recent(a.Dirs.Workspace, maxListedSessions)
	if err != nil {
		return "", err
	}
	none := "This workspace has no saved sessions."
	if current := a.Agent(); current != nil {
		recent = slices.DeleteFunc(recent, func(summary session.Summary) bool { return summary.ID == current.Log().ID() })
		none = "This workspace has no other saved sessions."
	}
	if len(recent) == 0 {
		a.notice("%s", none)
		return "", nil
	}
	items := make([]string, len(recent))
	for i, summary := range recent {
		items[i] = fmt.Sprintf("%s  %s  %s", summary.Updated.Format("Jan 02 15:04"), clip(summary.Title, 48), summary.ID)
	}
	picked, err := a.ui.Pick(ctx, "Resume a session", items)
	if errors.Is(err, event.ErrNobody) {
		return "", usagef("without a terminal, give the id of the session to resume:\n%s", strings.Join(items, "\n"))
	}
	if err != nil {
		return "", err
	}
	return recent[picked].ID, nil
}

func (a *App) resume(ctx context.Context, id string, ref providers.ModelRef) error {
	defer a.Doing("reading the session")()
	log, past, err := a.sessions.Open(id, a.Dirs)
	if errors.Is(err, session.ErrBusy) {
		if log, past, err = a.sessions.Fork(id, a.Dirs); err == nil {
			a.warn("Session %s is open in another process, so this is a fork of it: %s.", id, log.ID())
		}
	}
	if err != nil {
		return fmt.Errorf("cannot resume session %s: %w", id, err)
	}
	a.warnOfDamage(id, past)
	if err := a.adopt(ctx, "resume", log, past, ref); err != nil {
		return err
	}
	a.ui.Replay(past.Events)
	// With no model named yet, only the provider can be compared.
	author := a.Agent().Conversation().Author
	if author != "" && author != ref.String() && (ref.Model != "" || !strings.HasPrefix(author, ref.Provider+"/")) {
		a.notice("This session last used %s; it goes on with %s.", author, ref)
	}
	return nil
}

func (a *App) warnOfDamage(id string, past session.Past) {
	if len(past.Damaged) > 0 {
		a.warn("Skipped %s in the log of session %s, first at line %d; the rest is loaded.", count(len(past.Damaged), "damaged line"), id, past.Damaged[0])
	}
}

// adopt makes log the current session. The mode and the effort carry over.
func (a *App) adopt(ctx context.Context, reason string, log *session.Log, past session.Past, ref providers.ModelRef) error {
	next, err := agent.Open(a.setup(log, past.Events, ref))
	if err != nil {
		return errors.Join(err, log.Close())
	}
	tasks, err := a.openTasks(log)
	if err != nil {
		return errors.Join(err, next.Close())
	}
	if previous := a.Agent(); previous != nil {
		next.Succeed(previous)
		err = a.endSession(ctx, previous, reason)
	}
	a.tasks.Store(tasks)
	if a.current.Store(next); a.scheduling {
		a.RunSchedules()
	}
	a.recoverWrites(ctx)
	agent.Observe(ctx, next, hook.SessionStart, hook.SessionDetails{ID: log.ID(), Reason: reason})
	return err
}

func (a *App) endSession(ctx context.Context, ended *agent.Agent, reason string) error {
	if tasks := a.tasks.Load(); tasks != nil {
		tasks.Close()
	}
	agent.Observe(ctx, ended, hook.SessionEnd, hook.SessionDetails{ID: ended.Log().ID(), Reason: reason})
	return ended.Close()
}

func (a *App) clearCommand(ctx context.Context, _ string) error {
	old := a.Agent().Log()
	saved := old.Saved()
	if err := a.adopt(ctx, "clear", a.newLog(), session.Past{}, a.Agent().Choice()); err != nil {
		return err
	}
	if saved {
		a.notice("A new session begins. /resume %s brings the old one back.", old.ID())
	} else {
		a.notice("A new session begins.")
	}
	return nil
}

func (a *App) resumeCommand(ctx context.Context, prefix string) error {
	if a.options.NoSession {
		return usagef("--no-session is on, so no saved session is opened")
	}
	id, err := a.sessionToResume(ctx, prefix)
	switch {
	case err != nil || id == "":
		return err
	case id == a.Agent().Log().ID():
		a.notice("That is the current session.")
		return nil
	default:
		return a.resume(ctx, id, a.Agent().Choice())
	}
}

func (a *App) sessionToResume(ctx context.Context, prefix string) (string, error) {
	if prefix == "" {
		return a.pickSession(ctx)
	}
	summary, err := a.sessions.Find(prefix, a.Dirs.Workspace)
	if err == nil && summary.Workspace != "" && summary.Workspace != a.Dirs.Workspace {
		err = fmt.Errorf("that session belongs to %s; leave, and run agent --resume %s", summary.Workspace, summary.ID)
	}
	return summary.ID, Usage(err)
}

func (a *App) forkCommand(ctx context.Context, _ string) error {
	old := a.Agent().Log()
	if !old.Saved() {
		return usagef("there is no saved conversation to fork")
	}
	defer a.Doing("copying the session")()
	log, past, err := a.sessions.Fork(old.ID(), a.Dirs)
	if err != nil {
		return err
	}
	if err := a.adopt(ctx, "resume", log, past, a.Agent().Choice()); err != nil {
		return err
	}
	a.notice("This is now a copy, %s. /resume %s goes back to the original.", log.ID(), old.ID())
	return nil
}
