package agent

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// maxJobs ends code that starts jobs without end.
const maxJobs = 100

// jobs is the user's code that runs in the background. The zero value is ready.
type jobs struct {
	mu      sync.Mutex
	running map[*job]bool
	// wanted leaves out the jobs that were canceled and have yet to end.
	wanted atomic.Int32
}

type job struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// Go runs work in the background, until cancel is called or the session or its configuration ends.
func (a *Agent) Go(work func(context.Context)) (cancel func(), err error) {
	all := &a.jobs
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.wanted.Load() == maxJobs {
		return nil, fmt.Errorf("%d functions are in the background already", maxJobs)
	}
	if all.running == nil {
		all.running = map[*job]bool{}
	}
	ctx, end := context.WithCancel(context.Background())
	all.wanted.Add(1)
	cancel = sync.OnceFunc(func() {
		all.wanted.Add(-1)
		end()
	})
	started := &job{cancel, make(chan struct{})}
	all.running[started] = true
	go func() {
		defer close(started.done)
		defer cancel()
		work(ctx)
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.running, started)
	}()
	return cancel, nil
}

// stop ends every job, and any that one starts as it ends.
func (all *jobs) stop() {
	for {
		var last *job
		all.mu.Lock()
		for running := range all.running {
			running.cancel()
			last = running
		}
		all.mu.Unlock()
		if last == nil {
			return
		}
		<-last.done
	}
}
