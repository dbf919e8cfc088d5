package api

import (
	"cmp"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

// clockKey names the entry of Lua's registry that UseFakeClock sets.
const clockKey = "agent.spawn"

// FakeClock holds the functions of agent.spawn until a test lets time pass. Its methods need the Lua lock.
type FakeClock struct{ timers []*timer }

// UseFakeClock gives the state one.
func UseFakeClock(L *lua.LState) *FakeClock {
	clock := &FakeClock{}
	L.G.Registry.RawSetString(clockKey, &lua.LUserData{Value: clock, Metatable: lua.LNil})
	return clock
}

// fakeClockOf is nil for a state in which time is real.
func fakeClockOf(L *lua.LState) *FakeClock {
	if data, ok := L.G.Registry.RawGetString(clockKey).(*lua.LUserData); ok {
		return data.Value.(*FakeClock)
	}
	return nil
}

func (clock *FakeClock) add(t *timer) (cancel func()) {
	clock.timers = append(clock.timers, t)
	return func() { clock.remove(t) }
}

func (clock *FakeClock) remove(t *timer) {
	clock.timers = slices.DeleteFunc(clock.timers, func(other *timer) bool { return other == t })
}

// Advance runs, in order, the functions that fall due within span, and stops at the first that fails.
func (clock *FakeClock) Advance(v *vm.VM, L *lua.LState, span time.Duration) error {
	for len(clock.timers) > 0 {
		first := slices.MinFunc(clock.timers, func(a, b *timer) int { return cmp.Compare(a.due, b.due) })
		step := min(first.due, span)
		span -= step
		for _, t := range clock.timers {
			t.due -= step
		}
		if first.due > 0 {
			return nil
		}
		first.due = first.every
		if first.every == 0 {
			clock.remove(first)
		}
		if _, err := v.Call(L, first.function); err != nil {
			return err
		}
	}
	return nil
}
