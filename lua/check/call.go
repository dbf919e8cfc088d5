package check

import (
	"encoding/json"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/subagent"
	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/vm"
	"agentrc/permissions"
)

// call is one use of a test function. Its errors name that function.
type call struct {
	*lua.LState
	name string
}

func (c call) fail(format string, args ...any) {
	vm.Raise(c.LState, "%s: %s", c.name, fmt.Sprintf(format, args...))
}

func (c call) check(err error) {
	if err != nil {
		c.fail("%v", err)
	}
}

func as[T lua.LValue](c call, what, wanted string, value lua.LValue) T {
	typed, ok := value.(T)
	if !ok {
		c.fail("%s must be %s, not %s", what, wanted, show(value))
	}
	return typed
}

func (c call) text(what string, value lua.LValue) string {
	return string(as[lua.LString](c, what, "a string", value))
}

func (c call) optionalText(table *lua.LTable, key string) string {
	if value := table.RawGetString(key); value != lua.LNil {
		return c.text(key, value)
	}
	return ""
}

func unknownKey(table *lua.LTable, known []string) error {
	for key, _ := table.Next(lua.LNil); key != lua.LNil; key, _ = table.Next(key) {
		if !slices.Contains(known, key.String()) {
			return suggest.Unknown("key", key.String(), known)
		}
	}
	return nil
}

// options reads an optional table that has only known keys.
func (c call) options(index int, known ...string) *lua.LTable {
	if c.Get(index) == lua.LNil {
		return c.NewTable()
	}
	table := as[*lua.LTable](c, "the options", "a table", c.Get(index))
	c.check(unknownKey(table, known))
	return table
}

// mode is empty if the options name none.
func (c call) mode(options *lua.LTable) permissions.Mode {
	if options.RawGetString("mode") == lua.LNil {
		return ""
	}
	mode, err := subagent.CheckMode(c.optionalText(options, "mode"))
	c.check(err)
	return mode
}

// arguments gives a tool's arguments as JSON.
func (c call) arguments(value lua.LValue) string {
	if value == lua.LNil {
		return "{}"
	}
	args, err := host.ToJSON(c.LState, as[*lua.LTable](c, "the arguments", "a table", value))
	c.check(err)
	return string(args)
}

func (c call) pushJSON(data json.RawMessage) int {
	value, err := host.FromJSON(c.LState, data)
	c.check(err)
	c.Push(value)
	return 1
}
