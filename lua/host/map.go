package host

import (
	"context"
	"sync"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/vm"
)

const (
	defaultLimit = 8
	maxLimit     = 1000
)

// Map is the body of the Lua function name(list, fn, {limit}). It runs
// fn(item, i) for each item, limit at a time, and returns the results and the
// errors by index. branch gives each run its context, and done hears how it
// ended; either may be nil. Neither is called with the lock held.
func Map(
	v *vm.VM, L *lua.LState, name string,
	branch func(ctx context.Context, index int) context.Context, done func(index int, err error),
) int {
	c := call{L, name}
	items, function, limit := mapArguments(c)
	ctx, values, failures := L.Context(), make([]lua.LValue, len(items)), make([]error, len(items))
	run := func(index int) {
		ctx := ctx
		if branch != nil {
			ctx = branch(ctx, index)
		}
		failures[index-1] = v.Do(ctx, func(L *lua.LState) error {
			results, err := v.Call(L, function, items[index-1], lua.LNumber(index))
			if len(results) > 0 {
				values[index-1] = results[0]
			}
			return err
		})
		if done != nil {
			done(index, failures[index-1])
		}
	}
	v.Unlocked(func() {
		var next atomic.Int64
		var workers sync.WaitGroup
		for range min(limit, len(items)) {
			workers.Go(func() {
				for index := int(next.Add(1)); index <= len(items) && ctx.Err() == nil; index = int(next.Add(1)) {
					run(index)
				}
			})
		}
		workers.Wait()
	})
	vm.CheckContext(L)

	results, errs := newArray(L, len(items)), L.NewTable()
	for i, value := range values {
		if failures[i] != nil {
			errs.RawSetInt(i+1, lua.LString(failures[i].Error()))
		} else if value != nil {
			results.RawSetInt(i+1, value)
		}
	}
	L.Push(results)
	L.Push(errs)
	return 2
}

func mapArguments(c call) (items []lua.LValue, function lua.LValue, limit int) {
	list := c.table("the list", c.Get(1))
	for i := range list.Len() {
		items = append(items, list.RawGetInt(i+1))
	}
	if key, _ := list.Next(lua.LNil); len(items) == 0 && key != lua.LNil {
		c.fail("the first argument must be a list, not a table with named keys")
	}
	function = c.Get(2)
	if function.Type() != lua.LTFunction {
		c.wrongType("the second argument", "a function", function)
	}
	limit = defaultLimit
	if c.Get(3) == lua.LNil {
		return items, function, limit
	}
	c.table("the options", c.Get(3)).ForEach(func(key, value lua.LValue) {
		if key != lua.LString("limit") {
			c.check(suggest.Unknown("option", key.String(), []string{"limit"}))
		}
		number, ok := value.(lua.LNumber)
		if !ok || !(number >= 1 && number <= maxLimit) {
			c.fail("limit must be a number from 1 to %d", maxLimit)
		}
		limit = int(number)
	})
	return items, function, limit
}
