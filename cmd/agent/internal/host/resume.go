package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/agent/verify"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/sandbox/cachestore"
	"agentrc/internal/text"
)

// maxListedSessions bounds the picker; an older session is resumed by its id.
const maxListedSessions = 200

// Start loads the configuration, settles the model, and opens the session that the options name.
func (h *Host) Start(ctx context.Context) error {
	if err := h.Load(ctx); err != nil {
		return err
	}
	err := h.ChooseModel(ctx)
	id := h.Options.Session
	switch {
	case err != nil:
	case h.Options.Continue:
		id, err = h.lastSession()
	case h.Options.Resume != nil:
		id, err = h.PickSession(ctx)
	}
	if err != nil {
		return err
	}
	if id == "" {
		return h.SwitchTo(ctx, "startup", h.NewLog(), session.Past{})
	}
	return h.Resume(ctx, id)
}

// NewLog begins a session's log.
func (w *Workspace) NewLog() *session.Log {
	if w.Options.NoSession {
		cachestore.RemoveAbandoned()
		return session.UnsavedRun()
	}
	return w.Sessions.New(w.Dirs)
}

func (w *Workspace) lastSession() (string, error) {
	recent, err := w.Sessions.Recent(w.Dirs.Workspace, 1)
	if err != nil {
		return "", err
	}
	if len(recent) == 0 {
		w.User.Notifyf("This workspace has no session to continue, so a new one begins.")
		w.suggestOrphan()
		return "", nil
	}
	return recent[0].ID, nil
}

// PickSession returns an empty id if there is none to pick.
func (h *Host) PickSession(ctx context.Context) (string, error) {
	recent, err := h.Sessions.Recent(h.Dirs.Workspace, maxListedSessions)
	if err != nil {
		return "", err
	}
	none := "This workspace has no saved sessions."
	if current := h.Session(); current != nil {
		recent = slices.DeleteFunc(recent, func(summary session.Summary) bool { return summary.ID == current.Log().ID() })
		none = "This workspace has no other saved sessions."
	}
	if len(recent) == 0 {
		h.User.Notifyf("%s", none)
		return "", nil
	}
	items := make([]string, len(recent))
	for i, summary := range recent {
		when := summary.Updated.Format("Jan 02 15:04")
		items[i] = fmt.Sprintf("%s  %s  %s", when, frontend.Clip(summary.Label(), 48), summary.ID)
	}
	picked, err := h.User.Pick(ctx, "Resume a session", items)
	if errors.Is(err, event.ErrNobody) {
		return "", frontend.Usagef("without a terminal, give the id of the session to resume:\n%s", strings.Join(items, "\n"))
	}
	if err != nil {
		return "", err
	}
	return recent[picked].ID, nil
}

// Resume switches to a saved session.
func (h *Host) Resume(ctx context.Context, id string) error {
	defer h.User.Progress("reading the session")()
	log, past, err := h.openSaved(id)
	busy := errors.Is(err, session.ErrBusy)
	if busy {
		log, past, err = h.Sessions.Fork(id, h.Dirs)
		if err == nil {
			h.User.Warnf("Session %s is open in another process, so this is a fork of it: %s.", id, log.ID())
		}
	}
	if err != nil {
		return fmt.Errorf("cannot resume session %s: %w", id, err)
	}
	h.WarnOfDamage(id, past)
	if err := h.SwitchTo(ctx, "resume", log, past); err != nil {
		return err
	}
	h.User.Replay(past.Events)
	if !busy { // or the other process may be in the middle of it
		verify.RecoverTrial(ctx, h.Agent())
	}
	// With no model named yet, only the provider can be compared.
	ref := h.live.Model()
	author := h.Agent().Recorder().Conversation().Author
	if author != "" && author != ref.String() && (ref.Model != "" || !strings.HasPrefix(author, ref.Provider+"/")) {
		h.User.Notifyf("This session last used %s; it goes on with %s.", author, ref)
	}
	return nil
}

// WarnOfDamage tells the user of the lines of a log that could not be read.
func (w *Workspace) WarnOfDamage(id string, past session.Past) {
	if len(past.Damaged) > 0 {
		count, first := text.Count(len(past.Damaged), "damaged line"), past.Damaged[0]
		w.User.Warnf("Skipped %s in the log of session %s, first at line %d; the rest is loaded.", count, id, first)
	}
}
