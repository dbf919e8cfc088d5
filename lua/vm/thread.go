package vm

import (
	"context"

	lua "github.com/yuin/gopher-lua"
)

const (
	// maxNesting bounds protected calls and coroutines inside one another, as lua5.1 does.
	maxNesting = 200
	maxIdle    = 16
)

func newRoot() *lua.LState {
	root := lua.NewState(lua.Options{
		SkipOpenLibs:        true,
		RegistrySize:        256,
		RegistryMaxSize:     1 << 22,
		RegistryGrowStep:    4096,
		CallStackSize:       20000,
		MinimizeStackMemory: true,
	})
	root.G.MainThread = root
	return root
}

// activation says on whose behalf a thread runs. It is the thread's context,
// since that is the only place on an LState where anything can be kept.
type activation struct {
	context.Context
	thread *lua.LState
	// caller is the thread that waits for this one; nil under Do.
	caller *lua.LState
	depth  int
	// coroutine is the innermost one running, if any.
	coroutine *coroutine
	// module is the name that require is loading on this thread.
	module string
	limit  *memoryLimit
}

type activationKey struct{}

func (a *activation) Value(key any) any {
	if key == (activationKey{}) {
		return a
	}
	return a.Context.Value(key)
}

func activationOf(L *lua.LState) *activation {
	if ctx := L.Context(); ctx != nil {
		if a, ok := ctx.Value(activationKey{}).(*activation); ok {
			return a
		}
	}
	return &activation{}
}

// below returns the activation for a thread that L is about to wait for.
func below(L *lua.LState) *activation {
	above, ctx := activationOf(L), L.Context()
	if ctx == context.Context(above) {
		// The context is asked at every instruction, so its chain must not grow.
		ctx = above.Context
	}
	return &activation{Context: ctx, caller: L, depth: above.depth + 1, coroutine: above.coroutine, limit: above.limit}
}

// failure is an error as Lua sees it.
type failure struct {
	value lua.LValue
	// thread still has the frames that were running.
	thread *lua.LState
}

// protect runs f on a thread of its own, because an error detaches the upvalues
// of every frame on its thread. A thread that failed is never used again.
func (v *VM) protect(a *activation, f func(L *lua.LState)) (failed *failure) {
	L := v.takeThread()
	a.thread = L
	L.SetContext(a)
	defer func() {
		if thrown := recover(); thrown != nil {
			failed = &failure{value: errorValue(L, thrown), thread: L}
		}
	}()
	if a.depth > maxNesting {
		Raise(L, "stack overflow")
	}
	f(L)
	L.SetTop(0)
	L.RemoveContext()
	if len(v.idle) < maxIdle {
		v.idle = append(v.idle, L)
	}
	return nil
}

// takeThread reuses a thread if it can: a new one costs 30 KB.
func (v *VM) takeThread() *lua.LState {
	if last := len(v.idle) - 1; last >= 0 {
		L := v.idle[last]
		v.idle[last], v.idle = nil, v.idle[:last]
		L.Env = v.root.Env
		return L
	}
	L, _ := v.root.NewThread()
	// The default also writes out a traceback, which pcall would throw away.
	L.Panic = func(L *lua.LState) { panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: L.Get(-1)}) }
	return L
}

// try is a protected call.
func (v *VM) try(a *activation, fn lua.LValue, args ...lua.LValue) (results []lua.LValue, failed *failure) {
	failed = v.protect(a, func(L *lua.LState) { results = callAll(L, fn, args) })
	return results, failed
}

// callAll calls fn on an empty thread and returns all its results.
func callAll(L *lua.LState, fn lua.LValue, args []lua.LValue) []lua.LValue {
	if !isCallable(L, fn) {
		throw(L, lua.LString(misuse("call", noName, fn.Type().String())))
	}
	L.Push(fn)
	L.Call(push(L, args...), lua.MultRet)
	return arguments(L, 1)
}

// callOne calls fn, unprotected, and returns its first result.
func callOne(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	CheckContext(L) // fn may be a library function, which runs no instruction
	L.Push(fn)
	L.Call(push(L, args...), 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

func isCallable(L *lua.LState, value lua.LValue) bool {
	return value.Type() == lua.LTFunction || L.GetMetaField(value, "__call").Type() == lua.LTFunction
}
