package tools

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"sync"
)

// Stamp identifies one state of a file.
type Stamp string

// StampOf stamps a file as info describes it.
func StampOf(info fs.FileInfo) Stamp {
	return Stamp(fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano()))
}

// StampNow stamps the file at path. A missing file has the empty stamp.
func StampNow(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return StampOf(info)
}

// Seen remembers the state in which the model last saw each file, so that a
// change by someone else is not overwritten. The zero value is ready to use.
type Seen struct {
	mu     sync.Mutex
	stamps map[string]Stamp
}

// Record takes the stamps of a result that reached the model.
func (s *Seen) Record(stamps map[string]Stamp) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stamps == nil {
		s.stamps = map[string]Stamp{}
	}
	maps.Copy(s.stamps, stamps)
}

// Has reports whether the model has seen the file, in any state.
func (s *Seen) Has(path string) bool { return s.Outdated(path, "") }

// Outdated reports whether the model saw the file in a state other than now.
func (s *Seen) Outdated(path string, now Stamp) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	then, seen := s.stamps[path]
	return seen && then != now
}
