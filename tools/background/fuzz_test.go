package background

import (
	"testing"
	"time"
)

// A timing that is accepted never starts in the past, and its series moves on.
func FuzzTiming(f *testing.F) {
	f.Add("10m", "2d", uint32(0))
	f.Add("2:30pm", "30 2 * * 0-5", uint32(6_000_000))
	f.Add("2030-03-10 02:30", "*/7 * 29 feb ?", uint32(26_000_000))
	f.Add("", "TZ=UTC 1 2 3 4", uint32(1))
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		zone = time.UTC
	}
	f.Fuzz(func(t *testing.T, at, every string, seconds uint32) {
		now := time.Date(2026, 1, 1, 0, 0, int(seconds%100_000_000), 0, zone)
		parsed, err := parseTiming(at, every, now)
		if err != nil {
			return
		}
		due := parsed.first(now)
		if due.Before(now.Add(-justPast)) {
			t.Fatalf("at %v, %q and %q start at %v", now, at, every, due)
		}
		for i := 0; i < 3 && parsed.every != ""; i++ {
			next, err := nextRun(parsed.every, due, due)
			if err != nil {
				return // a 29th of February may be eight years off
			}
			if !next.After(due) {
				t.Fatalf("by %q, the run after %v is at %v", every, due, next)
			}
			due = next
		}
	})
}
