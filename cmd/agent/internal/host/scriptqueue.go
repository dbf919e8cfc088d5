package host

import (
	"fmt"
	"sync"
)

// maxQueued ends hooks that answer each command with another.
const maxQueued = 50

// scripted holds the slash commands that the user's Lua runs.
type scripted struct {
	mu     sync.Mutex
	queued []string
	// begun counts those that were queued since Submit last ended.
	begun int
}

func (s *scripted) queue(text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.begun == maxQueued {
		return fmt.Errorf("%d commands have been queued in a row", maxQueued)
	}
	s.queued, s.begun = append(s.queued, text), s.begun+1
	return nil
}

func (s *scripted) next() (text string, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queued) == 0 {
		return "", false
	}
	text, s.queued = s.queued[0], s.queued[1:]
	return text, true
}

func (s *scripted) takeAll() (queued []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queued, s.queued = s.queued, nil
	return queued
}

func (s *scripted) hasQueued() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queued) > 0
}

func (s *scripted) resetCount() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begun = len(s.queued)
}
