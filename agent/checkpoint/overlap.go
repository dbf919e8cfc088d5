package checkpoint

import (
	"maps"
	"slices"
)

// claim makes a change start where the records of its path stop, and reports
// whether anything is left of it. Calls that overlap see the same change; the
// first to end records it, so that the log stays an unbroken chain.
func (w *Watch) claim(c *Change) bool {
	s := w.store
	open := s.openWatches()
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
	open := s.openWatches()
	for i := range record.Changes {
		c := &record.Changes[i]
		s.extendBack(c, open)
		// How the command left a file is unknown if a file tool has replaced it. That call's record covers the rest.
		if c.After.kind == other && slices.ContainsFunc(open, func(w *Watch) bool { return w.saves(c.Path) }) {
			c.After = c.Before
		}
		for _, w := range open {
			if _, knows := w.claimed[c.Path]; knows || w.command || w.saves(c.Path) {
				w.claimed[c.Path] = c.After
			}
		}
	}
	return record, logged
}

// extendBack makes a change of the keeper's include what a call under way had done to the path before,
// as when a hook formats the file that an edit has just written.
func (s *Store) extendBack(c *Change, open []*Watch) {
	for _, w := range open {
		if _, claimed := w.claimed[c.Path]; w.keptEarlier[c.Path] && !claimed {
			return
		}
		state, known := w.unrecorded(c.Path)
		if !known {
			continue
		}
		if state.kind != other && !s.equal(c.Path, state, c.Before) {
			c.Before, c.Unsure = state, w.command && (w.Names == nil || !w.Names(c.Path))
		}
		return
	}
}

// openWatches lists the calls under way, in the order in which they saw the files.
func (s *Store) openWatches() []*Watch {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.open)
}

// joinEarlier makes a command start from the same snapshot as one that is under way.
// Its own may show that one's work half done, such as a temporary file, which undo would then bring back.
func (w *Watch) joinEarlier() {
	for _, earlier := range w.store.openWatches() {
		if w.before != nil && earlier != w && earlier.before != nil {
			w.before, w.keptEarlier = earlier.before, earlier.keptEarlier
			maps.Copy(w.claimed, earlier.claimed)
			return
		}
	}
}

// moveLast puts a call behind those that began while it looked at the files, since it may have seen their work.
func (w *Watch) moveLast() {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = append(slices.DeleteFunc(s.open, func(open *Watch) bool { return open == w }), w)
}

func (w *Watch) saves(path string) bool {
	return slices.ContainsFunc(w.saved, func(c Change) bool { return c.Path == path })
}
