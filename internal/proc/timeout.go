package proc

import (
	"context"
	"time"
)

// minRecheck keeps a job that is paused just short of its time-out from being looked at without end.
const minRecheck = 10 * time.Millisecond

// withTimeout ends the context, with the cause context.DeadlineExceeded, when the job has had its time.
func (j Job) withTimeout(parent context.Context) (_ context.Context, cancel func()) {
	if j.Paused == nil {
		return context.WithTimeout(parent, j.Timeout)
	}
	ctx, end := context.WithCancelCause(parent)
	began, pausedBefore := time.Now(), j.Paused()
	go func() {
		for left := j.Timeout; left > 0; left = j.Timeout - time.Since(began) + j.Paused() - pausedBefore {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(left, minRecheck)):
			}
		}
		end(context.DeadlineExceeded)
	}()
	return ctx, func() { end(nil) }
}
