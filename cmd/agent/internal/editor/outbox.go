package editor

import (
	"strings"
	"sync"
)

// maxBacklog is how much output may be waiting before Wait holds a caller back.
// It is small, since the user must sit through it after stopping a flood.
const maxBacklog = 2 * frameBytes

// outbox gathers what is shown until the loop comes for it. However many calls
// that takes, they cost one job and one set of live rows.
type outbox struct {
	mu     sync.Mutex
	text   strings.Builder
	live   []string
	posted bool
	// taken is how much the loop has taken and not yet written.
	taken int
	// room is closed when the backlog is small again, and nil while it is.
	room chan struct{}
}

// put adds output, and reports whether the caller must post a job for the loop to take it.
func (o *outbox) put(text string, live []string) (first bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text.WriteString(ended(text))
	first, o.posted, o.live = !o.posted, true, live
	if o.room == nil && o.text.Len()+o.taken > maxBacklog {
		o.room = make(chan struct{})
	}
	return first
}

func (o *outbox) take() (text string, live []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	text, o.posted = o.text.String(), false
	o.text.Reset()
	o.taken += len(text)
	return text, o.live
}

// written notes how much the loop has left to write, and reports whether it had fallen behind.
func (o *outbox) written(left int) (behind bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.taken, behind = left, o.room != nil
	if behind && o.text.Len()+left <= maxBacklog {
		close(o.room)
		o.room = nil
	}
	return behind
}

func (o *outbox) awaited() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.room
}
