package tools

import (
	"maps"
	"sync"

	"agentrc/internal/fingerprint"
)

// Seen remembers the state in which the model last saw each file, so that a
// change by someone else is not overwritten. The zero value is ready to use.
type Seen struct {
	mu     sync.Mutex
	stamps map[string]fingerprint.Stamp
}

// Record takes the stamps of a result that reached the model.
func (s *Seen) Record(stamps map[string]fingerprint.Stamp) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stamps == nil {
		s.stamps = map[string]fingerprint.Stamp{}
	}
	maps.Copy(s.stamps, stamps)
}

// Has reports whether the model has seen the file, in any state.
func (s *Seen) Has(path string) bool { return s.Outdated(path, "") } // "" is the stamp of a missing file

// Outdated reports whether the model saw the file in a state other than now.
func (s *Seen) Outdated(path string, now fingerprint.Stamp) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	then, seen := s.stamps[path]
	return seen && then != now
}
