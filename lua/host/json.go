package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
)

const (
	// maxDecoded is in values. A list of that many empty tables takes 700 MB.
	maxDecoded = 5 * text.MaxValues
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
	value, err := FromJSON(c.LState, []byte(c.text("the text", c.Get(1))))
	c.check(err)
	return value
}

func jsonEncode(c call) lua.LValue {
	data, err := ToJSON(c.Get(1))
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

// FromJSON decodes data. A null becomes nil, so that its key is absent, except
// in an array, where json.null keeps its place.
func FromJSON(L *lua.LState, data []byte) (lua.LValue, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := text.CheckJSON(data, maxDecoded); err != nil {
		return lua.LNil, err
	}
	var decoded any
	if err := json.Unmarshal(data, &decoded); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
			return lua.LNil, fmt.Errorf("invalid JSON at line %d: %w", line, err)
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return lua.LNil, fmt.Errorf("the %.60s is too large", mismatch.Value)
		}
		return lua.LNil, err
	}
	return toLua(L, decoded), nil
}

func toLua(L *lua.LState, decoded any) lua.LValue {
	switch decoded := decoded.(type) {
	case bool:
		return lua.LBool(decoded)
	case float64:
		return lua.LNumber(decoded)
	case string:
		return lua.LString(decoded)
	case []any:
		list := newArray(L, len(decoded))
		for i, item := range decoded {
			value := toLua(L, item)
			if value == lua.LNil {
				value = null(L)
			}
			list.RawSetInt(i+1, value)
		}
		return list
	case map[string]any:
		object := L.CreateTable(0, len(decoded))
		// Sorted, so that pairs gives the same order in every run.
		for _, key := range slices.Sorted(maps.Keys(decoded)) {
			object.RawSetString(key, toLua(L, decoded[key]))
		}
		return object
	}
	return lua.LNil
}
