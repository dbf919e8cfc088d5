package proc

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPausedTimeOutDoesNotRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		paused := func() time.Duration { return time.Minute + min(time.Since(began), time.Hour) }
		ctx, cancel := Job{Timeout: time.Minute, Paused: paused}.withTimeout(t.Context())
		defer cancel()
		<-ctx.Done()
		// The bubble's clock is not the machine's.
		if took := time.Since(began); took != time.Hour+time.Minute || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("it ended after %v, by %v", took, context.Cause(ctx))
		}
	})
}
