package api

import (
	"context"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/caller"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
)

const minInterval = 100 * time.Millisecond

// timer is a function that agent.spawn was given.
type timer struct {
	function *lua.LFunction
	// due is the time until its next run.
	due, every time.Duration
}

func (a api) spawn(c *luaarg.Call) int {
	function, f := c.Function("the first argument", c.L.Get(1)), c.Options(2, reference.SpawnOptions.Keys()...)
	t := &timer{function: function, due: f.Seconds("after"), every: f.Seconds("every")}
	if f.Has("every") && t.every < minInterval {
		f.AtKey("every").Fail("every must be at least %v seconds", minInterval.Seconds())
	}
	if !f.Has("after") {
		t.due = t.every
	}
	cancel := func() {}
	if clock := fakeClockOf(c.L); clock != nil {
		cancel = clock.add(t)
	} else if !vm.SkipInDryRun(c.L, "spawn the function at "+c.Where) {
		cancel = a.start(c, t)
	}
	handle := c.L.CreateTable(0, 1)
	handle.RawSetString("cancel", c.L.NewFunction(func(*lua.LState) int {
		cancel()
		return 0
	}))
	return c.Push(handle)
}

// start takes nothing of the calling context but its limits, since the hook or the turn ends first.
func (a api) start(c *luaarg.Call, t *timer) (cancel func()) {
	main, outer, where := agentOf(c).Main(), vm.ScopeOf(c.L.Context()), c.Where
	cancel, err := main.Go(func(ctx context.Context) {
		ctx = vm.WithScope(vm.InBackground(caller.With(ctx, main)), func(scope *vm.Scope) { scope.Command = outer.Command })
		err := a.keepRunning(ctx, t)
		if ctx.Err() == nil && err != nil {
			main.Recorder().Warnf("%s: a function of agent.spawn failed, and does not run again: %v", where, vm.Traced(err))
		}
	})
	c.Check(err)
	return cancel
}

func (a api) keepRunning(ctx context.Context, t *timer) error {
	for wait := t.due; ; wait = t.every {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		err := a.vm.Do(ctx, func(L *lua.LState) error {
			_, err := a.vm.Call(L, t.function)
			return err
		})
		if err != nil || t.every == 0 {
			return err
		}
	}
}
