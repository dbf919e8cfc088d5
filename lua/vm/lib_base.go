package vm

import (
	"cmp"
	"io"
	"runtime"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm/internal/number"
)

func openBase(v *VM) {
	L, globals := v.root, v.root.G.Global
	library{
		"assert":         baseAssert,
		"collectgarbage": baseCollectGarbage,
		"error":          baseError,
		"getfenv":        baseGetfenv,
		"getmetatable":   func(L *lua.LState) int { return push(L, L.GetMetatable(checkAny(L, 1))) },
		"ipairs":         iterate(L.NewFunction(nextItem), lua.LNumber(0)),
		"newproxy":       baseNewProxy,
		"next":           baseNext,
		"pairs":          iterate(L.NewFunction(baseNext), lua.LNil),
		"pcall":          v.pcall,
		"print":          v.print,
		"rawequal":       func(L *lua.LState) int { return push(L, lua.LBool(checkAny(L, 1) == checkAny(L, 2))) },
		"rawget":         func(L *lua.LState) int { return push(L, checkTable(L, 1).RawGet(checkAny(L, 2))) },
		"rawset":         baseRawSet,
		"select":         baseSelect,
		"setfenv":        baseSetfenv,
		"setmetatable":   baseSetMetatable,
		"tonumber":       baseToNumber,
		"tostring":       func(L *lua.LState) int { return push(L, display(L, checkAny(L, 1))) },
		"type":           func(L *lua.LState) int { return push(L, lua.LString(checkAny(L, 1).Type().String())) },
		"unpack":         baseUnpack,
		"xpcall":         v.xpcall,
	}.fill(L, globals)
	globals.RawSetString("_G", globals)
	globals.RawSetString("_VERSION", lua.LString(lua.LuaVersion))
	v.loaded().RawSetString("_G", globals)
}

func baseAssert(L *lua.LState) int {
	if lua.LVIsFalse(checkAny(L, 1)) {
		fail(L, optional(L, 2, checkString, "assertion failed!"))
	}
	return L.GetTop()
}

func baseError(L *lua.LState) int {
	level := optional(L, 2, checkInteger, 1)
	if message, ok := ToString(L.Get(1)); ok && level > 0 {
		failAt(L, level, message)
	}
	throw(L, L.Get(1))
	return 0
}

func (v *VM) pcall(L *lua.LState) int {
	results, failed := v.try(below(L), checkAny(L, 1), arguments(L, 2)...)
	return pushOutcome(L, results, failed)
}

func (v *VM) xpcall(L *lua.LState) int {
	handler := checkAny(L, 2)
	results, failed := v.try(below(L), L.Get(1))
	if failed != nil && L.Context().Err() == nil {
		// The handler runs on top of the frames that failed, so that it can trace them.
		a := below(L)
		a.caller = failed.thread
		if handled, again := v.try(a, handler, failed.value); again != nil {
			failed.value = lua.LString("error in error handling")
		} else {
			failed.value = append(handled, lua.LNil)[0]
		}
	}
	return pushOutcome(L, results, failed)
}

// pushOutcome returns true and the results, or false and the error.
func pushOutcome(L *lua.LState, results []lua.LValue, failed *failure) int {
	if failed == nil {
		return push(L, lua.LTrue) + push(L, results...)
	}
	if L.Context().Err() != nil {
		throw(L, failed.value)
	}
	return push(L, lua.LFalse, failed.value)
}

// display is tostring.
func display(L *lua.LState, value lua.LValue) lua.LValue {
	if handler := L.GetMetaField(value, "__tostring"); handler != lua.LNil {
		return callOne(L, handler, value)
	}
	if text, ok := ToString(value); ok {
		return lua.LString(text)
	}
	return lua.LString(value.String())
}

func (v *VM) print(L *lua.LState) int {
	tostring := L.GetGlobal("tostring")
	line := NewBuilder(L)
	for n := 1; n <= L.GetTop(); n++ {
		text, ok := ToString(callOne(L, tostring, L.Get(n)))
		if !ok {
			fail(L, "'tostring' must return a string to 'print'")
		}
		if n > 1 {
			line.Add("\t")
		}
		line.Add(text)
	}
	line.Add("\n")
	stdout := cmp.Or(ScopeOf(L.Context()).Stdout, v.output)
	_, _ = io.WriteString(stdout, line.String()) // print reports no errors
	return 0
}

