package survey

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"agentrc/internal/fingerprint"
	"agentrc/internal/fswatch"
)

// watchFrom is how many folders are looked at before a notifier is used, since ending one holds up the program's exit.
const watchFrom = 100

// folder is what is remembered of one folder.
type folder struct {
	path string
	folderTraits

	fingerprint fingerprint.Fingerprint
	settled     bool
	watch       int32
	watchTried  bool // the notifier has been asked to watch it

	marks    []mark
	children []*folder
}

// tree keeps the marks of some folders up to date. It lists again only those that have changed.
// It is safe for concurrent use.
type tree struct {
	tops []*folder
	// read gives a folder's marks, and the folders in it that matter.
	read func(f *folder, entries []fs.DirEntry) ([]mark, []*folder)
	// limit, unless zero, is the most folders that are looked at.
	limit int

	mu        sync.Mutex
	notifier  *fswatch.Notifier
	listening bool
	dirty     fswatch.Dirty
	// cutShort is set if the last refresh did not act on all that the notifier had reported.
	cutShort bool
	count    int
	found    listing
}

// listing is what a refresh has found.
type listing struct {
	marks []mark
	// version changes whenever any folder's list of names may have.
	version uint64
}

// refresh fails only if ctx ends. The next one then goes on with what is known.
func (t *tree) refresh(ctx context.Context) (listing, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dirty, t.found.marks, t.count = t.notifier.Drain(), nil, 0
	if t.cutShort {
		t.dirty, t.cutShort = nil, false
	}
	for _, top := range t.tops {
		t.visit(ctx, top, true)
	}
	if t.cutShort {
		return listing{}, ctx.Err()
	}
	return t.found, nil
}

// visit checks a folder again if its parent has changed, since another folder may now have its name.
func (t *tree) visit(ctx context.Context, f *folder, parentChanged bool) {
	t.count++
	if t.limit > 0 && t.count > t.limit {
		f.forget()
		return
	}
	listed := false
	if parentChanged || t.dirty.Has(f.watch) {
		if ctx.Err() != nil {
			t.cutShort = true
			return
		}
		listed = t.rescan(f)
	}
	t.found.marks = append(t.found.marks, f.marks...)
	for _, child := range f.children {
		t.visit(ctx, child, listed)
	}
}

func (t *tree) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.notifier.Close()
	t.notifier = nil
}

func (f *folder) forget() { *f = folder{path: f.path, folderTraits: f.folderTraits} }

// rescan lists a folder if it may have changed, and reports whether it did.
func (t *tree) rescan(f *folder) bool {
	if !t.listening && t.count > watchFrom {
		t.notifier, t.listening = fswatch.New(), true
	}
	if f.settled && (f.watchTried || !t.listening) && fingerprint.At(f.path) == f.fingerprint {
		return false
	}
	t.found.version++
	if err := t.list(f); err != nil {
		f.forget()
		if errors.Is(err, fs.ErrPermission) {
			f.marks = []mark{{path: f.path, kind: unlistable}}
		}
	}
	return true
}

func (t *tree) list(f *folder) error {
	dir, watch, err := t.notifier.OpenFolder(f.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	fd := int(dir.Fd())
	var info unix.Stat_t
	if err := unix.Fstatat(fd, ".", &info, 0); err != nil { // the dot needs the right to search it
		return err
	}
	if info.Ino != f.fingerprint.Inode {
		f.forget()
	}
	f.fingerprint, f.watch, f.watchTried = fingerprint.Of(&info), watch, t.listening
	f.settled = f.fingerprint.Settled()
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return err
	}

	marks, children := t.read(f, entries)
	for i := range marks {
		marks[i].listing = t.found.version
	}
	byPath := func(a, b *folder) int { return strings.Compare(a.path, b.path) }
	slices.SortFunc(children, byPath)
	for i, child := range children {
		if old, found := slices.BinarySearchFunc(f.children, child, byPath); found {
			children[i] = f.children[old]
		}
	}
	f.marks, f.children = marks, children
	return nil
}
