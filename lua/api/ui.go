package api

import (
	"context"
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/event"
	"agentrc/lua/internal/luaarg"
)

// converse asks the user, and reports whether anyone answered.
func (a api) converse(c *luaarg.Call, ask func(context.Context, event.UI) error) (answered bool) {
	acting := agentOf(c)
	a.wait(c, func(ctx context.Context) error {
		err := ask(ctx, acting.Recorder().UI)
		answered = err == nil
		if errors.Is(err, event.ErrNobody) {
			return nil
		}
		return err
	})
	return answered
}

func (a api) uiConfirm(c *luaarg.Call) int {
	question := event.Question{
		Title:   c.Text("the question", c.L.Get(1)),
		Choices: []event.Choice{{Key: "y", Label: "Yes"}, {Key: "n", Label: "No"}},
	}
	var answer event.Answer
	a.converse(c, func(ctx context.Context, ui event.UI) (err error) {
		answer, err = ui.Ask(ctx, question)
		return err
	})
	return c.Push(lua.LBool(answer.Key == "y"))
}

func (a api) uiSelect(c *luaarg.Call) int {
	title := c.Text("the question", c.L.Get(1))
	choices, _ := c.Split(c.Table("the choices", c.L.Get(2)))
	var items []string
	for _, choice := range choices {
		items = append(items, c.Scalar("each choice", choice))
	}
	if len(items) == 0 {
		c.Fail("there are no choices")
	}
	var picked int
	answered := a.converse(c, func(ctx context.Context, ui event.UI) (err error) {
		picked, err = ui.Pick(ctx, title, items)
		return err
	})
	if !answered {
		return c.Push(lua.LNil)
	}
	return c.Push(choices[picked], lua.LNumber(picked+1))
}

func (a api) uiInput(c *luaarg.Call) int {
	prompt := strings.TrimSpace(c.Text("the question", c.L.Get(1))) + " "
	var line string
	answered := a.converse(c, func(ctx context.Context, ui event.UI) (err error) {
		line, err = ui.Input(ctx, prompt)
		return err
	})
	if !answered {
		return c.Push(lua.LNil)
	}
	return c.Push(lua.LString(line))
}

func uiNotify(c *luaarg.Call) int {
	agentOf(c).Recorder().Notify(c.Scalar("the text", c.L.Get(1)))
	return 0
}
