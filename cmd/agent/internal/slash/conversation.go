package slash

import (
	"context"
	"errors"

	"agentrc/agent"
	"agentrc/agent/compact"
	"agentrc/agent/goal"
	"agentrc/agent/hook"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

func compactCommand(ctx context.Context, h *host.Host, focus string) error {
	current := h.Agent()
	if err := current.Gate().AnswerOpenCalls(ctx); err != nil {
		return err
	}
	err := compact.IfShorter(ctx, current, focus)
	switch {
	case errors.Is(err, compact.ErrNothing):
		h.User.Notifyf("There is nothing to compact yet.")
	case errors.Is(err, compact.ErrNoGain):
		h.User.Notifyf("The conversation stays as it is: %v.", err)
	default:
		return err
	}
	return nil
}

func goalCommand(ctx context.Context, h *host.Host, args string) error {
	send := func(message string) { h.Agent().Inbox().Send(agent.Message{Text: message, Screened: true}) }
	text, err := goal.Command(ctx, h.Agent(), args, send)
	if text != "" && err == nil {
		h.User.Print(text)
	}
	return err
}

func btwCommand(ctx context.Context, h *host.Host, question string) error {
	if question == "" {
		return frontend.Usagef("give a question, as in /btw why did that test fail?")
	}
	question, err := h.Agent().Hooks().RunPromptHooks(ctx, question, hook.ByUser)
	if err != nil {
		return err
	}
	answer, err := h.AskOnTheSide(ctx, question)
	if answer != "" {
		h.User.PrintAnswer(h.Secrets().Mask(answer))
	} else if err == nil {
		return errors.New("the model's answer was empty")
	}
	return err
}
