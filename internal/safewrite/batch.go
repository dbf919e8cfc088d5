package safewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/nofollow"

	"github.com/gofrs/flock"
)

// lockTimeout bounds the wait for a folder's lock, which some other program may hold for good.
const lockTimeout = 200 * time.Millisecond

// Change turns what stands at one path into something else.
type Change struct {
	// Path is absolute and clean. No link in it is followed.
	Path string
	// Before is what Load gave.
	Before, After Entry
	// MovedFrom, if set, is the path of the change that removes this file's
	// earlier self. It affects only how the two are shown.
	MovedFrom string
}

// All makes every change or none. Each file is written as File would, but
// all are finished under spare names before the first takes its place. If one is
// no longer as it was Before, or a step fails, what was done is put back, new
// folders too. What a kill leaves is put back by way of the journal, if there is one.
func All(ctx context.Context, journal Journal, changes []Change) error {
	batch, err := newBatch(changes)
	done := func() {}
	if err == nil && journal != nil {
		batch.spare, done, err = journal(batch.writes())
	}
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	err = batch.run(ctx, batch.steps())
	done() // not deferred, since a panic leaves the work half done, as a kill does
	return err
}

// Check finds the faults for which All would refuse the changes whatever is on the disk.
func Check(changes []Change) error {
	_, err := newBatch(changes)
	return err
}

func (b *batch) writes() (writes []Write) {
	for _, it := range b.items {
		if !it.Before.Equal(it.After) {
			writes = append(writes, Write{
				Path:    it.Path,
				Content: it.After.Content,
				Link:    it.After.Kind == Link,
				Remove:  it.After.Kind == Absent,
			})
		}
	}
	return writes
}

// batch is one All under way.
type batch struct {
	items []*item
	// undo takes back what has been done, when run from its end.
	undo []func() error
	// drafts and retired are spare paths: of what is new, and of what it displaced.
	drafts, retired map[string]bool
	// spare starts their names.
	spare string
}

type item struct {
	Change
	found fs.FileInfo // nil if absent
	draft string      // empty if the file is changed in place
}

func newBatch(changes []Change) (*batch, error) {
	after := make(map[string]Kind, len(changes))
	b := &batch{drafts: map[string]bool{}, retired: map[string]bool{}, spare: SparePrefix}
	for _, c := range changes {
		_, again := after[c.Path]
		onlyFolders := !c.Before.Kind.IsLeaf() && !c.After.Kind.IsLeaf()
		switch {
		case !filepath.IsAbs(c.Path) || filepath.Clean(c.Path) != c.Path:
			return nil, fmt.Errorf("%s is not an absolute, clean path", c.Path)
		case again:
			return nil, fmt.Errorf("%s is changed twice", c.Path)
		case onlyFolders && !c.Before.Equal(c.After), c.After.Kind == Folder && c.Before.Kind != Folder:
			return nil, fmt.Errorf("%s: a folder cannot be made or removed by itself", c.Path)
		}
		after[c.Path] = c.After.Kind
		b.items = append(b.items, &item{Change: c})
	}
	for _, c := range changes {
		for dir := filepath.Dir(c.Path); dir != "/" && c.After.Kind.IsLeaf(); dir = filepath.Dir(dir) {
			if after[dir].IsLeaf() {
				return nil, fmt.Errorf("%s would lie below %s, which is to be %v", c.Path, dir, after[dir])
			}
		}
	}
	return b, nil
}

// step is one thing to do about one item.
type step struct {
	*item
	do func(*item) error
}

// steps puts removals before the rest, so that a file and a folder can change places.
func (b *batch) steps() []step {
	var stage, verify, remove, put []step
	for _, it := range b.items {
		verify = append(verify, step{it, (*item).verify})
		switch {
		case it.Before.Equal(it.After):
		case it.After.Kind == Absent:
			remove = append(remove, step{it, guarded(b.retire)})
		default:
			stage = append(stage, step{it, b.stage})
			put = append(put, step{it, guarded(b.put)})
		}
	}
	return slices.Concat(verify, stage, remove, put)
}

func (b *batch) run(ctx context.Context, steps []step) error {
	for _, s := range steps {
		err := ctx.Err()
		if err == nil {
			err = s.do(s.item)
		}
		if err != nil {
			return b.rollBack(describeFailure(s.Path, err))
		}
	}
	discard(b.drafts)
	discard(b.retired)
	return nil
}

func (b *batch) rollBack(cause error) error {
	discard(b.drafts) // first, since they may be what fills the disk
	var failures error
	for _, undo := range slices.Backward(b.undo) {
		failures = errors.Join(failures, undo())
	}
	if failures != nil {
		// The cause is not wrapped, or an interruption would hide this message.
		return fmt.Errorf("%s; and not all could be put back: %w", cause.Error(), failures)
	}
	discard(b.retired)
	return fmt.Errorf("nothing was written: %w", cause)
}

func discard(paths map[string]bool) {
	for path := range paths {
		_ = os.RemoveAll(path)
	}
}

func (it *item) changed() error {
	return fmt.Errorf("%s has changed since it was read; read it again", it.Path)
}

func (it *item) verify() (err error) {
	it.found, err = Lstat(it.Path)
	if err != nil {
		return err
	}
	now, err := Load(it.Path)
	if err == nil && (!now.Equal(it.Before) || (it.found == nil) != (now.Kind == Absent)) {
		return it.changed()
	}
	return err
}

// guarded does some work only if the item is still as it was verified. The
// folder's lock keeps another batch, in any process, from coming in between.
func guarded(work func(*item) error) func(*item) error {
	return func(it *item) error {
		lock := flock.New(nearestFolder(it.Path), flock.SetFlag(os.O_RDONLY))
		defer lock.Close()
		ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
		defer cancel()
		_, _ = lock.TryLockContext(ctx, time.Millisecond) // not every file system has locks

		now, err := Lstat(it.Path)
		if err == nil && !fingerprint.Same(it.found, now) {
			err = it.changed()
		}
		if err != nil {
			return err
		}
		return work(it)
	}
}

// nearestFolder is the lowest folder above path that exists.
func nearestFolder(path string) string {
	for {
		path = filepath.Dir(path)
		if info, _ := Lstat(path); path == "/" || info != nil && info.IsDir() {
			return path
		}
	}
}

// stage finishes an item's draft, unless the file is to be changed in place.
func (b *batch) stage(it *item) error {
	it.draft = spareName(nearestFolder(it.Path), b.spare)
	b.drafts[it.draft] = true
	d := draft{content: it.After.Content, link: it.After.Kind == Link, flush: true}
	if d.link || !it.Before.Kind.IsFile() {
		d.perm = it.After.adjustPerm(cmp.Or(it.After.Perm, newFilePerm))
		return d.create(nofollow.Last(it.draft))
	}
	if it.keepsContent() {
		it.draft = ""
		return nil
	}
	if err := CheckWritable(it.Path, it.found); err != nil {
		return err
	}
	d.perm, d.replaces = it.After.adjustPerm(permOf(it.found)), &original{it.Path, it.found}
	err := d.create(nofollow.Last(it.draft))
	if errors.Is(err, errIrreplaceable) {
		it.draft, err = "", nil
	}
	return err
}
