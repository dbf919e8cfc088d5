package app

import (
	"context"
	"errors"
	"fmt"

	"agentrc/agent"
	"agentrc/agent/compact"
	"agentrc/agent/goal"
	"agentrc/agent/prompt"
)

func (a *App) compactCommand(ctx context.Context, focus string) error {
	current := a.Agent()
	if err := current.AnswerOpenCalls(ctx); err != nil {
		return err
	}
	switch err := compact.IfShorter(current.Context(ctx), current, focus); {
	case errors.Is(err, agent.ErrNothingToCompact):
		a.notice("There is nothing to compact yet.")
	case errors.Is(err, compact.ErrNoGain):
		a.notice("The conversation stays as it is: %v.", err)
	default:
		return err
	}
	return nil
}

func (a *App) goalCommand(ctx context.Context, args string) error {
	text, err := goal.Command(ctx, a.Agent(), args)
	if text != "" && err == nil {
		a.ui.Print(text)
	}
	return err
}

func (a *App) btwCommand(ctx context.Context, question string) error {
	if question == "" {
		return usagef("give a question, as in /btw why did that test fail?")
	}
	current, system := a.Agent(), prompt.Main
	if setup := current.Conversation().Setup; setup != nil {
		system = prompt.System(setup.Instructions, setup.Facts)
	}
	question, err := current.Screen(ctx, question)
	if err != nil {
		return err
	}
	answer, err := current.Aside(ctx, "", system, fmt.Sprintf(
		"<transcript>\n%s</transcript>\nThat is your conversation so far. Answer this side question from it, briefly; you have no tools.\n\n%s", compact.Recent(current, ""), question))
	if answer != "" {
		a.ui.PrintAnswer(answer)
	}
	return err
}
