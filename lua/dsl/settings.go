package dsl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"agentrc/lua/caller"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
)

func (b *Builder) set(c *luaarg.Call) int {
	table := c.Table("the argument", c.L.Get(1))
	items, keys := c.Split(table)
	if len(items) > 0 {
		c.Fail("each value needs a key, as in { max_steps = 100 }")
	}
	b.setOptions(c, table, keys)
	return 0
}

// setOptions sets those of keys that table has.
func (b *Builder) setOptions(c *luaarg.Call, table *lua.LTable, keys []string) {
	var settings []config.Setting
	for _, key := range keys {
		value := table.RawGetString(key)
		if value == lua.LNil {
			continue
		}
		at := c.AtKey(key)
		raw, err := host.ToJSON(c.L, value)
		if err != nil {
			at.Fail("%s: %v", key, err)
		}
		// No option takes an object, so an empty table is an empty list.
		if string(raw) == "{}" {
			raw = json.RawMessage("[]")
		}
		settings = append(settings, config.Setting{Name: key, Value: raw, Source: at.Where})
	}
	if bad, ok := errors.AsType[*config.SettingError](b.cfg.Set(settings...)); ok {
		c.AtKey(bad.Name).Check(bad.Err)
	}
}

func (b *Builder) planMode(c *luaarg.Call) int {
	on := c.L.GetTop() == 0 || bool(luaarg.As[lua.LBool](c, "the argument", "true or false", c.L.Get(1)))
	c.Check(b.cfg.Set(config.Setting{Name: "plan_mode", Value: text.JSON(on), Source: c.Where}))
	return 0
}

func (b *Builder) systemPrompt(c *luaarg.Call) int {
	prompt := config.SystemPrompt{Source: c.Where}
	if table, ok := c.L.Get(1).(*lua.LTable); ok {
		f := c.Mixed(table, reference.SystemPrompt.Keys()...)
		prompt.Replace = f.Flag("replace")
		if f.Has("text") {
			f.Items = append(f.Items, f.Get("text"))
		}
		if len(f.Items) != 1 {
			c.Fail(`it takes one text, as in { "...", replace = true }`)
		}
		prompt.Text = c.Text("the text", f.Items[0])
	} else {
		prompt.Text = c.Text("the text", c.L.Get(1))
	}
	b.cfg.Prompts = append(b.cfg.Prompts, prompt)
	return 0
}

const defaultAttempts = 3

func (b *Builder) verify(c *luaarg.Call) int {
	f := patterns(c, reference.Verify.Keys()...)
	if len(f.Items) != 1 || strings.TrimSpace(c.Text("the command", f.Items[0])) == "" {
		c.Fail(`it takes one command, as in { "go build ./... && go test ./...", attempts = 3 }`)
	}
	b.cfg.Verify = &config.Verify{
		Command: f.Items[0].String(), Timeout: f.Seconds("timeout"), Attempts: defaultAttempts,
		Revert: f.Flag("revert"), KeepTests: f.Flag("keep_tests"), Source: c.Where,
	}
	if f.Has("attempts") {
		b.cfg.Verify.Attempts = int(f.Amount("attempts"))
	}
	return 0
}

// do runs the user's code in the folder of the agent that it acts for.
func (b *Builder) do(ctx context.Context, run func(*lua.LState) error) error {
	if acting := caller.Of(ctx); acting != nil && acting.Env().Dir != cmp.Or(vm.ScopeOf(ctx).Cwd, b.options.Dirs.Dir) {
		ctx = vm.WithScope(ctx, func(scope *vm.Scope) { scope.Cwd = acting.Env().Dir })
	}
	return vm.Traced(b.vm.Do(ctx, run))
}

// invoke calls the user's function, and lets read look at the results under the lock.
func (b *Builder) invoke(
	ctx context.Context, function *lua.LFunction, args []json.RawMessage, read func(*lua.LState, []lua.LValue) error,
) error {
	return b.do(ctx, func(L *lua.LState) error {
		values := make([]lua.LValue, len(args))
		for i, arg := range args {
			var err error
			values[i], err = host.FromJSON(L, arg)
			if err != nil {
				return err
			}
		}
		results, err := b.vm.Call(L, function, values...)
		if err != nil {
			return err
		}
		return read(L, results)
	})
}
