package vm

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func openString(v *VM) {
	functions := v.register("string", library{
		"byte":    stringByte,
		"char":    stringChar,
		"find":    stringFind,
		"format":  stringFormat,
		"gfind":   stringGmatch,
		"gmatch":  stringGmatch,
		"gsub":    stringGsub,
		"len":     func(L *lua.LState) int { return push(L, lua.LNumber(len(checkString(L, 1)))) },
		"lower":   changeCase('A', 'a'),
		"match":   stringMatch,
		"rep":     stringRep,
		"reverse": stringReverse,
		"sub":     stringSub,
		"upper":   changeCase('a', 'A'),
	})
	metatable := stringArithmetic().table(v.root)
	metatable.RawSetString("__index", functions)
	v.root.SetMetatable(lua.LString(""), metatable)
}

// fromStart turns a position that counts from the end into one that counts from 1.
func fromStart(position int, text string) int {
	if position < 0 {
		return max(0, position+len(text)+1)
	}
	return position
}

func substring(L *lua.LState, text string, first, last int) string {
	first, last = max(1, fromStart(first, text)), min(len(text), fromStart(last, text))
	if first > last {
		return ""
	}
	return slice(L, text, first-1, last)
}

// slice is text[start:end]. A small part is copied, or it would keep all of
// text in memory, where the memory limit does not see it.
func slice(L *lua.LState, text string, start, end int) string {
	if end-start < len(text)/2 {
		reserve(L, end-start)
		return strings.Clone(text[start:end])
	}
	return text[start:end]
}

func stringSub(L *lua.LState) int {
	text, first, last := checkString(L, 1), checkInteger(L, 2), optional(L, 3, checkInteger, -1)
	return push(L, lua.LString(substring(L, text, first, last)))
}

func stringByte(L *lua.LState) int {
	text, first := checkString(L, 1), optional(L, 2, checkInteger, 1)
	part := substring(L, text, first, optional(L, 3, checkInteger, first))
	if len(part) > maxResults {
		fail(L, "stack overflow (string slice too long)")
	}
	for i := range len(part) {
		L.Push(lua.LNumber(part[i]))
	}
	return len(part)
}

func stringChar(L *lua.LState) int {
	text := make([]byte, L.GetTop())
	for i := range text {
		code := checkInteger(L, i+1)
		if code < 0 || code > 255 {
			badArgument(L, i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return push(L, lua.LString(text))
}

// checkBytes copies an argument, and reserves room for the string that the copy will become.
func checkBytes(L *lua.LState, n int) []byte {
	text := checkString(L, n)
	reserve(L, 2*len(text))
	return []byte(text)
}

// changeCase maps only ASCII letters, so that other bytes survive.
func changeCase(from, to byte) lua.LGFunction {
	return func(L *lua.LState) int {
		text := checkBytes(L, 1)
		for i, c := range text {
			if c-from < 26 {
				text[i] = c - from + to
			}
		}
		return push(L, lua.LString(text))
	}
}

func stringRep(L *lua.LState) int {
	text, count := checkString(L, 1), max(0, min(checkInteger(L, 2), maxString+1))
	checkSize(L, len(text)*count)
	reserve(L, len(text)*count)
	return push(L, lua.LString(strings.Repeat(text, count)))
}

func stringReverse(L *lua.LState) int {
	text := checkBytes(L, 1)
	slices.Reverse(text)
	return push(L, lua.LString(text))
}
