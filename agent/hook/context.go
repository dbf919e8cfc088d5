package hook

import (
	"context"
	"time"
)

// running is a hook that is under way. A hook can make calls that run more
// hooks, so the context holds a stack of them.
type running struct {
	index   int
	timer   *time.Timer
	timeout time.Duration
}

type runningKey struct{}

func runningIn(ctx context.Context) []running {
	stack, _ := ctx.Value(runningKey{}).([]running)
	return stack
}

func withRunning(ctx context.Context, stack []running) context.Context {
	return context.WithValue(ctx, runningKey{}, stack)
}

// IsRunning reports whether the calling code is a hook's, or was called by one.
func IsRunning(ctx context.Context) bool { return len(runningIn(ctx)) > 0 }

// StopTimers keeps the running hooks from timing out while they wait for the user.
// restart gives them their whole time again.
func StopTimers(ctx context.Context) (restart func()) {
	stack := runningIn(ctx)
	for _, h := range stack {
		h.timer.Stop()
	}
	return func() {
		for _, h := range stack {
			h.timer.Reset(h.timeout)
		}
	}
}

// interruptGrace lets a quick hook, such as an audit log, see what was interrupted.
const interruptGrace = 50 * time.Millisecond

// WithGrace returns a context that ends shortly after ctx does.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}