func baseToNumber(L *lua.LState) int {
	var n float64
	var ok bool
	if base := optional(L, 2, checkInteger, 10); base == 10 {
		n, ok = toNumber(checkAny(L, 1))
	} else {
		text := checkString(L, 1)
		if base < 2 || base > 36 {
			badArgument(L, 2, "base out of range")
		}
		n, ok = number.ParseInteger(text, base)
	}
	if !ok {
		return push(L, lua.LNil)
	}
	return push(L, lua.LNumber(n))
}

func iterate(step *lua.LFunction, start lua.LValue) lua.LGFunction {
	return func(L *lua.LState) int { return push(L, step, checkTable(L, 1), start) }
}

func baseNext(L *lua.LState) int {
	key, value := nextEntry(checkTable(L, 1), L.Get(2))
	if key == lua.LNil {
		return push(L, key)
	}
	return push(L, key, value)
}

func nextItem(L *lua.LState) int {
	index := checkInteger(L, 2) + 1
	if value := item(checkTable(L, 1), index); value != lua.LNil {
		return push(L, lua.LNumber(index), value)
	}
	return 0
}

func baseSelect(L *lua.LState) int {
	count := L.GetTop() - 1
	if text, ok := L.Get(1).(lua.LString); ok && strings.HasPrefix(string(text), "#") {
		return push(L, lua.LNumber(count))
	}
	index := checkInteger(L, 1)
	if index < 0 {
		index += count + 1
	}
	if index < 1 {
		badArgument(L, 1, "index out of range")
	}
	return max(0, count-index+1)
}

func baseUnpack(L *lua.LState) int {
	t := checkTable(L, 1)
	first, last := optional(L, 2, checkInteger, 1), optional(L, 3, checkInteger, length(t))
	if last-first >= maxResults {
		fail(L, "too many results to unpack")
	}
	for i := first; i <= last; i++ {
		L.Push(item(t, i))
	}
	return max(0, last-first+1)
}

func baseRawSet(L *lua.LState) int {
	t := checkTable(L, 1)
	L.RawSet(t, checkAny(L, 2), checkAny(L, 3))
	return push(L, t)
}

func checkMetatable(L *lua.LState, n int) lua.LValue {
	if kind := L.Get(n).Type(); n > L.GetTop() || kind != lua.LTNil && kind != lua.LTTable {
		badArgument(L, n, "nil or table expected")
	}
	return L.Get(n)
}

func baseSetMetatable(L *lua.LState) int {
	t, metatable := checkTable(L, 1), checkMetatable(L, 2)
	if L.GetMetaField(t, "__metatable") != lua.LNil {
		fail(L, "cannot change a protected metatable")
	}
	t.Metatable = metatable
	return push(L, t)
}

func baseNewProxy(L *lua.LState) int {
	proxy := L.NewUserData()
	if model, ok := L.Get(1).(*lua.LUserData); ok {
		proxy.Metatable = model.Metatable
	} else if L.ToBool(1) {
		proxy.Metatable = L.CreateTable(0, 0)
	}
	return push(L, proxy)
}

// baseCollectGarbage leaves the collecting to Go, and reports the whole process's heap.
func baseCollectGarbage(L *lua.LState) int {
	const count, step = 0, 1
	switch checkOption(L, 1, "collect", "count", "step", "collect", "stop", "restart", "setpause", "setstepmul") {
	case count:
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return push(L, lua.LNumber(memory.HeapAlloc)/1024)
	case step:
		return push(L, lua.LTrue)
	}
	return push(L, lua.LNumber(0))
}

// functionOrLevel returns the function that getfenv or setfenv is asked about.
func functionOrLevel(L *lua.LState) *lua.LFunction {
	if fn, ok := L.Get(1).(*lua.LFunction); ok {
		return fn
	}
	level := optional(L, 1, checkInteger, 1)
	if level < 0 {
		badArgument(L, 1, "level must be non-negative")
	}
	f, ok := frameAt(L, level)
	if !ok {
		badArgument(L, 1, "invalid level")
	}
	if f.fn == nil {
		fail(L, "no function environment for tail call at level "+number.Format(float64(level)))
	}
	return f.fn
}

func baseGetfenv(L *lua.LState) int {
	if fn := functionOrLevel(L); !fn.IsG {
		return push(L, fn.Env)
	}
	return push(L, L.Env)
}

func baseSetfenv(L *lua.LState) int {
	env := checkTable(L, 2)
	if L.Get(1) == lua.LNumber(0) {
		L.Env = env
		return 0
	}
	fn := functionOrLevel(L)
	if fn.IsG {
		fail(L, "'setfenv' cannot change environment of given object")
	}
	fn.Env = env
	return push(L, fn)
}
