package vm

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// defaultMaxGrowth is how much one Do may add to what its state holds. A loop that
	// keeps appending would otherwise take the machine's memory long before its time is up.
	defaultMaxGrowth = 1 << 30
	memoryInterval   = 50 * time.Millisecond
)

var errMemory = fmt.Errorf(
	"not enough memory: one run of Lua may take %d GiB; look for an endless loop or a huge result", defaultMaxGrowth>>30)

// memoryTimer says when running code should check its memory. It is idle while no code runs.
type memoryTimer struct{ armed, due atomic.Bool }

func (t *memoryTimer) arm() {
	if !t.armed.Swap(true) {
		time.AfterFunc(memoryInterval, func() { t.due.Store(true) })
	}
}

func (t *memoryTimer) restart() {
	t.due.Store(false)
	t.armed.Store(false)
	t.arm()
}

// memoryLimit bounds one call of Do. Only code that holds the lock touches its counts.
type memoryLimit struct {
	timer     *memoryTimer
	maxGrowth uint64
	stop      context.CancelCauseFunc
	// ceiling is the most that the state may hold. It is zero until the first measurement.
	ceiling uint64
	// measureAt is the count of allocatedBytes at which to measure next. It is zero until the first check.
	measureAt uint64
}

// Done is what the interpreter calls before each instruction. That is the only moment at which
// our code runs inside a Lua loop that calls nothing, and so the only one at which its values can be measured.
func (a *activation) Done() <-chan struct{} {
	if a.limit != nil && a.limit.timer.due.Load() && calledByInterpreter() {
		a.limit.check(a, 0)
		a.limit.timer.restart()
	}
	return a.Context.Done()
}

// calledByInterpreter reports whether Done's caller is the interpreter, which holds the lock.
// Blocking work calls Done too, from other goroutines, and must not touch Lua's values.
func calledByInterpreter() bool {
	caller, _, _, ok := runtime.Caller(2)
	return ok && runtime.FuncForPC(caller).Name() == "github.com/yuin/gopher-lua.mainLoopWithContext"
}

// check stops the run if the state, with more bytes, would have grown too much. Measuring is slow, so it waits
// until the process as a whole has allocated enough, and holds enough, for the state to have passed its ceiling.
func (l *memoryLimit) check(a *activation, more uint64) {
	leastStep := l.maxGrowth / 16
	if l.measureAt == 0 {
		l.measureAt = allocatedBytes() + leastStep
	}
	if allocatedBytes()+more < l.measureAt || heapBytes()+more < l.ceiling {
		return
	}
	held := heldBytes(a)
	if l.ceiling == 0 {
		l.ceiling = held + l.maxGrowth
	}
	if held+more > l.ceiling {
		// The estimate errs on the high side, but the state cannot hold more than the whole process.
		runtime.GC()
		held = min(held, heapBytes())
	}
	if held+more > l.ceiling {
		l.stop(errMemory)
		return
	}
	l.measureAt = allocatedBytes() + max(l.ceiling-held, more+leastStep)
}

// allocatedBytes counts all that the process has ever allocated.
func allocatedBytes() uint64 { return metric("/gc/heap/allocs:bytes") }

// heapBytes counts what the process holds now, garbage included.
func heapBytes() uint64 { return metric("/memory/classes/heap/objects:bytes") }

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
