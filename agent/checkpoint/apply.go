package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Apply makes changes from a Plan, and first saves whatever each replaces. It
// skips a path that has changed since, that lies behind a link or a file, or
// whose folder is not empty. It gives what it did to record, and returns that,
// with an error too: planning and applying it is a redo. If the disk is full or
// record fails, it takes all back, as Recover does if a kill comes before the receipt.
func (s *Store) Apply(ctx context.Context, changes []Change, receipt Receipt, record func(done []Change) error) ([]Change, error) {
	for _, c := range changes {
		if _, err := s.capture(c.Path); err != nil {
			return nil, err
		}
	}
	spare, finish, err := s.intend(changes, receipt)
	if err != nil {
		return nil, err
	}
	done, err := s.apply(ctx, changes, spare)
	if err == nil || len(done) > 0 && !diskFull(err) {
		unlogged := record(done)
		if err = errors.Join(err, unlogged); unlogged == nil {
			finish()
			return done, err
		}
	}
	if _, failure := s.apply(context.WithoutCancel(ctx), Reversed(done), spare); failure != nil {
		return nil, fmt.Errorf("%w; and not all could be put back, which the next start will try again: %w", err, failure)
	}
	finish()
	return nil, fmt.Errorf("nothing was changed: %w", err)
}

func diskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func (s *Store) apply(ctx context.Context, changes []Change, spare string) ([]Change, error) {
	a := application{store: s, spare: spare, done: map[string]Change{}}
	var sound []Change
	for _, c := range byPath(changes) {
		// Nothing is removed to make way for content that cannot be had.
		if _, err := s.Content(c.After); err != nil {
			a.note(c.Path, err)
		} else if !c.cancelsOut() {
			sound = append(sound, c)
		}
	}
	for _, c := range slices.Backward(sound) {
		if c.Before.Exists() && (!c.After.Exists() || c.Before.IsFolder() != c.After.IsFolder()) && ctx.Err() == nil {
			a.note(c.Path, a.change(Change{Path: c.Path, Before: c.Before}))
		}
	}
	for _, c := range sound {
		if _, removed := a.done[c.Path]; removed {
			c.Before = State{}
		} else if c.Before.Exists() && c.Before.IsFolder() != c.After.IsFolder() {
			continue
		}
		if c.After.Exists() && ctx.Err() == nil {
			a.note(c.Path, a.change(c))
		}
	}

	done := byPath(slices.Collect(maps.Values(a.done)))
	// Folders get their modes last, since a mode may shut out the rest.
	for _, c := range slices.Backward(done) {
		if c.After.IsFolder() {
			a.note(c.Path, inFolder(c.Path, func(at spot) error { return at.chmod(c.After.mode) }))
		}
	}
	return Net(done), errors.Join(append(a.failures, ctx.Err())...)
}

type application struct {
	store    *Store
	spare    string // starts the name of a file that is not yet in its place
	done     map[string]Change
	failures []error
}

func (a *application) note(path string, err error) {
	if err != nil && !missing(err) && !errors.Is(err, unix.ENOTEMPTY) {
		a.failures = append(a.failures, fmt.Errorf("restoring %s: %w", a.store.dirs.Show(path), err))
	}
}

// change makes one change, unless the path is no longer as it expects.
func (a *application) change(c Change) error {
	now, err := a.store.capture(c.Path)
	switch {
	case err != nil:
		return err
	case c.inPlace() && now == c.After: // already written under another name
		a.done[c.Path] = c
		return nil
	case !now.same(c.Before):
		return nil
	case now.kind == other:
		return errors.New("what is there now cannot be saved; move it away first")
	}
	c.Before = now
	if dir := filepath.Dir(c.Path); c.After.Exists() && !now.Exists() && kindAt(dir) == absent {
		if err := a.change(Change{Path: dir, After: State{kind: folder, mode: 0o755}}); err != nil {
			return err
		}
	}
	if err := inFolder(c.Path, func(at spot) error { return a.write(at, c) }); err != nil {
		return err
	}
	if earlier, ok := a.done[c.Path]; ok {
		c.Before = earlier.Before
	}
	a.done[c.Path] = c
	return nil
}

func (a *application) write(at spot, c Change) error {
	content, err := a.store.Content(c.After)
	switch {
	case err != nil:
		return err
	case !c.After.Exists():
		return at.remove(c.Before.kind)
	case c.After.IsFolder() && c.Before.IsFolder():
		return at.chmod(c.After.mode | unix.S_IRWXU)
	case c.After.IsFolder():
		return at.makeFolder()
	// A file that has gained a name since is shared with something that must not change.
	case c.After.IsFile() && c.Before.IsFile() && (c.Before.inode == 0 || c.inPlace()):
		if c.Before.id == c.After.id {
			return at.chmod(c.After.mode)
		}
		// Only a rename leaves no half of a file behind if the process is killed.
		if c.Before.inode == 0 {
			if err := at.succeed(a.spare, c, content); !errors.Is(err, errIrreplaceable) {
				return err
			}
		}
		old, err := a.store.Content(c.Before)
		if err != nil {
			return err
		}
		if err := at.overwrite(c, old, content); !errors.Is(err, errNotOpened) {
			return err
		}
	}
	return at.replace(a.spare, func(fresh spot) error { return fresh.create(c.After, content) })
}
