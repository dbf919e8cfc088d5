package script

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

// limits bound one script.
type limits struct {
	// Time is processor time in the script itself.
	Time time.Duration
	// These are in bytes. Arguments bounds those of one call.
	Memory, Output, Arguments int
	Calls                     int
}

const (
	megabyte = 1 << 20
	// maxConcurrentCalls bounds the calls under way, however many branches wait.
	maxConcurrentCalls = 16
	checkInterval      = 10 * time.Millisecond
	// overtime is how long a script that is out of time has to stop at a line that can be named.
	overtime = 500 * time.Millisecond
)

func standardLimits() limits {
	return limits{Time: 5 * time.Second, Memory: 256 * megabyte, Output: megabyte, Arguments: 16 * megabyte, Calls: 1000}
}

// tuneRuntime keeps the child's own collector from using up the script's limits.
func (l limits) tuneRuntime() {
	debug.SetMemoryLimit(int64(l.Memory) * 3 / 4)
	// Lua uses one processor. The collector would keep all the others busy.
	runtime.GOMAXPROCS(1)
}

// watchMemory returns when ctx ends or the process passes the limit. It runs in
// the parent, since filling one huge string can stall every goroutine of the
// child. A resource limit will not do: macOS ignores those on memory.
func watchMemory(ctx context.Context, pid, limit int) error {
	for ticks := time.Tick(checkInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		used, err := memoryOf(pid)
		switch {
		case used > limit:
			return fmt.Errorf("the script passed its memory limit of %d MB; keep less data at a time", limit/megabyte)
		case err != nil && !errors.Is(err, syscall.ESRCH):
			return fmt.Errorf("the script's memory cannot be measured: %w", err)
		}
	}
}

// watchTime waits for the script's end, or gives up on one that is out of time and will not stop.
func (c *child) watchTime(ctx context.Context, ended <-chan error) error {
	var spent time.Duration
	for ticks, before := time.Tick(checkInterval), processorTime(); ; {
		select {
		case err := <-ended:
			return err
		case <-ticks:
		}
		now := processorTime()
		// These checks and the collector use time too, which would add up over a long wait at a prompt.
		if c.switched.Swap(false) || c.vm.Busy() {
			spent += now - before
		}
		before = now
		if spent > c.Limits.Time {
			c.stop(fmt.Errorf("the script passed its time limit of %v, not counting waits for tools; "+
				"look for an endless loop or a slow pattern", c.Limits.Time))
		}
		if spent > c.Limits.Time+overtime {
			return context.Cause(ctx)
		}
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
