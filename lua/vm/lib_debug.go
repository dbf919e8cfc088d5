package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func openDebug(v *VM) {
	v.register("debug", library{
		"getinfo":      debugGetInfo,
		"getmetatable": debugGetMetatable,
		"setmetatable": func(L *lua.LState) int {
			L.SetMetatable(L.Get(1), checkMetatable(L, 2))
			return push(L, lua.LTrue)
		},
		"getupvalue": func(L *lua.LState) int {
			if name, value := L.GetUpvalue(checkFunction(L, 1), checkInteger(L, 2)); name != "" {
				return push(L, lua.LString(name), value)
			}
			return 0
		},
		"setupvalue": func(L *lua.LState) int {
			if name := L.SetUpvalue(checkFunction(L, 1), checkInteger(L, 2), checkAny(L, 3)); name != "" {
				return push(L, lua.LString(name))
			}
			return 0
		},
		"traceback": debugTraceback,
	})
}

func debugGetMetatable(L *lua.LState) int {
	switch value := checkAny(L, 1).(type) {
	case *lua.LTable:
		return push(L, value.Metatable)
	case *lua.LUserData:
		return push(L, value.Metatable)
	default:
		return push(L, L.GetMetatable(value))
	}
}

func debugTraceback(L *lua.LState) int {
	thread, first, level := L, 1, 1
	if _, ok := L.Get(1).(*lua.LState); ok {
		first = 2
		if co := activationOf(checkCoroutine(L)).coroutine; co.thread != L {
			thread, level = co.thread, 0
			if co.status == dead && co.failed == nil {
				thread = nil // it is back in the pool, and may be running other code
			}
		}
	}
	heading := "stack traceback:"
	if first <= L.GetTop() {
		message, ok := ToString(L.Get(first))
		if !ok {
			return push(L, L.Get(first))
		}
		heading = message + "\n" + heading
	}
	lines := traceback(thread, optional(L, first+1, checkInteger, level))
	return push(L, lua.LString(strings.Join(append([]string{heading}, lines...), "\n\t")))
}

// debugGetInfo fills in every field that it knows, whichever are asked for.
func debugGetInfo(L *lua.LState) int {
	info := L.CreateTable(0, 12)
	set := info.RawSetString
	set("currentline", lua.LNumber(-1))
	fn, ok := L.Get(1).(*lua.LFunction)
	if !ok {
		level, ok := toNumber(L.Get(1))
		if !ok {
			badArgument(L, 1, "function or level expected")
		}
		f, found := frameAt(L, toInteger(level))
		if !found {
			return push(L, lua.LNil)
		}
		fn = f.fn
		if f.isLua() {
			set("currentline", lua.LNumber(f.line()))
		}
		if caller, _ := frameAt(L, toInteger(level)+1); fn != nil && caller.callee() != noName {
			set("name", lua.LString(caller.callee().Name))
			set("namewhat", lua.LString(caller.callee().Kind))
		}
	}
	what, name, mark, first, last := "tail", "(tail call)", "=", -1, -1
	if fn != nil {
		set("func", fn)
		set("nups", lua.LNumber(len(fn.Upvalues)))
		what, name = "C", "[C]"
	}
	if fn != nil && !fn.IsG {
		what, name, mark, first, last = "Lua", fn.Proto.SourceName, "@", fn.Proto.LineDefined, fn.Proto.LastLineDefined
		if first == 0 {
			what, last = "main", 0
		}
	}
	set("what", lua.LString(what))
	set("short_src", lua.LString(name))
	set("source", lua.LString(mark+name))
	set("linedefined", lua.LNumber(first))
	set("lastlinedefined", lua.LNumber(last))
	return push(L, info)
}
