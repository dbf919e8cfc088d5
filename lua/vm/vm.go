// Package vm is gopher-lua, made to agree with lua5.1 and safe to share
// between goroutines. It keeps the library's values and virtual machine, mends
// what goes into its compiler, and brings a standard library of its own.
package vm

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
	"agentrc/lua/vm/internal/compile"
)

// ErrClosed is what Do returns after Close.
var ErrClosed = errors.New("the Lua state is closed")

// Options replace the process's own state, which Lua never touches.
type Options struct {
	// Dir is where relative paths start.
	Dir string
	// Environ is the agent's own environment, credentials included.
	Environ []string
	// Launcher starts every command. If it is nil, none can run.
	Launcher *proc.Launcher
	// Output takes print, io.write, io.stdout and io.stderr, one write at a time.
	Output io.Writer
	// Module finds the source for require(name) once package.loaded and
	// package.preload have none. It is called with the lock held.
	Module func(name string) (chunkName string, source []byte, err error)
}

// VM is one Lua state behind one lock. Only Do and Close may be called without
// holding it.
type VM struct {
	options Options
	output  io.Writer
	// lock is a channel, so that the wait for it can be given up.
	lock     chan struct{}
	root     *lua.LState
	helpers  map[compile.Helper]*lua.LFunction
	idle     []*lua.LState
	declared map[string]Journaling
	// assigned holds the NAME=value entries that Lua has set.
	assigned    []string
	memoryTimer memoryTimer
	maxGrowth   uint64
	// busy is that of the code which holds the lock.
	busy *busyTimer

	// alive ends at Close, and with it the commands of io.popen.
	alive      context.Context
	end        context.CancelFunc
	commands   sync.WaitGroup
	coroutines coroutineSet
}

// New returns a state with the standard library.
func New(options Options) *VM {
	v := &VM{options: options, output: io.Discard, lock: make(chan struct{}, 1), root: newRoot()}
	if options.Output != nil {
		v.output = &serialWriter{to: options.Output}
	}
	v.alive, v.end = context.WithCancel(context.Background())
	v.maxGrowth = defaultMaxGrowth
	v.declared = map[string]Journaling{}
	v.helpers = operators(v.root)
	openBase(v)
	openLoading(v)
	openCoroutine(v)
	openString(v)
	openTable(v)
	openMath(v)
	openOS(v)
	openIO(v)
	openDebug(v)
	return v
}

// Close ends the commands that io.popen left running, and suspended coroutines.
// It takes the lock, so it must not be called from inside Do.
func (v *VM) Close() {
	v.lock <- struct{}{}
	defer v.unlock()
	v.end()
	v.commands.Wait()
	v.coroutines.stopAll()
}

func (v *VM) unlock() { <-v.lock }

// Do takes the lock and runs f on a thread bound to ctx, which f must not keep.
// A Lua error or a panic inside f is returned as an *Error. Ending ctx stops
// the Lua code, whatever pcall it is in, and the error then wraps ctx's.
func (v *VM) Do(ctx context.Context, f func(L *lua.LState) error) error {
	select {
	case v.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer v.unlock()
	if v.alive.Err() != nil {
		return ErrClosed
	}
	err := ctx.Err()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	v.busy = newBusyTimer(ScopeOf(ctx).MaxBusy, stop)
	defer v.busy.pause()
	v.memoryTimer.arm()
	limit := &memoryLimit{timer: &v.memoryTimer, maxGrowth: v.maxGrowth, stop: stop}
	failed := v.protect(&activation{Context: ctx, limit: limit}, func(L *lua.LState) { err = f(L) })
	if failed != nil {
		err = v.report(failed)
	}
	cause := context.Cause(ctx)
	if failure, ok := errors.AsType[*Error](err); ok && (errors.Is(cause, errMemory) || errors.Is(cause, errBusy)) {
		// It is the code's own fault, not to be taken for the user's interrupt.
		position, _, _ := strings.Cut(failure.Message, ": ")
		failure.Message = position + ": " + cause.Error()
		failure.Value, failure.interrupted = lua.LString(failure.Message), nil
	}
	return err
}

// Unlocked runs blocking work, called from a host function, with the lock
// released. Other Lua code runs meanwhile, so f must touch no Lua value.
func (v *VM) Unlocked(f func()) {
	busy := v.busy
	busy.pause()
	v.unlock()
	defer func() {
		v.lock <- struct{}{}
		v.busy = busy
		busy.restart()
	}()
	f()
}

// Load compiles source, which may be UTF-16, and start with a BOM or a #! line.
func (v *VM) Load(L *lua.LState, chunkName string, source []byte) (*lua.LFunction, error) {
	proto, err := compile.Source(chunkName, source, v.helpers)
	if err != nil {
		return nil, &Error{Message: err.Error(), Value: lua.LString(err.Error())}
	}
	return L.NewFunctionFromProto(proto), nil
}

// Call calls fn and returns its results, or an *Error. Use it instead of
// L.PCall, which on an error detaches the upvalues of the functions still running.
func (v *VM) Call(L *lua.LState, fn lua.LValue, args ...lua.LValue) ([]lua.LValue, error) {
	results, failed := v.try(below(L), fn, args...)
	if failed != nil {
		return nil, v.report(failed)
	}
	return results, nil
}

// serialWriter lets Lua and the commands that it starts share a writer.
type serialWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *serialWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}

// Busy reports whether Lua code is running at this moment, rather than waiting
// in Unlocked. It may be called without the lock.
func (v *VM) Busy() bool { return len(v.lock) > 0 }
