package vm

import (
	"context"
	"iter"
	"runtime"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

type status string

const (
	suspended status = "suspended"
	running   status = "running"
	normal    status = "normal"
	dead      status = "dead"
)

// coroutine runs on a goroutine of its own. gopher-lua's coroutines keep their
// state in a field that all goroutines share, leave registers invalid when a
// resume passes too few values, and break on a yield inside an iterator.
//
// Lua holds only a handle, an LState that never runs, so that the goroutine can
// be stopped when the handle is collected.
type coroutine struct {
	body   *lua.LFunction
	status status
	// handle and activation are set only while it runs.
	handle     *lua.LState
	activation *activation
	thread     *lua.LState
	// values are those passing through resume or yield.
	values []lua.LValue
	failed *failure

	next  func() (struct{}, bool)
	pause func(struct{}) bool
}

// coroutineSet holds the stop function of each coroutine that has started and
// not ended. It has its own lock because the collector uses it too.
type coroutineSet struct {
	mu    sync.Mutex
	stops map[*coroutine]func()
}

func (s *coroutineSet) add(co *coroutine, stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stops == nil {
		s.stops = map[*coroutine]func(){}
	}
	s.stops[co] = stop
}

func (s *coroutineSet) stop(co *coroutine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stop := s.stops[co]; stop != nil {
		delete(s.stops, co)
		stop()
	}
}

func (s *coroutineSet) stopAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for co, stop := range s.stops {
		if co.status == suspended {
			co.status = dead
			delete(s.stops, co)
			stop()
		}
	}
}

func openCoroutine(v *VM) {
	v.register("coroutine", library{
		"create": func(L *lua.LState) int { return push(L, newCoroutine(L)) },
		"resume": func(L *lua.LState) int {
			results, failed := v.resume(L, checkCoroutine(L), arguments(L, 2))
			return pushOutcome(L, results, failed)
		},
		"running": coroutineRunning,
		"status": func(L *lua.LState) int {
			return push(L, lua.LString(activationOf(checkCoroutine(L)).coroutine.status))
		},
		"wrap":  v.wrapCoroutine,
		"yield": coroutineYield,
	})
}

func newCoroutine(L *lua.LState) *lua.LState {
	body, ok := L.Get(1).(*lua.LFunction)
	if !ok || body.IsG {
		badArgument(L, 1, "Lua function expected")
	}
	handle := &lua.LState{Env: L.Env}
	handle.SetContext(&activation{Context: context.Background(), coroutine: &coroutine{body: body, status: suspended}})
	return handle
}

func checkCoroutine(L *lua.LState) *lua.LState {
	handle, ok := L.Get(1).(*lua.LState)
	if !ok || activationOf(handle).coroutine == nil {
		badArgument(L, 1, "coroutine expected")
	}
	return handle
}

func (v *VM) wrapCoroutine(L *lua.LState) int {
	handle := newCoroutine(L)
	resume := func(L *lua.LState) int {
		results, failed := v.resume(L, handle, arguments(L, 1))
		if failed == nil {
			return push(L, results...)
		}
		if message, ok := ToString(failed.value); ok {
			fail(L, message)
		}
		throw(L, failed.value)
		return 0
	}
	return push(L, L.NewClosure(resume, handle)) // as an upvalue, the memory limit sees it
}

func (v *VM) resume(L, handle *lua.LState, args []lua.LValue) ([]lua.LValue, *failure) {
	co := activationOf(handle).coroutine
	if co.status != suspended {
		return nil, &failure{value: lua.LString("cannot resume " + co.status + " coroutine")}
	}
	if co.next == nil {
		v.start(co, handle)
	}
	// It takes on the context of whoever resumes it, and so outlives that of its maker.
	a := below(L)
	if resumer := a.coroutine; resumer != nil {
		resumer.status = normal
		defer func() { resumer.status = running }()
	}
	a.coroutine = co
	co.status, co.handle, co.activation, co.values = running, handle, a, args
	_, paused := co.next()
	results := co.values
	co.status, co.handle, co.activation, co.values = suspended, nil, nil, nil
	if !paused {
		co.status = dead
		v.coroutines.stop(co)
	}
	if co.failed != nil {
		co.failed.thread.RemoveContext() // its traceback must not run on into the resumer's
	}
	return results, co.failed
}

func (v *VM) start(co *coroutine, handle *lua.LState) {
	var stop func()
	co.next, stop = iter.Pull(func(pause func(struct{}) bool) {
		co.pause = pause
		co.failed = v.protect(co.activation, func(L *lua.LState) {
			co.thread = L
			co.values = callAll(L, co.body, co.values)
		})
	})
	v.coroutines.add(co, stop)
	runtime.AddCleanup(handle, v.coroutines.stop, co)
}

func coroutineYield(L *lua.LState) int {
	co := activationOf(L).coroutine
	if co == nil || co.thread != L {
		throw(L, lua.LString("attempt to yield across metamethod/C-call boundary"))
	}
	co.values = arguments(L, 1)
	L.RemoveContext()
	if !co.pause(struct{}{}) {
		// It was stopped, perhaps without the lock: unwind, and touch nothing of Lua's.
		panic(&lua.ApiError{Object: lua.LNil})
	}
	co.activation.thread = L
	L.SetContext(co.activation)
	return push(L, co.values...)
}

func coroutineRunning(L *lua.LState) int {
	if co := activationOf(L).coroutine; co != nil {
		return push(L, co.handle)
	}
	return push(L, lua.LNil)
}
