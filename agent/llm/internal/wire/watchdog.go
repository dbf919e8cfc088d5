package wire

import (
	"context"
	"errors"
	"time"
)

const (
	// idleStalls is how many times longer than silence keep-alives may last. They show
	// that the connection works, as it does while a model thinks unseen, but not that the model does.
	idleStalls = 3
	// lingerTime is how long a finished reply may take to send its usage and its end.
	lingerTime = 5 * time.Second
)

// watchdog cancels a request that gets nowhere. With a stall of zero it does nothing.
type watchdog struct {
	stall         time.Duration
	cancel        context.CancelCauseFunc
	silence, idle *time.Timer
}

func (w *watchdog) start() {
	if w.stall <= 0 {
		return
	}
	after := func(limit time.Duration, what string) *time.Timer {
		return time.AfterFunc(limit, func() { w.cancel(errors.New(what + " for " + limit.String())) })
	}
	w.silence = after(w.stall, "nothing arrived")
	w.idle = after(w.idleLimit(), "only keep-alives arrived")
}

func (w *watchdog) idleLimit() time.Duration {
	return max(w.stall, idleStalls*w.stall) // in case the product overflows
}

// heard notes that bytes have arrived.
func (w *watchdog) heard() {
	if w.silence != nil {
		w.silence.Reset(w.stall)
	}
}

// progressed notes that the reply has grown, or finished.
func (w *watchdog) progressed(finished bool) {
	switch {
	case w.idle == nil:
	case finished:
		w.idle.Reset(min(lingerTime, w.stall))
	default:
		w.idle.Reset(w.idleLimit())
	}
}

func (w *watchdog) stop() {
	if w.silence != nil {
		w.silence.Stop()
		w.idle.Stop()
	}
}
