package proc

import (
	"context"
	"sync"
	"time"
)

// minRecheck keeps a job that is paused just short of its time-out from being looked at without end.
const minRecheck = 10 * time.Millisecond

// maxRecheck is short enough to tell a wait from a suspension.
const maxRecheck = time.Second

// withTimeout ends the context, with the cause context.DeadlineExceeded, when the job has had its time.
func (j Job) withTimeout(parent context.Context) (_ context.Context, cancel func()) {
	if j.Paused == nil {
		return context.WithTimeout(parent, j.Timeout)
	}
	ctx, end := context.WithCancelCause(parent)
	began, pausedBefore := time.Now(), j.Paused()
	go func() {
		for left := j.Timeout; left > 0; left = j.Timeout - time.Since(began) + j.Paused() - pausedBefore {
			slept := time.Now()
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(max(left, minRecheck), maxRecheck)):
			}
			if time.Since(slept) > 2*maxRecheck { // the agent was suspended, and the job may have waited for it
				began = began.Add(time.Since(slept))
			}
		}
		end(context.DeadlineExceeded)
	}()
	return ctx, func() { end(nil) }
}

// PauseFor adds a clock to Paused.
func (j *Job) PauseFor(clock func() time.Duration) {
	earlier := j.Paused
	j.Paused = clock
	if earlier != nil {
		j.Paused = func() time.Duration { return earlier() + clock() }
	}
}

// Stopwatch adds up the times for which it ran, one at a time. The zero value is stopped.
// It is safe for concurrent use.
type Stopwatch struct {
	mu      sync.Mutex
	earlier time.Duration
	since   time.Time
}

// Start runs it until stop is called.
func (w *Stopwatch) Start() (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since = time.Now()
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.earlier += time.Since(w.since)
		w.since = time.Time{}
	}
}

// Elapsed returns for how long it has run, in all.
func (w *Stopwatch) Elapsed() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.since.IsZero() {
		return w.earlier
	}
	return w.earlier + time.Since(w.since)
}
