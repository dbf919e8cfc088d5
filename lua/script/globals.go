package script

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/vm"
)

// pureGlobals are those that reach nothing outside the state. All others are
// removed from the state's one table of globals, so no environment leads to them.
const pureGlobals = `_G _VERSION assert collectgarbage coroutine error getfenv getmetatable ipairs json load
	loadstring math next pairs pcall rawequal rawget rawset select setfenv setmetatable string table
	tonumber tostring type unpack xpcall`

func (c *child) setGlobals(L *lua.LState) {
	host.Install(c.vm, L)
	pure := strings.Fields(pureGlobals)
	L.G.Global.ForEach(func(name, _ lua.LValue) {
		if !slices.Contains(pure, name.String()) {
			L.G.Global.RawSet(name, lua.LNil)
		}
	})
	L.SetGlobal("tools", c.toolTable(L))
	L.SetGlobal("agent", absentAgent(L))
	L.SetGlobal("map", L.NewFunction(func(L *lua.LState) int {
		return host.Map(c.vm, L, "map", nil, func(int, error) { c.switched.Store(true) })
	}))
	L.SetGlobal("print", L.NewFunction(func(L *lua.LState) int {
		values := make([]lua.LValue, L.GetTop())
		for i := range values {
			values[i] = L.Get(i + 1)
		}
		c.print(L, values)
		return 0
	}))
}

// absentAgent redirects a model that writes agent.call, as a configuration file would.
func absentAgent(L *lua.LState) *lua.LTable {
	t, metatable := L.NewTable(), L.NewTable()
	t.Metatable = metatable
	metatable.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		vm.Raise(L, "a script has no agent.%s; call a tool with tools.NAME{args}, as in %s",
			L.Get(2).String(), `tools.read_file{path = "a"}`)
		return 0
	}))
	return t
}

func (c *child) toolTable(L *lua.LState) *lua.LTable {
	t, metatable := L.CreateTable(0, len(c.Tools)), L.CreateTable(0, 1)
	for _, name := range c.Tools {
		t.RawSetString(name, L.NewFunction(func(L *lua.LState) int { return c.callTool(L, name) }))
	}
	t.Metatable = metatable
	metatable.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		name := L.Get(2).String()
		if slices.Contains(c.Barred, name) {
			vm.Raise(L, "%s cannot be called from inside a script", name)
		}
		vm.Raise(L, "%v", suggest.Unknown("tool", name, c.Tools))
		return 0
	}))
	return t
}

func (c *child) callTool(L *lua.LState, name string) int {
	args, err := c.encodeArguments(L)
	if err != nil {
		vm.Raise(L, "tools.%s: %v", name, err)
	}
	var reply message
	ctx := L.Context()
	c.vm.Unlocked(func() { reply = c.call(ctx, name, args) })
	vm.CheckContext(L)
	if reply.kind == kindFailure {
		L.Push(lua.LNil)
		L.Push(lua.LString(reply.body))
		return 2
	}
	L.Push(lua.LString(reply.body))
	return 1
}

// encodeArguments ignores a second argument, so that map(list, tools.NAME) works.
func (c *child) encodeArguments(L *lua.LState) (string, error) {
	if L.GetTop() == 0 {
		return "{}", nil
	}
	if kind := L.Get(1).Type(); kind != lua.LTTable {
		return "", fmt.Errorf("the arguments must be one table, as in {name = value}, not a %s value", kind)
	}
	args, err := host.ToJSON(L, L.Get(1))
	if len(args) > c.Limits.Arguments {
		return "", fmt.Errorf("the arguments pass the limit of %d MB", c.Limits.Arguments/megabyte)
	}
	return string(args), err
}

func (c *child) print(L *lua.LState, values []lua.LValue) {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = display(L, value)
	}
	c.write(strings.Join(texts, "\t") + "\n")
	vm.CheckContext(L)
}

// display is tostring, except that it shows what a table holds.
func display(L *lua.LState, value lua.LValue) string {
	if text, ok := vm.ToString(value); ok {
		return text
	}
	if value.Type() == lua.LTTable && L.GetMetaField(value, "__tostring") == lua.LNil {
		return literal(L, value, nil)
	}
	return L.ToStringMeta(value).String()
}

// literal writes a value as JSON, or else in the manner of Lua. It must not
// fail: the results of map may have gaps, and their calls cannot be made again.
func literal(L *lua.LState, value lua.LValue, open []*lua.LTable) string {
	if encoded, err := host.ToJSON(L, value); err == nil {
		return string(encoded)
	}
	t, isTable := value.(*lua.LTable)
	if !isTable || slices.Contains(open, t) {
		return value.String()
	}
	vm.CheckContext(L) // tables that share their parts can multiply without end
	open = append(open, t)
	var entries []string
	for key, item := t.Next(lua.LNil); key != lua.LNil; key, item = t.Next(key) {
		entries = append(entries, "["+literal(L, key, open)+"]="+literal(L, item, open))
	}
	return "{" + strings.Join(entries, ",") + "}"
}
