package wire

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatchdog(t *testing.T) {
	ping := func(x *Exchange) { _, _ = x.Read(make([]byte, 1)) }
	word := func(x *Exchange) {
		ping(x)
		x.watchdog.progressed(false)
	}
	for _, test := range []struct {
		name string
		// each happens ten times, 50 seconds apart.
		each func(*Exchange)
		want string
	}{
		{"silence", func(*Exchange) {}, "nothing arrived for 1m0s"},
		{"keep-alives", ping, "only keep-alives arrived for 3m0s"},
		{"a slow reply", word, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			x := &Exchange{body: io.NopCloser(strings.NewReader("0123456789")), room: 10}
			x.watchdog = watchdog{stall: time.Minute, cancel: cancel}
			x.watchdog.start()
			defer x.watchdog.stop()
			for range 10 {
				time.Sleep(50 * time.Second)
				test.each(x)
			}
			got := ""
			if ctx.Err() != nil {
				got = context.Cause(ctx).Error()
			}
			if got != test.want {
				t.Errorf("%s: got %q, want %q", test.name, got, test.want)
			}
		})
	}
}
