package vm

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// maxGrowth is how much the heap may grow during one Do. A loop that keeps
	// appending would otherwise take the machine's memory long before its time is up.
	maxGrowth      = 1 << 30
	memoryInterval = 50 * time.Millisecond
)

var errMemory = fmt.Errorf("not enough memory: one run of Lua may take %d GiB; look for an endless loop", maxGrowth>>30)

// run is one call of Do.
type run struct {
	stop context.CancelCauseFunc
	// ceiling is zero until the watch first sees the run. Only the watch uses it.
	ceiling uint64
}

// memoryWatch looks at the heap while Lua code runs, and costs nothing while none does.
type memoryWatch struct {
	running atomic.Pointer[run]
	armed   atomic.Bool
}

func (w *memoryWatch) follow(r *run) {
	w.running.Store(r)
	if !w.armed.Swap(true) {
		time.AfterFunc(memoryInterval, w.look)
	}
}

func (w *memoryWatch) look() {
	switch r := w.running.Load(); {
	case r == nil:
	case r.ceiling == 0:
		r.ceiling = heapSize() + maxGrowth
	case heapSize() > r.ceiling:
		runtime.GC() // garbage does not count
		if heapSize() > r.ceiling {
			r.stop(errMemory)
		}
	}
	w.armed.Store(false)
	if w.running.Load() != nil && !w.armed.Swap(true) {
		time.AfterFunc(memoryInterval, w.look)
	}
}

func heapSize() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
