package headless

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/app"
	"agentrc/cmd/agent/internal/render"
	"agentrc/permissions"
)

// UnfinishedError is a run that stopped before its work was done.
type UnfinishedError struct {
	Stop event.Stop
	error
}

// Run takes one turn. The prompt may be a slash command; piped is only ever text.
func (u *UI) Run(ctx context.Context, a *app.App, prompt, piped string) error {
	if u.schema == nil {
		return u.run(ctx, a, prompt, piped)
	}
	if a.Agent().Mode() == permissions.ModePlan {
		return app.Usage(errors.New("--schema does not go with plan mode, whose answer is a plan; use --read"))
	}
	return u.settleValue(u.run(ctx, a, prompt, piped))
}

func (u *UI) run(ctx context.Context, a *app.App, prompt, piped string) error {
	if strings.TrimSpace(prompt+piped) == "" {
		return app.Usage(errors.New("there is no prompt: give one with -p, or on stdin"))
	}
	line, err := a.Parse(prompt, false)
	if err != nil {
		return err
	}
	message, err := a.Do(ctx, line)
	if errors.Is(err, app.ErrExit) {
		return nil
	}
	switch {
	case message != nil:
		if message.Text != "" && piped != "" {
			message.Text += "\n\n"
		}
		message.Text += piped
		a.ReportTasks()
		a.Agent().Send(*message)
	case piped != "" && a.Agent().HasMail():
		a.Agent().Send(agent.Message{Text: piped})
	case piped != "" && err == nil:
		fmt.Fprintln(u.Stderr, "agent: stdin was not used, since that command sends no message")
	}
	return u.conclude(ctx, a.Agent(), err)
}

// RunWorkflow runs a script, whose own output goes to stdout.
func (u *UI) RunWorkflow(ctx context.Context, a *app.App, path string, args []string) error {
	err := a.RunWorkflow(ctx, path, args, u)
	if a.Agent() == nil {
		return err
	}
	// A script may have passed over the branches that the limit stopped.
	if limit := a.Agent().BudgetRefusal(); limit != nil && ctx.Err() == nil {
		err = UnfinishedError{event.Limited, limit}
	}
	return u.conclude(ctx, a.Agent(), err)
}

// conclude answers the queued messages unless something has failed, and says how the run went.
func (u *UI) conclude(ctx context.Context, main *agent.Agent, err error) error {
	for err == nil && main.HasMail() {
		err = u.answer(ctx, main)
	}
	if editRefused := u.listUnasked(); editRefused && err == nil {
		return UnfinishedError{Unapproved, agent.ErrUnaskedEdit}
	}
	return err
}

func (u *UI) answer(ctx context.Context, main *agent.Agent) error {
	outcome, value := u.schema.Run(ctx, main)
	switch outcome.Stop {
	case event.Interrupted:
		return context.Canceled
	case event.Failed:
		return outcome.Err
	}
	u.takeAnswer(outcome.Answer, value)
	if outcome.Stop != event.Done {
		return UnfinishedError{outcome.Stop, outcome.Err}
	}
	return nil
}

// takeAnswer gives jsonl no event, since the reply was one.
func (u *UI) takeAnswer(answer string, value json.RawMessage) {
	switch {
	case answer == "":
	case u.holds():
		u.mu.Lock()
		defer u.mu.Unlock()
		u.held.WriteString(strings.TrimSuffix(answer, "\n") + "\n")
		u.value = value
	default:
		u.Print(answer)
	}
}

func (u *UI) listUnasked() (editAmongThem bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.unasked) > 0 {
		fmt.Fprintln(u.Stderr, "Refused, since nobody could be asked:")
	}
	for _, call := range u.unasked {
		fmt.Fprintf(u.Stderr, "  %s %s\n    %s\n", render.Safe(call.Name), render.Line(call.Subject, progressWidth), render.Safe(call.Result.Text))
		editAmongThem = editAmongThem || call.IsUnaskedEdit()
	}
	return editAmongThem
}
