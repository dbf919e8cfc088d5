package app

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/internal/proc"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/background"
)

// openTasks takes up the background tasks of the session log.
func (a *App) openTasks(log *session.Log) (*background.Manager, error) {
	return background.Open(background.Options{
		Dir: filepath.Join(log.OutputDir(), "background"),
		Env: func() *tools.Env { return a.Agent().Env() },
		Admit: func(
			effects permissions.Effects, confinement permissions.Confinement,
		) (func(context.Context, proc.Job) (proc.Exit, error), error) {
			if a.options.Restricted {
				return nil, errors.New("no program runs under --restricted")
			}
			return a.Agent().Readmit(effects, confinement)
		},
		Done: func(task background.Task) {
			a.notice("Background: %s", task)
			agent.Observe(context.Background(), a.Agent(), hook.TaskDone, task)
			a.signalTasks()
		},
		Changed: a.signalTasks,
	})
}

func (a *App) signalTasks() {
	select {
	case a.tasksChanged <- struct{}{}:
	default:
	}
}

// TasksChanged signals that a background task has begun or ended.
func (a *App) TasksChanged() <-chan struct{} { return a.tasksChanged }

// TaskCounts counts the session's background tasks.
func (a *App) TaskCounts() (running, scheduled int) { return a.tasks.Load().Counts() }

// RunSchedules arms the schedules of this session and of later ones, for a front end that stays open.
func (a *App) RunSchedules() {
	a.scheduling = true
	a.tasks.Load().Start()
	a.signalTasks()
}

// ReportTasks queues word of the tasks that have ended, for the model.
func (a *App) ReportTasks() {
	if ended := a.tasks.Load().Unreported(); len(ended) > 0 {
		a.Agent().Send(agent.Message{Text: background.Report(ended), Automatic: true})
	}
}

func (a *App) backgroundCommand(_ context.Context, args string) error {
	tasks := a.tasks.Load()
	if id, found := strings.CutPrefix(args, "cancel "); found {
		if err := tasks.Cancel(strings.TrimSpace(id)); err != nil {
			return Usage(err)
		}
	} else if args != "" {
		return usagef("use /background, or /background cancel ID")
	}
	a.ListTasks()
	return nil
}

// ListTasks prints the session's background tasks.
func (a *App) ListTasks() {
	var lines []string
	for _, task := range a.tasks.Load().List() {
		lines = append(lines, task.String())
	}
	if len(lines) == 0 {
		lines = append(lines, "This session has no background tasks.")
	}
	a.ui.Print(strings.Join(lines, "\n"))
}
