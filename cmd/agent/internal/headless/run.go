package headless

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/subagent"
	"agentrc/cmd/agent/internal/cli"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/permissions"
)

// UnfinishedError is a run that stopped before its work was done.
type UnfinishedError struct {
	Stop event.Stop
	error
}

// Run carries out one input. The prompt may be a slash command; piped is only ever text.
func (u *UI) Run(ctx context.Context, h *host.Host, prompt, piped string) error {
	if u.schema != nil && h.Agent().Live().Mode() == permissions.ModePlan {
		return frontend.Usagef("--schema does not go with plan mode, whose answer is a plan; use --read")
	}
	if strings.TrimSpace(prompt+piped) == "" {
		return frontend.Usagef("there is no prompt: give one with -p, or on stdin")
	}
	err := u.conclude(u.submit(ctx, h, host.Input{Text: prompt, Extra: agent.Message{Text: piped}}))
	if u.schema != nil {
		return u.settleValue(err)
	}
	return err
}

// RunWorkflow runs a script, whose own output goes to stdout, and then answers what it has sent.
func (u *UI) RunWorkflow(ctx context.Context, h *host.Host, path string, args []string) error {
	err := cli.RunWorkflow(ctx, h, path, args, u)
	if h.Agent() == nil {
		return err
	}
	// A script may end well although the cost limit stopped some of its branches.
	if limit := h.Agent().Recorder().Meter().Refusal(); limit != nil && ctx.Err() == nil {
		err = UnfinishedError{event.Limited, limit}
	}
	if err == nil {
		err = u.submit(ctx, h, host.Input{})
	}
	return u.conclude(err)
}

// submit prints each turn's answer, and says how the last one ended.
func (u *UI) submit(ctx context.Context, h *host.Host, input host.Input) error {
	input.Schema = u.schema
	input.OnTurn = func(outcome agent.Outcome, value json.RawMessage) {
		if outcome.Stop != event.Interrupted && outcome.Stop != event.Failed {
			u.takeAnswer(outcome.Answer, value)
		}
	}
	result, err := h.Submit(ctx, input)
	if result.ExtraUnused {
		fmt.Fprintln(u.Stderr, "agent: stdin was not used, since that command sends no message")
	}
	switch {
	case errors.Is(err, host.ErrExit):
		return nil
	case err != nil:
		return err
	case result.Stop == event.Interrupted, result.Turns == 0 && ctx.Err() != nil:
		return context.Canceled
	case result.Stop == event.Failed:
		return result.Err
	case result.Stop != event.Done:
		return UnfinishedError{result.Stop, result.Err}
	default:
		return nil
	}
}

// conclude lists the calls that were refused. If the work needed an edit among them, the run is unfinished.
func (u *UI) conclude(err error) error {
	editRefused := u.listUnasked()
	if editRefused && err == nil {
		return UnfinishedError{Unapproved, subagent.ErrUnaskedEdit}
	}
	return err
}

// takeAnswer prints a turn's answer, or keeps it for the result. In jsonl the reply event has already carried it.
func (u *UI) takeAnswer(answer string, value json.RawMessage) {
	switch {
	case answer == "":
	case u.holdsStdout():
		u.mu.Lock()
		defer u.mu.Unlock()
		u.held.WriteString(strings.TrimSuffix(answer, "\n") + "\n")
		u.value = value
	default:
		u.Print(answer)
	}
}

func (u *UI) listUnasked() (unfinished bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.unasked) > 0 {
		fmt.Fprintln(u.Stderr, "Refused, since nobody could be asked:")
	}
	for _, call := range u.unasked {
		subject := render.Line(call.Subject, progressWidth)
		fmt.Fprintf(u.Stderr, "  %s %s\n    %s\n", render.Safe(call.Name), subject, render.Safe(call.Result.Text))
	}
	return u.unaskedEdits.Unfinished()
}
