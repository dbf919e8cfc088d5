package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// Watch follows one call. Every Watch must be finished, whether or not its call ran.
type Watch struct {
	store   *Store
	command bool
	// Names, if set, reports whether the call says that it changes a path. Other changes that the mirror finds
	// may be the user's.
	Names  func(path string) bool
	head   Head
	logged func()
	// The rest is set under store.ending.
	saved   []Change
	before  *snapshot
	refused refusal
	// claimed is the state up to which calls that overlap this one have recorded each path.
	claimed map[string]State
	// keptEarlier has the paths of which the keeper knew an older state when the call began.
	keptEarlier map[string]bool
}

// Begin saves what is needed to undo a call. targets are the absolute paths
// that a file tool will write, wherever they lie; workspace says that the call may
// change anything, unseen by the keeper. If Begin fails, the call must not run.
func (s *Store) Begin(ctx context.Context, targets []string, workspace bool) (*Watch, error) {
	w := &Watch{store: s, command: workspace, claimed: map[string]State{}, head: s.head(), logged: func() {}}
	s.mu.Lock()
	s.open = append(s.open, w)
	s.mu.Unlock()
	if err := w.begin(ctx, targets); err != nil {
		w.forget()
		return nil, fmt.Errorf("saving a checkpoint in %s: %w", s.mirror.dir, err)
	}
	return w, nil
}

func (w *Watch) begin(ctx context.Context, targets []string) (err error) {
	s := w.store
	if i := slices.IndexFunc(targets, func(target string) bool { return !filepath.IsAbs(target) }); i >= 0 {
		return fmt.Errorf("%s is not an absolute path", targets[i])
	}
	var before *snapshot
	if w.command {
		before, err = s.snapshotFor(ctx, w)
	}
	s.ending.Lock()
	defer s.ending.Unlock()
	w.before = before
	if err != nil && !errors.As(err, &w.refused) {
		return err
	}
	for _, path := range s.affectedPaths(targets) {
		state, err := s.capture(path)
		if err != nil {
			return err
		}
		w.saved = append(w.saved, Change{Path: path, Before: state, After: state})
	}
	w.keptEarlier = s.keeper.unrecorded()
	w.joinEarlier()
	w.moveLast()
	return ctx.Err()
}

// UndoTo takes content for what one of the targets held before the call, as an editor's unsaved text is.
func (w *Watch) UndoTo(path string, content []byte) (err error) {
	w.store.ending.Lock()
	defer w.store.ending.Unlock()
	i := slices.IndexFunc(w.saved, func(c Change) bool { return c.Path == path && c.Before.IsFile() })
	if i >= 0 {
		w.saved[i].Before.id, err = w.store.objects.put(content)
	}
	return err
}

// Refusal says why the mirror cannot cover the call. It is empty if it can.
func (w *Watch) Refusal() string { return string(w.refused) }

// Finish ends the watch, and gives log what has changed since Begin, in order of path. With a failure, that
// is what could be recorded. No other call ends meanwhile, since undo needs the log to have the changes in order.
func (w *Watch) Finish(log func(_ Record, failure error) error) error {
	s := w.store
	s.logging.Lock()
	defer s.logging.Unlock()
	if err := log(w.end()); err != nil {
		return err
	}
	w.logged() // until now, a kill would have brought the changes up again
	return nil
}

// Collect gives log what confined processes have changed outside any call, as in the background or
// before a kill. newTurn says that a turn begins now, which an undo must be able to go back to.
func (s *Store) Collect(newTurn bool, log func(Record) error) error {
	s.logging.Lock()
	defer s.logging.Unlock()
	s.ending.Lock()
	defer s.ending.Unlock()
	record, logged := s.takeKept(newTurn)
	if len(record.Changes)+len(record.Uncovered) > 0 {
		if err := log(record); err != nil {
			return err
		}
	}
	logged()
	return nil
}

// end takes no context, since an interrupted call needs undoing most.
func (w *Watch) end() (Record, error) {
	s := w.store
	s.ending.Lock()
	defer s.ending.Unlock()
	defer w.forget()
	defer s.pruneSoon()

	var record Record
	record, w.logged = s.takeKept(false)
	missed := gaps{dirs: s.dirs}
	changes, err := s.settle(w.saved)
	if w.before != nil {
		found, failure := w.commandChanges(&missed)
		if !errors.As(failure, &w.refused) {
			err = errors.Join(err, failure)
		}
		changes = append(changes, found...)
	}

	for _, c := range slices.CompactFunc(byPath(changes), func(a, b Change) bool { return a.Path == b.Path }) {
		remains := w.claim(&c)
		if !remains {
			continue
		}
		if c.Before.kind == other || c.After.kind == other {
			missed.add(unsaved, c.Path)
		} else {
			record.Changes = append(record.Changes, c)
		}
	}
	record.Uncovered = append(record.Uncovered, missed.phrases()...)
	if len(record.Changes) > 0 || missed.has(movedHead) {
		record.From, record.To = w.head, s.head()
		callMovedIt := record.From != record.To && slices.ContainsFunc(record.Changes, s.inGit)
		record.MovedHead = missed.has(movedHead) || callMovedIt
	}
	if w.refused != "" {
		record.Uncovered = append(record.Uncovered, "what commands changed, since "+string(w.refused))
	}
	if err != nil {
		err = fmt.Errorf("saving a checkpoint in %s: %w", s.mirror.dir, err)
	}
	return record, err
}

func (w *Watch) commandChanges(missed *gaps) ([]Change, error) {
	after, err := w.store.refresh(refreshOptions{alone: func() bool { return false }})
	if err != nil {
		return nil, err
	}
	changes, err := w.store.compare(w.before, after, missed)
	for i, c := range changes {
		// To bring back what was deleted, or to remove an empty folder, takes nothing from anyone.
		harmless := !c.After.Exists() || !c.Before.Exists() && c.After.IsFolder()
		changes[i].Unsure = !harmless && (w.Names == nil || !w.Names(c.Path))
	}
	// Another call may have recorded a change that this one then took back. The two snapshots do not show that.
	for path := range w.claimed {
		if state, ok := w.store.stateIn(after, path); ok {
			changes = append(changes, Change{Path: path, Before: state, After: state})
		}
	}
	return changes, err
}

func (w *Watch) forget() {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = slices.DeleteFunc(s.open, func(open *Watch) bool { return open == w })
}
