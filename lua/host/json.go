package host

import (
	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

const (
	// kindField in a table's metatable is "array" for a list, which tells an empty one from an object.
	kindField = "__jsontype"
	arrayKind = lua.LString("array")
)

// nullValue is inside the userdata json.null.
type nullValue struct{}

func jsonArray(c call) lua.LValue {
	if c.Get(1) == lua.LNil {
		return newArray(c.LState, 0)
	}
	list := c.table("the list", c.Get(1))
	if list.Metatable != lua.LNil && !isArray(list) {
		c.fail("the list already has a metatable; set %s = %q in that", kindField, string(arrayKind))
	}
	if list.Metatable == lua.LNil {
		list.Metatable = arrayMetatable(c.LState)
	}
	return list
}

func jsonDecode(c call) lua.LValue {
	source := c.text("the text", c.Get(1))
	(&vm.Meter{L: c.LState}).Add(2 * len(source))
	value, err := FromJSON(c.LState, []byte(source))
	c.check(err)
	return value
}

func jsonEncode(c call) lua.LValue {
	data, err := encode(c.LState, c.Get(1))
	c.check(err)
	return lua.LString(data)
}

// shared returns the state's one value of that name, made on first use.
func shared(L *lua.LState, name string, create func() lua.LValue) lua.LValue {
	if L.G.Registry.RawGetString(name) == lua.LNil {
		L.G.Registry.RawSetString(name, create())
	}
	return L.G.Registry.RawGetString(name)
}

func null(L *lua.LState) lua.LValue {
	return shared(L, "json.null", func() lua.LValue {
		metatable := L.CreateTable(0, 1)
		toString := adapt("json.null", func(call) lua.LValue { return lua.LString("null") })
		metatable.RawSetString("__tostring", L.NewFunction(toString))
		return &lua.LUserData{Value: nullValue{}, Metatable: metatable}
	})
}

func arrayMetatable(L *lua.LState) lua.LValue {
	return shared(L, "json.array", func() lua.LValue {
		metatable := L.CreateTable(0, 1)
		metatable.RawSetString(kindField, arrayKind)
		return metatable
	})
}

func newArray(L *lua.LState, size int) *lua.LTable {
	list := L.CreateTable(size, 0)
	list.Metatable = arrayMetatable(L)
	return list
}

func isArray(t *lua.LTable) bool {
	metatable, ok := t.Metatable.(*lua.LTable)
	return ok && metatable.RawGetString(kindField) == arrayKind
}
