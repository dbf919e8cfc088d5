package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/paths"
	"agentrc/lua/workflow"
	"agentrc/permissions/trust"
)

// RunWorkflow runs the script at path in a session of its own or, with
// --continue, goes on with its last run.
func RunWorkflow(ctx context.Context, h *host.Host, path string, args []string, stdout io.Writer) error {
	source, err := trust.ReadNamed(path)
	if err != nil {
		return frontend.Usage(err)
	}
	state, err := h.Config().Lua.State(ctx)
	if err != nil {
		return err
	}
	if err := h.ChooseModel(ctx); err != nil {
		return err
	}
	run := event.Workflow{File: paths.Resolve(path), Args: args}
	log, past, err := openRun(h, &run)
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
	if err := h.SwitchTo(ctx, reason, log, past); err != nil {
		return err
	}
	script := workflow.Script{Name: h.Dirs.Show(path), Source: source, Args: run.Args, Stdout: stdout, Past: past.Events}
	err = workflow.Run(ctx, state, h.Agent(), script)
	if errors.As(err, &workflow.SyntaxError{}) {
		return frontend.Usage(err)
	}
	if _, total := h.Agent().Recorder().Meter().Usage(); total.Prompt() > 0 {
		cost := ""
		if total.Cost > 0 {
			cost = fmt.Sprintf(", $%.4f", total.Cost)
		}
		h.User.Notifyf("In all: %d tokens in, %d out%s.", total.Prompt(), total.Output, cost)
	}
	return err
}

// openRun opens the log for run. Going on with no arguments means going on with the old ones.
func openRun(h *host.Host, run *event.Workflow) (*session.Log, session.Past, error) {
	if !h.Options.Continue {
		return h.NewLog(), session.Past{}, nil
	}
	last, found, err := h.Sessions.LastRun(h.Dirs.Dir, *run)
	if err != nil {
		return nil, session.Past{}, err
	}
	if !found {
		h.User.Notifyf("This folder has no such run to continue, so a new one begins.")
		return h.NewLog(), session.Past{}, nil
	}
	run.Args = last.Workflow.Args
	log, past, err := h.Sessions.Open(last.ID, h.Dirs)
	if err != nil {
		return nil, past, fmt.Errorf("cannot continue the run %s: %w", last.ID, err)
	}
	h.WarnOfDamage(last.ID, past)
	return log, past, nil
}
