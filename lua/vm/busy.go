package vm

import (
	"context"
	"errors"
	"time"
)

// InBackground returns a context for Lua that nobody waits for. A loop in that would keep
// every hook waiting for the state, so it is ended.
func InBackground(ctx context.Context) context.Context {
	return WithScope(ctx, func(scope *Scope) { scope.MaxBusy = 5 * time.Second })
}

var errBusy = errors.New("it ran for too long without waiting, while all other Lua waited for it")

// busyTimer ends the code that holds the lock, once it has held it for too long. A nil one does nothing.
type busyTimer struct {
	timer *time.Timer
	limit time.Duration
}

func newBusyTimer(limit time.Duration, stop context.CancelCauseFunc) *busyTimer {
	if limit == 0 {
		return nil
	}
	return &busyTimer{time.AfterFunc(limit, func() { stop(errBusy) }), limit}
}

func (b *busyTimer) pause() {
	if b != nil {
		b.timer.Stop()
	}
}

func (b *busyTimer) restart() {
	if b != nil {
		b.timer.Reset(b.limit)
	}
}
