// Package luaarg reads the arguments of the verbs and of the run-time API.
package luaarg

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/vm"
	"agentrc/tools"
)

// Lines holds the lines of each loaded file, so that an error can point at one item of a long call.
type Lines map[string][]string

// Call is one call of a Go function from Lua. Its methods read arguments, and
// raise a Lua error that names the place, the argument and the type wanted.
type Call struct {
	L *lua.LState
	// Label starts each error: the function's name, and what it defines.
	Label string
	// Where is the file:line at which the call, or the part of it being read, starts.
	Where string
	// depth is how many of the call's braces are open before that line.
	depth int
	lines Lines
}

// NewCall returns the call that L is running. lines may be nil.
func NewCall(L *lua.LState, label string, lines Lines) *Call {
	return &Call{L: L, Label: label, Where: vm.Where(L), lines: lines}
}

// Fail raises an error.
func (c *Call) Fail(format string, args ...any) {
	c.L.Error(lua.LString(fmt.Sprintf("%s: %s: %s", c.Where, c.Label, fmt.Sprintf(format, args...))), 0)
}

// Check raises err, if there is one.
func (c *Call) Check(err error) {
	if err != nil {
		c.Fail("%v", err)
	}
}

// at moves on to the first line of the call that matches, if there is one. The
// search ends where the braces close, so a value from elsewhere stays put.
func (c *Call) at(matches func(line string) bool) *Call {
	colon := strings.LastIndexByte(c.Where, ':')
	start, err := strconv.Atoi(c.Where[colon+1:])
	if colon < 0 || err != nil || start < 1 {
		return c
	}
	file := c.Where[:colon]
	depth := c.depth
	for i := start - 1; i < len(c.lines[file]); i++ {
		line := c.lines[file][i]
		if !strings.HasPrefix(strings.TrimSpace(line), "--") && matches(line) {
			moved := *c
			moved.Where, moved.depth = file+":"+strconv.Itoa(i+1), depth
			return &moved
		}
		depth += strings.Count(line, "{") - strings.Count(line, "}")
		if depth <= 0 {
			break
		}
	}
	return c
}

// AtKey returns the call, placed at the line that sets key.
func (c *Call) AtKey(key string) *Call {
	return c.at(func(line string) bool { return Assigns(line, key) })
}

// Assigns reports whether a line of Lua sets the variable or key name.
// As returns value as a T, which errors describe as wanted.
func Assigns(line, name string) bool {
	before, after, found := strings.Cut(line, name)
	startsWord := before == "" || strings.ContainsAny(before[len(before)-1:], " \t{,;")
	return found && startsWord && strings.HasPrefix(strings.TrimSpace(after), "=")
}

// AtString returns the call, placed at the line that quotes text.
func (c *Call) AtString(text string) *Call {
	return c.at(func(line string) bool {
		return strings.Contains(line, `"`+text+`"`) || strings.Contains(line, `'`+text+`'`)
	})
}

// WrongType raises the error for a value that is not of the wanted type.
func (c *Call) WrongType(what, wanted string, value lua.LValue) {
	got := "a " + value.Type().String()
	if value == lua.LNil {
		got = "nil"
	}
	c.Fail("%s must be %s, not %s", what, wanted, got)
}

// As returns value as a T, which errors describe as wanted.
func As[T lua.LValue](c *Call, what, wanted string, value lua.LValue) T {
	typed, ok := value.(T)
	if !ok {
		c.WrongType(what, wanted, value)
	}
	return typed
}

// Text requires a string.
func (c *Call) Text(what string, value lua.LValue) string {
	return string(As[lua.LString](c, what, "a string", value))
}

// Table requires a table.
func (c *Call) Table(what string, value lua.LValue) *lua.LTable {
	return As[*lua.LTable](c, what, "a table", value)
}

// Function requires a function.
func (c *Call) Function(what string, value lua.LValue) *lua.LFunction {
	return As[*lua.LFunction](c, what, "a function", value)
}

// Split separates a table's list items from its named keys, which it sorts.
func (c *Call) Split(table *lua.LTable) (items []lua.LValue, keys []string) {
	count := 0
	table.ForEach(func(key, _ lua.LValue) {
		if name, named := key.(lua.LString); named {
			keys = append(keys, string(name))
		} else {
			count++
		}
	})
	slices.Sort(keys)
	// Counting, unlike #, finds the hole that an unset variable leaves.
	for i := range count {
		items = append(items, table.RawGetInt(i+1))
	}
	return items, keys
}

// Scalar takes a number for a string, as Lua does.
func (c *Call) Scalar(what string, value lua.LValue) string {
	text, ok := vm.ToString(value)
	if !ok {
		c.WrongType(what, "a string", value)
	}
	return text
}

// Push pushes results, and counts them.
func (c *Call) Push(values ...lua.LValue) int {
	for _, value := range values {
		c.L.Push(value)
	}
	return len(values)
}

// PushJSON pushes the Lua value of data as the one result.
func (c *Call) PushJSON(data json.RawMessage) int {
	value, err := host.FromJSON(c.L, data)
	c.Check(err)
	return c.Push(value)
}

// PushResult pushes a tool's result as a Lua tool would return it: the text, or nil and the reason. Images come third.
func (c *Call) PushResult(result tools.Result) int {
	switch {
	case result.Failed:
		return c.Push(lua.LNil, lua.LString(result.Text))
	case len(result.Images) > 0:
		return c.Push(lua.LString(result.Text), lua.LNil) + c.PushJSON(text.JSON(result.Images))
	default:
		return c.Push(lua.LString(result.Text))
	}
}
