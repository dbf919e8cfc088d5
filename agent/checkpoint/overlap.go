package checkpoint

import (
	"slices"
)

// claim makes a change start where the records of its path stop, and reports
// whether anything is left of it. Calls that overlap see the same change; the
// first to end records it, so that the log stays an unbroken chain.
func (w *Watch) claim(c *Change) bool {
	s := w.store
	s.mu.Lock()
	open := slices.Clone(s.open)
	s.mu.Unlock()
	if state, ok := w.claimed[c.Path]; ok {
		c.Before = state
	}
	if s.equal(c.Path, c.Before, c.After) {
		return false
	}
	for _, earlier := range open[:max(0, slices.Index(open, w))] {
		if state, ok := earlier.unrecorded(c.Path); ok {
			c.Before = state
			break
		}
	}
	for _, overlapping := range open {
		if overlapping != w {
			overlapping.claimed[c.Path] = c.After
		}
	}
	return !c.cancelsOut()
}

// unrecorded returns the state from which this call would record a path, if it knows one.
func (w *Watch) unrecorded(path string) (State, bool) {
	if state, ok := w.claimed[path]; ok {
		return state, true
	}
	if i := slices.IndexFunc(w.saved, func(c Change) bool { return c.Path == path }); i >= 0 {
		return w.saved[i].Before, true
	}
	if w.before == nil {
		return State{}, false
	}
	return w.store.stateIn(w.before, path)
}

func (s *Store) stateIn(taken *snapshot, path string) (State, bool) {
	e, ok := taken.find(path)
	if !ok {
		return State{}, false
	}
	state, err := s.keep(taken, e)
	return state, err == nil
}

// takeKept takes the keeper's changes, which the calls under way then do not record again.
func (s *Store) takeKept(newTurn bool) (_ Record, logged func()) {
	record, logged := s.keeper.take(newTurn)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.open {
		for _, c := range record.Changes {
			if _, knows := open.claimed[c.Path]; knows || open.command || open.saves(c.Path) {
				open.claimed[c.Path] = c.After
			}
		}
	}
	return record, logged
}

func (w *Watch) saves(path string) bool {
	return slices.ContainsFunc(w.saved, func(c Change) bool { return c.Path == path })
}
