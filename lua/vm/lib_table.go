package vm

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

func openTable(v *VM) {
	v.register("table", library{
		"concat":   tableConcat,
		"foreach":  tableForEach,
		"foreachi": tableForEachItem,
		"getn":     func(L *lua.LState) int { return push(L, lua.LNumber(length(checkTable(L, 1)))) },
		"insert":   tableInsert,
		"maxn":     tableMaxN,
		"remove":   tableRemove,
		"sort":     tableSort,
	})
}

func tableConcat(L *lua.LState) int {
	separator, t := optional(L, 2, checkString, ""), checkTable(L, 1)
	first, last := optional(L, 3, checkInteger, 1), optional(L, 4, checkInteger, length(t))
	out := NewBuilder(L)
	for i := first; i <= last; i++ {
		text, ok := ToString(item(t, i))
		if !ok {
			fail(L, fmt.Sprintf("invalid value (%s) at index %d in table for 'concat'", item(t, i).Type(), i))
		}
		if i > first {
			out.Add(separator)
		}
		out.Add(text)
	}
	return push(L, lua.LString(out.String()))
}

func tableInsert(L *lua.LState) int {
	t := checkTable(L, 1)
	end := length(t) + 1
	position := end
	if L.GetTop() == 3 {
		position = checkInteger(L, 2)
	} else if L.GetTop() != 2 {
		fail(L, "wrong number of arguments to 'insert'")
	}
	if 0 < position && position < end && end < lua.MaxArrayIndex {
		t.Insert(position, L.Get(-1))
		return 0
	}
	for i := end; i > position; i-- {
		CheckContext(L) // the position may be far below zero
		t.RawSetInt(i, item(t, i-1))
	}
	t.RawSetInt(position, L.Get(-1))
	return 0
}

func tableRemove(L *lua.LState) int {
	t := checkTable(L, 1)
	last := length(t)
	position := optional(L, 2, checkInteger, last)
	if position < 1 || position > last {
		return 0
	}
	if last < lua.MaxArrayIndex {
		return push(L, t.Remove(position))
	}
	removed := item(t, position)
	for i := position; i <= last; i++ {
		t.RawSetInt(i, item(t, i+1))
	}
	return push(L, removed)
}

func tableMaxN(L *lua.LState) int {
	var largest lua.LNumber
	checkTable(L, 1).ForEach(func(key, _ lua.LValue) {
		if n, ok := key.(lua.LNumber); ok {
			largest = max(largest, n)
		}
	})
	return push(L, largest)
}

func tableSort(L *lua.LState) int {
	t, order := checkTable(L, 1), optional(L, 2, checkFunction, nil)
	items := make([]lua.LValue, length(t))
	for i := range items {
		items[i] = item(t, i+1)
	}
	// The stable sort asks only whether the result is negative, so one call decides.
	slices.SortStableFunc(items, func(a, b lua.LValue) int {
		CheckContext(L)
		if order == nil && L.LessThan(a, b) || order != nil && lua.LVAsBool(callOne(L, order, a, b)) {
			return -1
		}
		return 0
	})
	for i, value := range items {
		t.RawSetInt(i+1, value)
	}
	return 0
}

func tableForEach(L *lua.LState) int {
	t, visit := checkTable(L, 1), checkFunction(L, 2)
	for key, value := t.Next(lua.LNil); key != lua.LNil; key, value = nextEntry(t, key) {
		if result := callOne(L, visit, key, value); result != lua.LNil {
			return push(L, result)
		}
	}
	return 0
}

func tableForEachItem(L *lua.LState) int {
	t, visit := checkTable(L, 1), checkFunction(L, 2)
	for i := range length(t) {
		if result := callOne(L, visit, lua.LNumber(i+1), item(t, i+1)); result != lua.LNil {
			return push(L, result)
		}
	}
	return 0
}
