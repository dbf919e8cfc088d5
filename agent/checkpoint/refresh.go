package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Warm starts to bring the mirror up to date in the background. Call it when a
// call that needs it may come soon: it acts once a minute at most.
func (s *Store) Warm() {
	if !s.due(&s.warmed, time.Minute) {
		return
	}
	s.background(func() {
		// A failure comes up again, and is reported, when a command needs the copy.
		_, _ = s.refresh(refreshOptions{thorough: true, alone: func() bool { return s.alone(nil) }})
		s.pruneSoon()
	})
}

// refusal is a reason to leave commands uncovered rather than to fail.
type refusal string

func (r refusal) Error() string { return string(r) }

func (s *Store) refresh(r refreshOptions) (*snapshot, error) {
	taken, err := s.mirror.refresh(s.life, r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.refusal = ""
	} else if refused, ok := errors.AsType[refusal](err); ok {
		s.refusal = refused
	}
	return taken, err
}

// snapshotFor returns the workspace as it is before a command, or a refusal.
func (s *Store) snapshotFor(ctx context.Context, w *Watch) (*snapshot, error) {
	slow := refusal(fmt.Sprintf("the workspace takes over %v to copy", s.limits.copyTimeout))
	s.mu.Lock()
	refused := s.refusal // stands until Warm finds otherwise
	if s.copyOverdue {
		refused = slow
	}
	s.mu.Unlock()
	if refused != "" {
		return nil, refused
	}

	// The copy goes on if the command stops waiting for it, so that a later one is covered.
	var taken *snapshot
	var err error
	done := make(chan struct{})
	started := s.background(func() {
		taken, err = s.refresh(refreshOptions{alone: func() bool { return s.alone(w) }})
		close(done)
	})
	if !started {
		return nil, s.life.Err()
	}
	select {
	case <-done:
		return taken, err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(s.limits.copyTimeout):
		s.setCopyOverdue(true)
		s.background(func() { <-done; s.setCopyOverdue(false) })
		return nil, slow
	}
}

func (s *Store) setCopyOverdue(overdue bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.copyOverdue = overdue
}

// alone reports whether no command but w's, if any, is under way.
func (s *Store) alone(w *Watch) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.open {
		if open != w && open.command {
			return false
		}
	}
	return true
}
