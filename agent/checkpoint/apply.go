package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"agentrc/internal/nofollow"
	"agentrc/internal/safewrite"

	"golang.org/x/sys/unix"
)

// Apply makes changes from a Plan, and first saves whatever each replaces. It
// skips a path that has changed since, that lies behind a link or a file, or
// whose folder is not empty. It passes the changes that it made to record, and returns
// them, even with an error: planning and applying those is a redo. If the disk is full or
// record fails, it takes all back. So does Recover, if a kill comes before the receipt is logged.
func (s *Store) Apply(
	ctx context.Context, changes []Change, receipt Receipt, record func(done []Change) error,
) ([]Change, error) {
	for _, c := range changes {
		if _, err := s.capture(c.Path); err != nil {
			return nil, err
		}
	}
	spare, finish, err := s.beginJournal(changes, receipt)
	if err != nil {
		return nil, err
	}
	done, err := s.apply(ctx, changes, spare)
	if err == nil || len(done) > 0 && !safewrite.DiskFull(err) {
		unlogged := record(done)
		err = errors.Join(err, unlogged)
		if unlogged == nil {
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

func (s *Store) apply(ctx context.Context, changes []Change, spare string) ([]Change, error) {
	a := applier{store: s, spare: spare, done: map[string]Change{}}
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
			a.note(c.Path, safewrite.RestorePerm(c.Path, uint32(c.After.mode)))
		}
	}
	return Net(done), errors.Join(append(a.failures, ctx.Err())...)
}

type applier struct {
	store    *Store
	spare    string // starts the name of a file that is not yet in its place
	done     map[string]Change
	failures []error
}

func (a *applier) note(path string, err error) {
	if err != nil && !nofollow.Missing(err) && !errors.Is(err, unix.ENOTEMPTY) {
		a.failures = append(a.failures, fmt.Errorf("restoring %s: %w", a.store.dirs.Show(path), err))
	}
}

// change makes one change, unless the path is no longer as it expects.
func (a *applier) change(c Change) error {
	now, content, err := a.store.captureContent(c.Path)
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
	if err := a.write(c, content); err != nil {
		return err
	}
	if earlier, ok := a.done[c.Path]; ok {
		c.Before = earlier.Before
	}
	a.done[c.Path] = c
	return nil
}

// write puts c.After in place of c.Before, whose content is old.
func (a *applier) write(c Change, old []byte) error {
	content, err := a.store.Content(c.After)
	if err != nil {
		return err
	}
	change := safewrite.Change{Path: c.Path, Before: c.Before.withContent(old), After: c.After.withContent(content)}
	// A file that has gained a name since is shared with something that must not change.
	return safewrite.Restore(change, a.spare, c.inPlace())
}

// withContent gives a state the form that safewrite takes.
func (s State) withContent(content []byte) safewrite.Entry {
	entry := safewrite.Entry{Content: content, Perm: uint32(s.mode)}
	switch s.kind {
	case file:
		entry.Kind = safewrite.KindOf(fs.FileMode(s.mode).Perm())
	case link:
		entry.Kind = safewrite.Link
	case folder:
		entry.Kind = safewrite.Folder
	}
	return entry
}
