package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"agentrc/internal/nofollow"
	"agentrc/internal/paths"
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
	defer s.releaseLinks(changes)
	for _, c := range changes {
		if _, err := s.saveReplaced(c); err != nil {
			return nil, fmt.Errorf("nothing was changed: saving %s first: %w", s.dirs.Show(c.Path), err)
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
			s.keeper.follow(done)
			return done, err
		}
	}
	if _, failure := s.apply(context.WithoutCancel(ctx), Reversed(done), spare); failure != nil {
		return nil, fmt.Errorf("%w; and not all could be put back, which the next start will try again: %w", err, failure)
	}
	finish()
	return nil, fmt.Errorf("nothing was changed: %w", err)
}

// saveReplaced saves what a change would replace, if that is still there.
func (s *Store) saveReplaced(c Change) (now found, err error) {
	now = s.look(c.Path, c.Before, c.After)
	if !now.same(c.Before) || !now.hasContent() || c.onlyMode() {
		return now, nil
	}
	if s.private(c.Path) {
		return now, errors.New("it is the agent's own")
	}
	// A large file costs nothing to keep by a link, and a small one is kept so if the disk is short.
	mayLink := now.IsFile() && now.inode == 0
	if now.hashed || !mayLink {
		err = s.objects.copy(&now, func(size int64) error {
			if !mayLink {
				return s.hasRoom(size)
			}
			return new(budget).spend(s, size)
		})
		if err == nil || !mayLink {
			return now, err
		}
	}
	if _, err := s.objects.link(&now); err == nil {
		return now, nil
	}
	return now, s.objects.copy(&now, s.hasRoom)
}

// onlyMode reports whether a change can be made without the file's content.
func (c Change) onlyMode() bool {
	return c.Before.IsFile() && c.After.IsFile() && c.Before.id == c.After.id && (c.Before.inode == 0 || c.inPlace())
}

// releaseLinks leaves no file in the project that shares its content with the store.
func (s *Store) releaseLinks(changes []Change) {
	for _, c := range changes {
		for _, state := range []State{c.Before, c.After} {
			if state.IsFile() && state.inode == 0 {
				s.objects.release(state.id, c.Path)
			}
		}
	}
}

func (s *Store) apply(ctx context.Context, changes []Change, spare string) ([]Change, error) {
	a := applier{store: s, spare: spare, done: map[string]Change{}}
	var sound []Change
	for _, c := range byPath(changes) {
		// Nothing is removed to make way for content that cannot be had.
		if saved, err := s.has(c.After); !saved && !c.onlyMode() {
			a.note(c.Path, cmp.Or(err, errLost))
		} else if !c.cancelsOut() {
			sound = append(sound, c)
		}
	}
	for _, c := range slices.Backward(sound) {
		if c.Before.Exists() && (!c.After.Exists() || c.Before.IsFolder() != c.After.IsFolder()) && ctx.Err() == nil {
			a.note(c.Path, a.change(c.between(c.Before, State{})))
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
	now, err := a.store.saveReplaced(c)
	switch {
	case err != nil:
		return err
	case c.inPlace() && now.State == c.After: // already written under another name
		a.done[c.Path] = c
		return nil
	case !now.same(c.Before):
		return nil
	case now.kind == other:
		return errors.New("what is there now cannot be saved; move it away first")
	}
	c.Before = now.State
	if dir := filepath.Dir(c.Path); c.After.Exists() && !now.Exists() && kindAt(dir) == absent {
		if err := a.change(Change{Path: dir, After: State{kind: folder, mode: 0o755}}); err != nil {
			return err
		}
	}
	if err := a.write(c); err != nil {
		return err
	}
	if earlier, ok := a.done[c.Path]; ok {
		c.Before = earlier.Before
	}
	a.done[c.Path] = c
	return nil
}

// write puts c.After in place of c.Before.
func (a *applier) write(c Change) error {
	if c.onlyMode() {
		return safewrite.RestorePerm(c.Path, uint32(c.After.mode))
	}
	before, beforeErr := a.store.entryOf(c.Before)
	after, afterErr := a.store.entryOf(c.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	after.Linkable = a.store.mayLinkBack(c)
	// A file that has gained a name since is shared with something that must not change.
	return safewrite.Restore(safewrite.Change{Path: c.Path, Before: before, After: after}, a.spare, c.inPlace())
}

// mayLinkBack reports whether a content is the very file that lost its name, and may have it back. It would come
// with its old time, so a build would miss that it has replaced another version: a source file is copied.
func (s *Store) mayLinkBack(c Change) bool {
	object := read(paths.Resolve(s.objects.path(c.After.id)), -1)
	isOriginal := c.After.IsFile() && c.After.inode == 0 && object.id == c.After.id && object.info.Nlink == 1
	return isOriginal && (!c.Before.Exists() || object.info.Size > s.limits.file)
}

// entryOf gives a state the form that safewrite takes.
func (s *Store) entryOf(state State) (entry safewrite.Entry, err error) {
	entry.Perm = uint32(state.mode)
	switch state.kind {
	case file:
		entry.Kind = safewrite.KindOf(fs.FileMode(state.mode).Perm())
	case link:
		entry.Kind = safewrite.Link
	case folder:
		entry.Kind = safewrite.Folder
	}
	if state.IsFile() && isVersion(state.id) {
		entry.Source = s.objects.path(state.id)
	} else {
		entry.Content, err = s.Content(state)
	}
	return entry, err
}
