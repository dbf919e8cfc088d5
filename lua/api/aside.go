package api

import (
	"cmp"
	"context"
	"errors"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/compact"
	"agentrc/agent/event"
	"agentrc/agent/inference"
	"agentrc/agent/prompt"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
)

type purposeKey struct{}

// WithPurpose returns a context in which what agent.aside spends is booked under purpose, not as a side question.
func WithPurpose(ctx context.Context, purpose event.Purpose) context.Context {
	return context.WithValue(ctx, purposeKey{}, purpose)
}

func (a api) aside(c *luaarg.Call) int {
	f, acting := c.Options(2, reference.AsideOptions.Keys()...), agentOf(c)
	system := prompt.Main
	if setup := acting.Recorder().Conversation().Setup; setup != nil {
		system = prompt.System(setup.Instructions, setup.Facts)
	}
	purpose, _ := c.L.Context().Value(purposeKey{}).(event.Purpose)
	question := compact.Question{
		Purpose: cmp.Or(purpose, event.ForQuestion),
		Model:   f.String("model"),
		System:  cmp.Or(f.String("system"), system),
		Text:    messageText(c),
	}
	var answer string
	var failure error
	a.wait(c, func(ctx context.Context) error {
		answer, failure = compact.Ask(ctx, acting, question)
		return nil
	})
	switch {
	case failure == nil:
		return c.Push(lua.LString(answer))
	case errors.Is(failure, inference.ErrCutOff):
		return c.Push(lua.LString(answer), lua.LString(failure.Error()))
	default:
		return c.Push(lua.LNil, lua.LString(failure.Error()))
	}
}
