package host

import (
	"context"
	"errors"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/tools/mcp/elicit"
)

// serverUser is the user as an MCP server may ask them for input.
type serverUser struct {
	user *frontend.User
	open func(address string)
}

func (u serverUser) Decide(ctx context.Context, title, body string, choices []elicit.Choice) (string, error) {
	question := event.Question{Title: title, Body: body}
	for _, choice := range choices {
		question.Choices = append(question.Choices, event.Choice{Key: choice.Key, Label: choice.Label})
	}
	answer, err := u.user.Ask(ctx, question)
	return answer.Key, forServer(err)
}

func (u serverUser) Pick(ctx context.Context, title string, items []string) (int, error) {
	picked, err := u.user.Pick(ctx, title, items)
	return picked, forServer(err)
}

func (u serverUser) Input(ctx context.Context, prompt string) (string, error) {
	line, err := u.user.Input(ctx, prompt)
	return line, forServer(err)
}

func (u serverUser) Warn(text string) { u.user.Warnf("%s", text) }

func (u serverUser) Open(address string) { u.open(address) }

func forServer(err error) error {
	if errors.Is(err, event.ErrNobody) {
		return elicit.ErrNobody
	}
	return err
}
