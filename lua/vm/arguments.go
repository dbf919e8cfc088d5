package vm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// The Check methods of LState refuse "3" for an integer, write numbers with 17
// digits and word their errors differently, so the standard library uses these.

const (
	// maxResults is lua5.1's limit on the values that a library function returns.
	maxResults = 8000
	// maxString keeps a runaway string from ending the process, which Go cannot catch.
	maxString = 1 << 30
)

type library map[string]lua.LGFunction

// fill stores the functions in t, sorted so that pairs gives the same order in every run.
func (l library) fill(L *lua.LState, t *lua.LTable) *lua.LTable {
	for _, name := range slices.Sorted(maps.Keys(l)) {
		t.RawSetString(name, L.NewFunction(l[name]))
	}
	return t
}

func (l library) table(L *lua.LState) *lua.LTable { return l.fill(L, L.CreateTable(0, len(l))) }

// register makes functions a global table and a loaded module.
func (v *VM) register(name string, functions library) *lua.LTable {
	t := functions.table(v.root)
	v.root.G.Global.RawSetString(name, t)
	v.loaded().RawSetString(name, t)
	return t
}

// push pushes values and counts them, as a Go function must for its results.
func push(L *lua.LState, values ...lua.LValue) int {
	for _, value := range values {
		L.Push(value)
	}
	return len(values)
}

// arguments copies the stack from index first up.
func arguments(L *lua.LState, first int) []lua.LValue {
	values := make([]lua.LValue, max(0, L.GetTop()-first+1))
	for i := range values {
		values[i] = L.Get(first + i)
	}
	return values
}

func badArgument(L *lua.LState, n int, problem string) {
	caller, _ := frameAt(L, 1)
	callee := caller.callee()
	if callee.Kind == "method" {
		n--
		if n == 0 {
			fail(L, fmt.Sprintf("calling '%s' on bad self (%s)", callee.Name, problem))
		}
	}
	fail(L, fmt.Sprintf("bad argument #%d to '%s' (%s)", n, cmp.Or(callee.Name, "?"), problem))
}

func badType(L *lua.LState, n int, wanted string) {
	got := "no value"
	if n <= L.GetTop() {
		got = L.Get(n).Type().String()
	}
	badArgument(L, n, wanted+" expected, got "+got)
}

func checkAny(L *lua.LState, n int) lua.LValue {
	if n > L.GetTop() {
		badArgument(L, n, "value expected")
	}
	return L.Get(n)
}

func checkString(L *lua.LState, n int) string {
	text, ok := ToString(L.Get(n))
	if !ok {
		badType(L, n, "string")
	}
	return text
}

func checkNumber(L *lua.LState, n int) float64 {
	value, ok := toNumber(L.Get(n))
	if !ok {
		badType(L, n, "number")
	}
	return value
}

func checkInteger(L *lua.LState, n int) int { return toInteger(checkNumber(L, n)) }

func checkTable(L *lua.LState, n int) *lua.LTable {
	t, ok := L.Get(n).(*lua.LTable)
	if !ok {
		badType(L, n, "table")
	}
	return t
}

func checkFunction(L *lua.LState, n int) *lua.LFunction {
	fn, ok := L.Get(n).(*lua.LFunction)
	if !ok {
		badType(L, n, "function")
	}
	return fn
}

// optional checks argument n, unless it is nil or absent.
func optional[T any](L *lua.LState, n int, check func(*lua.LState, int) T, fallback T) T {
	if L.Get(n) == lua.LNil {
		return fallback
	}
	return check(L, n)
}

// checkOption returns the index of argument n among options.
func checkOption(L *lua.LState, n int, fallback string, options ...string) int {
	name := optional(L, n, checkString, fallback)
	index := slices.Index(options, name)
	if index < 0 {
		badArgument(L, n, "invalid option '"+name+"'")
	}
	return index
}

func checkSize(L *lua.LState, size int) {
	if size > maxString {
		fail(L, "not enough memory: a string may hold 1 GB")
	}
}
