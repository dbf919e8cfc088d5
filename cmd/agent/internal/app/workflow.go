package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/lua/workflow"
	"agentrc/permissions/trust"
)

// RunWorkflow runs the script at path in a session of its own or, with
// --continue, goes on with its last run.
func (a *App) RunWorkflow(ctx context.Context, path string, args []string, stdout io.Writer) error {
	source, err := trust.ReadNamed(path)
	if err != nil {
		return Usage(err)
	}
	state, err := a.lua.State(ctx)
	if err != nil {
		return err
	}
	ref, err := a.prepareToStart(ctx)
	if err != nil {
		return err
	}
	run := event.Workflow{File: paths.Resolve(path), Args: args}
	log, past, err := a.openRun(&run)
	if err != nil {
		return err
	}
	reason := "resume"
	if len(past.Events) == 0 {
		reason = "startup"
		if _, err := log.Append("", run); err != nil {
			return errors.Join(err, log.Close())
		}
	}
	if err := a.adopt(ctx, reason, log, past, ref); err != nil {
		return err
	}
	err = workflow.Run(ctx, state, a.Agent(), workflow.Script{Name: a.Dirs.Show(path), Source: source, Args: run.Args, Stdout: stdout, Past: past.Events})
	if errors.As(err, &workflow.SyntaxError{}) {
		return Usage(err)
	}
	if _, total := a.Agent().Usage(); total.Prompt() > 0 {
		cost := ""
		if total.Cost > 0 {
			cost = fmt.Sprintf(", $%.4f", total.Cost)
		}
		a.notice("In all: %d tokens in, %d out%s.", total.Prompt(), total.Output, cost)
	}
	return err
}

// openRun opens the log for run. Going on with no arguments means going on with the old ones.
func (a *App) openRun(run *event.Workflow) (*session.Log, session.Past, error) {
	if !a.options.Continue {
		return a.newLog(), session.Past{}, nil
	}
	last, found, err := a.sessions.LastRun(a.Dirs.Dir, *run)
	if err != nil {
		return nil, session.Past{}, err
	}
	if !found {
		a.notice("This folder has no such run to continue, so a new one begins.")
		return a.newLog(), session.Past{}, nil
	}
	run.Args = last.Workflow.Args
	log, past, err := a.sessions.Open(last.ID, a.Dirs)
	if err != nil {
		return nil, past, fmt.Errorf("cannot continue the run %s: %w", last.ID, err)
	}
	a.warnOfDamage(last.ID, past)
	return log, past, nil
}
