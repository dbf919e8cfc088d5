package host

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

// call is one use of a host function. Its errors name that function.
type call struct {
	*lua.LState
	name string
}

// adapt makes a Lua function of body, which returns Go's nil if it has no result.
func adapt(name string, body func(call) lua.LValue) lua.LGFunction {
	return func(L *lua.LState) int {
		result := body(call{L, name})
		if result == nil {
			return 0
		}
		L.Push(result)
		return 1
	}
}

func (c call) fail(format string, args ...any) {
	vm.Raise(c.LState, "%s: %s", c.name, fmt.Sprintf(format, args...))
}

func (c call) check(err error) {
	if err != nil {
		c.fail("%v", err)
	}
}

func (c call) wrongType(what, wanted string, got lua.LValue) {
	c.fail("%s must be %s, not %s", what, wanted, describe(got))
}

func describe(value lua.LValue) string {
	if value == lua.LNil {
		return "nil"
	}
	return "a " + value.Type().String()
}

// text takes a number too, as Lua's own functions do.
func (c call) text(what string, value lua.LValue) string {
	text, ok := vm.ToString(value)
	if !ok {
		c.wrongType(what, "a string", value)
	}
	return text
}

func (c call) nonEmpty(what string, value lua.LValue) string {
	text := c.text(what, value)
	if text == "" {
		c.fail("%s is empty", what)
	}
	return text
}

func (c call) table(what string, value lua.LValue) *lua.LTable {
	t, ok := value.(*lua.LTable)
	if !ok {
		c.wrongType(what, "a table", value)
	}
	return t
}
