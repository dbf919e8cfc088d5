package dsl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/internal/keyname"
	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
)

const (
	showCall = "show_call"
	// drawTimeout is for a status line or a renderer.
	drawTimeout = 2 * time.Second
	maxOffers   = 1000
)

// bind reads the rest of key(name, fn, options) or the like, and defines it unless the name is another's.
func (b *Builder) bind(c *luaarg.Call, name string, define func(function *lua.LFunction, description string)) {
	c.Label = fmt.Sprintf("%s %q", c.Label, name)
	function, f := c.Function("the second argument", c.L.Get(2)), c.Options(3, reference.BindOptions.Keys()...)
	description := f.String("description")
	b.claim(c)
	b.owned(func(*luaarg.Call, string, *lua.LTable) { define(function, description) })(c, name, nil)
}

func (b *Builder) key(c *luaarg.Call) int {
	name, err := keyname.Parse(c.Text("the key's name", c.L.Get(1)))
	c.Check(err)
	b.bind(c, name, func(function *lua.LFunction, description string) {
		key := &config.Key{Name: name, Description: description, Source: c.Where}
		key.Run = func(ctx context.Context) error {
			return b.invoke(vm.InBackground(ctx), function, nil, func(_ *lua.LState, results []lua.LValue) error {
				if promptIn(results).Prompt {
					return errors.New("a key cannot return a prompt; call agent.send")
				}
				return failureIn(results)
			})
		}
		keys := &b.cfg.Terminal.Keys
		*keys = replace(*keys, key, func(k *config.Key) string { return k.Name })
	})
	return 0
}

func (b *Builder) complete(c *luaarg.Call) int {
	trigger := c.Text("the trigger", c.L.Get(1))
	switch {
	case trigger == "" || strings.ContainsFunc(trigger, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		c.Fail(`the trigger must be the start of a word, such as "#", not %q`, trigger)
	case strings.ContainsAny(trigger[:1], "/@!"):
		c.Fail("the trigger cannot start with %s, which has a meaning already", trigger[:1])
	}
	b.bind(c, trigger, func(function *lua.LFunction, description string) {
		completer := &config.Completer{Trigger: trigger, Description: description, Source: c.Where}
		completer.Run = func(ctx context.Context, typed string) (found config.Offers, err error) {
			err = b.do(vm.InBackground(ctx), func(L *lua.LState) error {
				results, err := b.vm.Call(L, function, lua.LString(typed))
				if err == nil {
					found, err = readOffers(results)
				}
				return err
			})
			return found, err
		}
		completers := &b.cfg.Terminal.Completers
		*completers = replace(*completers, completer, func(c *config.Completer) string { return c.Trigger })
	})
	return 0
}

func readOffers(results []lua.LValue) (found config.Offers, _ error) {
	if lua.LVIsFalse(first(results)) {
		if failure := failureIn(results); failure != nil {
			found.Note = failure.Error()
		}
		return found, nil
	}
	list, isTable := first(results).(*lua.LTable)
	if !isTable || list.Len() == 0 && !isEmpty(list) {
		return found, errors.New(`it must return a list, as in { "#1", { text = "#2", description = "A bug" } }`)
	}
	for i := range min(list.Len(), maxOffers) {
		text, description := list.RawGetInt(i+1), lua.LNil
		if item, ok := text.(*lua.LTable); ok {
			text, description = item.RawGetString("text"), item.RawGetString("description")
		}
		if lua.LVAsString(text) == "" {
			return found, fmt.Errorf("item %d of its list has no text", i+1)
		}
		found.Items = append(found.Items, config.Offer{Text: lua.LVAsString(text), Description: lua.LVAsString(description)})
	}
	return found, nil
}

func isEmpty(table *lua.LTable) bool {
	key, _ := table.Next(lua.LNil)
	return key == lua.LNil
}

// onShowCall is on for the one event that the terminal raises, and not the loop.
func (b *Builder) onShowCall(c *luaarg.Call) int {
	function, f := c.Function("the hook", c.L.Get(2)), c.Options(3, "tools")
	renderer := &config.Renderer{Source: c.Where, Concerns: b.toolFilter(f)}
	renderer.Run = func(ctx context.Context, call config.ShownCall) (drawn *string, err error) {
		if !json.Valid([]byte(call.Args)) {
			return nil, nil // the hook could make no sense of them, and is not to blame
		}
		err = b.draw(ctx, func(L *lua.LState) error {
			args, err := host.FromJSON(L, []byte(call.Args))
			if err != nil {
				return err
			}
			name, result := lua.LString(call.Name), lua.LString(call.Result.Text)
			results, err := b.vm.Call(L, function, name, args, result, shownTable(L, call))
			if err == nil {
				drawn, err = drawnText(results)
			}
			return err
		})
		return drawn, err
	}
	b.cfg.Terminal.Renderers = append(b.cfg.Terminal.Renderers, renderer)
	return 0
}

// shownTable makes an agent.ShownCall.
func shownTable(L *lua.LState, call config.ShownCall) *lua.LTable {
	table := tableWith(L, "diff", call.Result.Diff)
	table.RawSetString("id", lua.LString(call.ID))
	table.RawSetString("subject", lua.LString(call.Subject))
	table.RawSetString("ok", lua.LBool(!call.Result.Failed))
	table.RawSetString("seconds", lua.LNumber(call.Seconds))
	table.RawSetString("width", lua.LNumber(call.Width))
	return table
}

// drawnText is nil if a status line or a renderer returned nothing.
func drawnText(results []lua.LValue) (*string, error) {
	switch value := first(results); {
	case value == lua.LNil:
		return nil, failureIn(results)
	case lua.LVCanConvToString(value):
		return new(lua.LVAsString(value)), nil
	default:
		return nil, fmt.Errorf("it must return a string, not a %s", value.Type())
	}
}

// draw is do for a limited time, which begins once other Lua has let go of the state.
func (b *Builder) draw(ctx context.Context, run func(*lua.LState) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tooSlow := fmt.Errorf("it took more than %v", drawTimeout)
	err := b.do(ctx, func(L *lua.LState) error {
		defer time.AfterFunc(drawTimeout, func() { cancel(tooSlow) }).Stop()
		return run(L)
	})
	if err != nil && errors.Is(context.Cause(ctx), tooSlow) {
		return tooSlow
	}
	return err
}

func (b *Builder) statusLine(c *luaarg.Call) int {
	function := c.Function("the argument", c.L.Get(1))
	run := func(ctx context.Context, status event.Status) (line string, err error) {
		err = b.draw(ctx, func(L *lua.LState) error {
			session, err := host.FromJSON(L, text.JSON(status))
			if err != nil {
				return err
			}
			results, err := b.vm.Call(L, function, session)
			if err != nil {
				return err
			}
			drawn, err := drawnText([]lua.LValue{first(results)})
			if drawn != nil {
				line = *drawn
			}
			return err
		})
		return line, err
	}
	b.cfg.StatusLine = &config.StatusLine{Source: c.Where, Run: run}
	return 0
}
