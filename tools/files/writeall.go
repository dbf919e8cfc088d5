package files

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

	"github.com/gofrs/flock"

	"agentrc/tools"
)

// folderPatience bounds the wait for a folder's lock, which some other program may hold for good.
const folderPatience = 200 * time.Millisecond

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

// WriteAll makes every change or none. Each file is written as Write would, but
// all are finished under spare names before the first takes its place. If one is
// no longer as it was Before, or a step fails, what was done is put back, new
// folders too. What a kill leaves is put back by way of the journal, if there is one.
func WriteAll(ctx context.Context, journal tools.Journal, changes []Change) error {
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

func (b *batch) writes() (writes []tools.Write) {
	for _, it := range b.items {
		if !it.Before.equal(it.After) {
			writes = append(writes, tools.Write{Path: it.Path, Content: it.After.Content, Link: it.After.Kind == Link, Remove: it.After.Kind == Absent})
		}
	}
	return writes
}

// batch is one WriteAll under way.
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
	b := &batch{drafts: map[string]bool{}, retired: map[string]bool{}, spare: tools.SparePrefix}
	for _, c := range changes {
		switch _, again := after[c.Path]; {
		case !filepath.IsAbs(c.Path) || filepath.Clean(c.Path) != c.Path:
			return nil, fmt.Errorf("%s is not an absolute, clean path", c.Path)
		case again:
			return nil, fmt.Errorf("%s is changed twice", c.Path)
		case !c.Before.equal(c.After) && !c.Before.Kind.IsLeaf() && !c.After.Kind.IsLeaf(), c.After.Kind == Folder && c.Before.Kind != Folder:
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
		case it.Before.equal(it.After):
		case it.After.Kind == Absent:
			remove = append(remove, step{it, guarded(b.retire)})
		default:
			stage, put = append(stage, step{it, b.stage}), append(put, step{it, guarded(b.put)})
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
			return b.rollBack(blame(s.Path, err))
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
	if it.found, err = look(it.Path); err != nil {
		return err
	}
	now, err := Load(it.Path)
	if err == nil && (!now.equal(it.Before) || (it.found == nil) != (now.Kind == Absent)) {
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
		ctx, cancel := context.WithTimeout(context.Background(), folderPatience)
		defer cancel()
		_, _ = lock.TryLockContext(ctx, time.Millisecond) // not every file system has locks

		now, err := look(it.Path)
		if err == nil && !untouched(it.found, now) {
			err = it.changed()
		}
		if err != nil {
			return err
		}
		return work(it)
	}
}

func untouched(then, now fs.FileInfo) bool {
	if then == nil || now == nil {
		return then == now
	}
	return os.SameFile(then, now) && then.Mode() == now.Mode() &&
		(now.IsDir() || then.Size() == now.Size() && then.ModTime().Equal(now.ModTime()))
}

// nearestFolder is the lowest folder above path that exists.
func nearestFolder(path string) string {
	for {
		path = filepath.Dir(path)
		if info, _ := look(path); path == "/" || info != nil && info.IsDir() {
			return path
		}
	}
}

func (b *batch) stage(it *item) error {
	draft := spareName(nearestFolder(it.Path), b.spare)
	b.drafts[draft], it.draft = true, draft
	switch {
	case it.After.Kind == Link:
		return os.Symlink(string(it.After.Content), draft)
	case !it.Before.Kind.IsFile():
		return writeDraft(draft, it.Path, nil, it.After.mode(cmp.Or(it.After.perm, newFileMode)), it.After.Content)
	case it.keepsContent():
		it.draft = ""
		return nil
	}
	err := checkWritable(it.Path, it.found)
	if err == nil {
		err = writeDraft(draft, it.Path, it.found, it.After.mode(it.found.Mode()), it.After.Content)
	}
	if errors.Is(err, errIrreplaceable) {
		it.draft, err = "", nil
	}
	return err
}
