package check

import (
	"context"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/internal/keyname"
	"agentrc/internal/text"
)

// testWidth is the width that renderers are told.
const testWidth = 80

// fakePrompt implements api.Prompt. The Lua lock guards it.
type fakePrompt struct {
	draft    string
	statuses map[string]string
}

func (p *fakePrompt) Draft() (string, error) { return p.draft, nil }

func (p *fakePrompt) ReplaceDraft(text string) error {
	p.draft = text
	return nil
}

func (p *fakePrompt) SetStatus(name, text string) error {
	p.statuses[name] = text
	return nil
}

func (t *testRun) press(c call) int {
	t.mustBeRunning(c)
	name, err := keyname.Parse(c.text("the key's name", c.Get(1)))
	c.check(err)
	key := t.agent.Config().Terminal.Key(name)
	if key == nil {
		c.fail("%s is not bound", name)
	}
	t.act(c, "", func(ctx context.Context) { err = key.Run(ctx) })
	c.check(err)
	return 0
}

func (t *testRun) complete(c call) int {
	t.mustBeRunning(c)
	typed := c.text("the text", c.Get(1))
	completer, word := t.agent.Config().Terminal.CompleterFor(typed)
	if completer == nil {
		c.fail("nothing completes the end of %q", typed)
	}
	var found config.Offers
	var err error
	t.act(c, "", func(ctx context.Context) {
		found, err = completer.Run(ctx, strings.TrimPrefix(word, completer.Trigger))
	})
	c.check(err)
	if found.Note != "" {
		c.Push(lua.LNil)
		c.Push(lua.LString(found.Note))
		return 2
	}
	return c.pushJSON(text.JSON(append([]config.Offer{}, found.Items...)))
}

func (t *testRun) status(c call) int {
	t.mustBeRunning(c)
	name := c.text("the name", c.Get(1))
	t.act(c, "", func(context.Context) {}) // a session_start hook may set it
	shown := lua.LNil
	if text := t.prompt.statuses[name]; text != "" {
		shown = lua.LString(text)
	}
	c.Push(shown)
	return 1
}

// render lets the show_call hooks draw the calls of a turn that has ended.
func (t *testRun) render(ctx context.Context, calls []callRecord) (err error) {
	for i, record := range calls {
		for _, renderer := range t.agent.Config().Terminal.RenderersOf(record.end) {
			shown := config.ShownCall{CallEnd: record.end.Data.(event.CallEnd), Args: string(record.Args), Width: testWidth}
			if calls[i].Shown, err = renderer.Run(ctx, shown); err != nil {
				return fmt.Errorf("%s: %w", renderer, err)
			}
			if calls[i].Shown != nil {
				break
			}
		}
	}
	return nil
}
