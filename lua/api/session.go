package api

import (
	"context"
	"encoding/json"
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
)

// messageText reads the first argument, which is for the model.
func messageText(c *luaarg.Call) string {
	text := c.Text("the text", c.L.Get(1))
	if strings.TrimSpace(text) == "" {
		c.Fail("the text is empty")
	}
	return text
}

func send(c *luaarg.Call) int {
	text, main := messageText(c), agentOf(c).Main()
	main.Inbox().Send(agent.Message{Text: text, FromScript: true, FromHook: hook.IsRunning(c.L.Context())})
	return 0
}

func (a api) command(c *luaarg.Call) int {
	line := strings.TrimSpace(c.Text("the line", c.L.Get(1)))
	if !strings.HasPrefix(line, "/") {
		c.Fail("the line must start with a slash, as in /compact")
	}
	agentOf(c) // there must be a session
	var output string
	var failure error
	if scope := vm.ScopeOf(c.L.Context()); scope.Command != nil {
		output, failure = scope.Command(line)
	} else {
		a.nested(c, strings.Fields(line)[0], func(ctx context.Context) error {
			output, failure = a.options.Command(ctx, line)
			return nil
		})
	}
	if failure != nil {
		return c.Push(lua.LNil, lua.LString(failure.Error()))
	}
	return c.Push(lua.LString(output))
}

func (a api) exit(c *luaarg.Call) int {
	status := 0.0
	if c.L.Get(1) != lua.LNil {
		status = float64(luaarg.As[lua.LNumber](c, "the status", "a number", c.L.Get(1)))
	}
	if status != math.Trunc(status) || status < 0 || status > 255 {
		c.Fail("the status must be a whole number from 0 to 255")
	}
	if !vm.SkipInDryRun(c.L, "exit") {
		a.options.Exit(int(status))
	}
	c.Fail("the run is ending")
	return 0
}

// sealSession makes agent.session read the session as it is, and refuse an assignment, which would change nothing.
func (a api) sealSession(L *lua.LState, global *lua.LTable) {
	refuse := func(c *luaarg.Call) int {
		c.Fail(`it can only be read; use agent.command, as for "/mode read", or agent.session.set`)
		return 0
	}
	session, fields := global.RawGetString("session"), L.CreateTable(0, 2)
	fields.RawSetString("__index", L.NewFunction(a.adapt("agent.session", sessionField)))
	fields.RawSetString("__newindex", L.NewFunction(a.adapt("agent.session", refuse)))
	L.SetMetatable(session, fields)

	// Lua consults __newindex only for a key that the table lacks.
	sealed, metatable := L.CreateTable(0, 1), L.CreateTable(0, 2)
	sealed.RawSetString("session", session)
	global.RawSetString("session", lua.LNil)
	metatable.RawSetString("__index", sealed)
	metatable.RawSetString("__newindex", L.NewFunction(a.adapt("agent.session", func(c *luaarg.Call) int {
		if c.L.Get(2) == lua.LString("session") {
			return refuse(c)
		}
		c.L.RawSet(global, c.L.Get(2), c.L.Get(3))
		return 0
	})))
	global.Metatable = metatable
}

func sessionField(c *luaarg.Call) int {
	var status map[string]json.RawMessage
	c.Check(json.Unmarshal(text.JSON(agentOf(c).Main().Status()), &status))
	key := c.Text("the key", c.L.Get(2))
	value, known := status[key]
	if !known {
		names := []string{"messages", "get", "set"}
		for name := range status {
			names = append(names, name)
		}
		c.Check(suggest.Unknown("field", key, names))
	}
	return c.PushJSON(value)
}

func messages(c *luaarg.Call) int {
	return c.PushJSON(text.JSON(hook.Shown(agentOf(c).Main().Recorder().Conversation().Messages)))
}
