package editor

import (
	"context"
	"time"
)

// slowLookup is how long a lookup may take before the menu says that it is under way.
const slowLookup = 150 * time.Millisecond

// A Lookup is a search for completions that may take any time, so that nothing waits for it.
// Its context ends when the user leaves the word.
type Lookup func(context.Context) Completions

// runningLookup is the one that a menu awaits.
type runningLookup struct {
	cancel context.CancelFunc
	start  int
	// tabbed is the draft up to the cursor as it was at a Tab, which completes once the answer has come.
	tabbed string
}

func (m *menu) stopLookup() {
	if m.lookup != nil {
		m.lookup.cancel()
		m.lookup = nil
	}
}

// lookUp reports whether the word before the cursor is a lookup's, and starts that unless one runs for
// the word. That one is left to finish, since it may be fetching what the next would fetch again.
func (l *loop) lookUp() bool {
	m, before := &l.menu, l.beforeCursor()
	start, lookup := 0, Lookup(nil)
	if l.opts.Lookup != nil {
		start, lookup = l.opts.Lookup(before)
	}
	if m.lookup != nil && (lookup == nil || m.lookup.start != start) {
		m.stopLookup()
		m.fill("", Completions{})
	}
	if lookup == nil || m.lookup != nil || m.before == before {
		return lookup != nil
	}
	if m.Start != start {
		m.fill("", Completions{})
	}
	ctx, cancel := context.WithCancel(context.Background())
	running := &runningLookup{cancel: cancel, start: start}
	m.lookup = running
	ifAwaited := func(job func()) {
		l.jobs.post(func() {
			if m.lookup == running {
				job()
			}
		})
	}
	slow := time.AfterFunc(slowLookup, func() { ifAwaited(func() { m.Note = "searching…" }) })
	l.beside(func() {
		found := lookup(ctx)
		slow.Stop()
		found.Start, found.foreign = start, true
		ifAwaited(func() { l.endLookup(before, found) })
	})
	return true
}

func (l *loop) endLookup(before string, found Completions) {
	m := &l.menu
	tabbed := m.lookup.tabbed == l.beforeCursor()
	m.stopLookup()
	m.fill(before, found)
	l.drawnAt = time.Time{} // no waiting for the next frame
	if tabbed && l.question == nil {
		l.complete()
	}
	l.refreshMenu()
}
