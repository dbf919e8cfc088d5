package vm

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm/internal/compile"
)

// operators returns the functions that compiled code calls.
func operators(L *lua.LState) map[compile.Helper]*lua.LFunction {
	return map[compile.Helper]*lua.LFunction{
		compile.Concat:    L.NewFunction(concatOperator),
		compile.Length:    L.NewFunction(lengthOperator),
		compile.Modulo:    L.NewFunction(arithmetic("__mod", modulo)),
		compile.LoopBound: L.NewFunction(loopBound),
		compile.Pass:      L.NewFunction((*lua.LState).GetTop),
		compile.Append:    L.NewFunction(appendItems),
	}
}

// stringArithmetic returns metamethods for strings. Without them the virtual
// machine converts by Go's rules, and "010" + 0 is 8.
func stringArithmetic() library {
	return library{
		"__add": arithmetic("__add", func(a, b float64) float64 { return a + b }),
		"__sub": arithmetic("__sub", func(a, b float64) float64 { return a - b }),
		"__mul": arithmetic("__mul", func(a, b float64) float64 { return a * b }),
		"__div": arithmetic("__div", func(a, b float64) float64 { return a / b }),
		"__pow": arithmetic("__pow", math.Pow),
		"__unm": func(L *lua.LState) int {
			n, ok := toNumber(L.Get(1))
			if !ok {
				badOperand(L, doArithmetic, 1)
			}
			return push(L, lua.LNumber(-n))
		},
	}
}

// modulo is Lua 5.1's formula. The conversion keeps the product from being fused.
func modulo(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

func arithmetic(event string, apply func(a, b float64) float64) lua.LGFunction {
	return func(L *lua.LState) int {
		left, right := L.Get(1), L.Get(2)
		a, leftOK := toNumber(left)
		b, rightOK := toNumber(right)
		if leftOK && rightOK {
			return push(L, lua.LNumber(apply(a, b)))
		}
		for _, operand := range []lua.LValue{left, right} {
			handler := L.GetMetaField(operand, event)
			// A string's handler is this function, unless Lua code has set another.
			if fn, ok := handler.(*lua.LFunction); handler == lua.LNil || ok && fn.IsG && operand.Type() == lua.LTString {
				continue
			}
			return push(L, callOne(L, handler, left, right))
		}
		if leftOK {
			return badOperand(L, doArithmetic, 2)
		}
		return badOperand(L, doArithmetic, 1)
	}
}

// badOperand blames argument n of an operator's function.
func badOperand(L *lua.LState, action string, n int) int {
	caller, _ := frameAt(L, 1)
	fail(L, misuse(action, caller.operand(n-1), L.Get(n).Type().String()))
	return 0
}

// concatOperator works from the right, joining each run of text in one go.
func concatOperator(L *lua.LState) int {
	for last := L.GetTop(); last > 1; last = L.GetTop() {
		first := last + 1
		for first > 1 && lua.LVCanConvToString(L.Get(first-1)) {
			first--
		}
		var joined lua.LValue
		if first < last {
			joined = joinArguments(L, first, last)
		} else {
			first, joined = last-1, concatByHandler(L, last-1)
		}
		L.Replace(first, joined)
		L.SetTop(first)
	}
	return 1
}

func joinArguments(L *lua.LState, first, last int) lua.LValue {
	parts := make([]string, 0, 8)
	size := 0
	for n := first; n <= last; n++ {
		part, _ := ToString(L.Get(n))
		parts, size = append(parts, part), size+len(part)
	}
	checkSize(L, size)
	reserve(L, size)
	return lua.LString(strings.Join(parts, ""))
}

func concatByHandler(L *lua.LState, n int) lua.LValue {
	left, right := L.Get(n), L.Get(n+1)
	for _, operand := range []lua.LValue{left, right} {
		if handler := L.GetMetaField(operand, "__concat"); handler != lua.LNil {
			return callOne(L, handler, left, right)
		}
	}
	if lua.LVCanConvToString(left) {
		n++
	}
	badOperand(L, "concatenate", n)
	return lua.LNil
}

func lengthOperator(L *lua.LState) int {
	switch value := L.Get(1).(type) {
	case lua.LString:
		return push(L, lua.LNumber(len(value)))
	case *lua.LTable:
		return push(L, lua.LNumber(length(value)))
	default:
		if handler := L.GetMetaField(value, "__len"); handler != lua.LNil {
			return push(L, callOne(L, handler, value))
		}
		return badOperand(L, "get length of", 1)
	}
}

func loopBound(L *lua.LState) int {
	n, ok := toNumber(L.Get(1))
	if !ok {
		fail(L, "'for' "+L.ToString(2)+" must be a number")
	}
	return push(L, lua.LNumber(n))
}

func appendItems(L *lua.LState) int {
	t, count := L.ToTable(1), L.ToInt(2)
	for i, value := range arguments(L, 3) {
		t.RawSetInt(count+1+i, value)
	}
	return push(L, t)
}
