package host

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/agent/undo"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/proc"
	"agentrc/permissions"
	"agentrc/tools/background"
)

// Session is one conversation, with its background tasks. /clear and /resume end it, and a reload does not.
type Session struct {
	Agent *agent.Agent
	// Tasks is nil in a dry run.
	Tasks *background.Manager

	// awaitsUser is set from a resume or an undo until the next turn. No task starts a turn in that time.
	awaitsUser atomic.Bool
}

// AwaitUser keeps tasks from starting a turn until there has been another.
func (s *Session) AwaitUser() { s.awaitsUser.Store(true) }

// Log returns the session's log.
func (s *Session) Log() *session.Log { return s.Agent.Recorder().Log() }

// Title is the session's name or, if it has none, its first message. It is one line, and empty in a new session.
func (s *Session) Title() string {
	title := s.Log().Name()
	if turns := s.Agent.Recorder().Conversation().Turns; title == "" && len(turns) > 0 {
		title = turns[0].Prompt
	}
	return frontend.Clip(title, labelWidth)
}

func (s *Session) observe(ctx context.Context, at hook.Event, reason string) {
	hook.Observe(ctx, s.Agent.Hooks(), at, hook.SessionDetails{ID: s.Log().ID(), Reason: reason})
}

func (s *Session) close(ctx context.Context, reason string) error {
	tasks := s.Tasks.List()
	s.Tasks.Close()
	for _, task := range tasks {
		if task.State == background.Running {
			s.Agent.Recorder().Notifyf("Stopped, as it was still running: %s", frontend.Clip(task.Command, labelWidth))
		}
	}
	s.observe(ctx, hook.SessionEnd, reason)
	return s.Agent.Close()
}

// reportTasks queues word of the tasks that have ended, for the model.
func (s *Session) reportTasks() {
	if s.Tasks == nil {
		return
	}
	if ended := s.Tasks.Unreported(); len(ended) > 0 {
		s.Agent.Inbox().Send(agent.Message{Text: background.Report(ended), Automatic: true})
	}
}

// ChooseModel settles the mode and the model, by guided set-up if need be. It comes before the first session.
func (h *Host) ChooseModel(ctx context.Context) error {
	cfg := h.Config()
	if err := cfg.CheckMode(cfg.Mode); err != nil {
		return err
	}
	return h.chooseModel(ctx)
}

func (h *Host) chooseModel(ctx context.Context) error {
	cfg := h.Config()
	model, err := cfg.Models.Choose(ctx)
	if err != nil {
		return frontend.Usage(err)
	}
	h.live = config.NewLive(cfg.Config, model)
	return nil
}

// SwitchTo makes a log the present session, and ends the one before. Hooks are told reason.
func (h *Host) SwitchTo(ctx context.Context, reason string, log *session.Log, past session.Past) error {
	next, err := h.openSession(log, past)
	if err != nil {
		return err
	}
	if previous := h.Session(); previous != nil {
		next.Agent.Recorder().Meter().SetSpent(previous.Agent.Recorder().Meter().Spent())
		err = previous.close(ctx, reason)
		h.User.Prompt().ClearStatuses()
	}
	h.session.Store(next)
	h.updateHostPolicy()
	if h.scheduling.Load() {
		next.Tasks.Start()
		h.signal()
	}
	undo.RecoverWrites(ctx, next.Agent)
	next.observe(ctx, hook.SessionStart, reason)
	return err
}

func (h *Host) openSession(log *session.Log, past session.Past) (*Session, error) {
	checkpoints, release := h.checkpointsFor(log)
	checkpoints.UseSession(log.Dir())
	a, err := agent.Open(agent.Params{
		Dirs:        h.Dirs,
		Checkpoints: checkpoints,
		Prompter:    h.User.Prompter,
		Logger:      h.Options.Logger,
		Live:        h.live,
		Editor:      h.Options.Editor,
		Log:         log,
		Past:        past.Events,
		Wake:        h.signal,
		GitAhead:    h.gitAhead,
		Config:      &h.Config().Loaded,
	})
	if err != nil {
		release()
		return nil, errors.Join(err, log.Close())
	}
	a.OnClose(func() error {
		release()
		return nil
	})
	tasks, err := h.openTasks(a)
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	opened := &Session{Agent: a, Tasks: tasks}
	opened.awaitsUser.Store(len(past.Events) > 0)
	return opened, nil
}

// openTasks takes up the background tasks of an agent's session.
func (h *Host) openTasks(a *agent.Agent) (*background.Manager, error) {
	type runner = func(context.Context, proc.Job) (proc.Exit, error)
	return background.Open(background.Options{
		Dir: filepath.Join(a.Recorder().Log().OutputDir(), "background"),
		Env: a.Env,
		Reauthorize: func(effects permissions.Effects, confinement permissions.Confinement) (runner, error) {
			if h.Options.Restricted {
				return nil, errors.New("no program runs under --restricted")
			}
			return a.Gate().Policy.Reauthorize(effects, confinement)
		},
		Done: func(task background.Task) {
			h.User.Notifyf("Background: %s", task)
			hook.Observe(context.Background(), a.Hooks(), hook.TaskDone, task)
			h.signal()
		},
		Changed: h.signal,
	})
}

func (h *Host) tasks() *background.Manager { return h.Session().Tasks }
