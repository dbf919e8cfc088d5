package sandbox

import (
	"sync"
	"sync/atomic"
)

// usage is what a sandbox's owner needs to know to replace it.
type usage struct {
	broken atomic.Bool

	mu      sync.Mutex
	running int
	retired bool
}

// IsBroken reports whether Check has failed. It starts nothing.
func (s *Sandbox) IsBroken() bool { return s.usage.broken.Load() }

// Retire closes the sandbox as soon as no job runs in it.
func (s *Sandbox) Retire() {
	s.usage.mu.Lock()
	defer s.usage.mu.Unlock()
	s.usage.retired = true
	s.closeIfDone()
}

func (s *Sandbox) countJob() (done func()) {
	s.usage.mu.Lock()
	defer s.usage.mu.Unlock()
	s.usage.running++
	return func() {
		s.usage.mu.Lock()
		defer s.usage.mu.Unlock()
		s.usage.running--
		s.closeIfDone()
	}
}

func (s *Sandbox) closeIfDone() {
	if s.usage.retired && s.usage.running == 0 {
		s.Close()
	}
}
