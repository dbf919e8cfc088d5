package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/intercept"
	"agentrc/internal/paths"
)

// Keeper saves what stands at a path at the moment before a confined command changes it.
// It needs no scan, and knows that it was the command. It is safe for concurrent use.
type Keeper struct {
	store     *Store
	generated generatedFolders

	mu      sync.Mutex // guards what follows
	touched map[string]*touched
	// overtaken are the changes to paths that someone else has changed since.
	overtaken []Change
	missed    gaps
	spares    int // calls of saveForDiff
	journal   keeperJournal
	// unstamped is the part of touched that has no left.
	unstamped map[string]*touched
	stamper   *time.Timer
	// stamperDue is when it runs next, and stamperRests when it may.
	stamperDue, stamperRests time.Time
	// names has the other names of hard-linked files, by root and inode. It is filled when first needed.
	names map[string]map[uint64][]string

	// growing has the large files that were opened to be added to, which can change with no further call.
	growing map[string]bool

	// passing has the states that this turn's commands made. Undo goes back past them, so they need no keeping.
	passing map[string]State
	spent   budget
}

// touched is a path that a command has changed, or tried to, and that is not yet on record.
type touched struct {
	root   string
	before State
	// expendable is set if undo does not need what the path holds now.
	expendable bool
	// linked is set if the object of before was made as a hard link.
	linked bool
	// calls has the last call, after those of other processes that had not yet returned by then.
	calls []intercept.Call
	// mayBeOpen is unset if the calls have only removed it, or made a folder.
	mayBeOpen bool
	// opened is the inode that the last call opened, if it found one.
	opened uint64

	// left is how the command left the path, once it has been done with it for a moment.
	left *State
	// due is when the stamper looks next, after a wait of idle.
	due  time.Time
	idle time.Duration
}

// Ignores implements intercept.Keeper.
func (k *Keeper) Ignores(op intercept.Op) bool { return k.inGenerated(op, false) }

func (k *Keeper) inGenerated(op intercept.Op, mayLook bool) bool {
	inside := func(path string) bool { return k.generated.around(op.Root, filepath.Dir(path), mayLook) != "" }
	return inside(op.Path) && (op.To == "" || inside(op.To))
}

// Keep saves what a call would destroy. If that cannot be done, it
// says why, unless mayLose: then undo will say that the content is missing.
func (k *Keeper) Keep(op intercept.Op, mayLose bool) error {
	if k.inGenerated(op, true) {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	held := heldCall{Keeper: k, op: op, mayLose: mayLose}
	err := held.keep()
	if err == nil {
		err = held.tolerate(op.Path, k.journal.flush())
	}
	k.stampIn(stampDelay)
	return err
}

// heldCall is the keeping of one call. The keeper's lock is held.
type heldCall struct {
	*Keeper
	op      intercept.Op
	mayLose bool
}

func (h heldCall) keep() error {
	op := h.op
	now := read(op.Path, -1)
	isFolder := now.kind == folder || op.Kind == intercept.MakeFolder
	switch {
	case now.kind == other: // a pipe or a socket holds nothing
		return nil
	case op.Kind < intercept.Rename && isFolder && h.generated.around(op.Root, op.Path, true) != "":
		return nil
	case op.Kind <= intercept.Write && !now.Exists():
		_, _, err := h.touch(op.Path)
		return err
	case op.Kind == intercept.Link: // also of a file that has no name yet
		return h.addName()
	case op.Kind <= intercept.MakeFolder, !now.Exists(), op.Kind <= intercept.Write && isFolder:
		return nil // it fails, or changes nothing
	}
	switch op.Kind {
	case intercept.Append, intercept.Write, intercept.Chmod:
		return h.changeInPlace(&now)
	case intercept.Remove:
		_, err := h.keepContent(op.Path, true)
		return err
	default:
		return h.move(now.kind)
	}
}

// touch notes that the call may change a path. If that is news, it also returns what is there.
func (h heldCall) touch(path string) (*touched, *found, error) {
	var now *found
	t := h.touched[path]
	if t != nil && t.left != nil && *t.left != stampOf(read(path, -1)) {
		h.overtaken = append(h.overtaken, h.store.changeOfPath(h.store.newIgnores(), path, t, *t.left))
		t = nil
	}
	if t == nil {
		if len(h.touched) >= h.store.limits.touched {
			limit := fmt.Errorf("one command may change at most %d paths", h.store.limits.touched)
			return &touched{expendable: true}, nil, h.tolerate(path, limit)
		}
		now = new(h.store.look(path))
		t = &touched{root: h.op.Root, before: now.State, expendable: !now.hasContent() || h.passing[path].same(now.State)}
		h.touched[path] = t
	}
	if now != nil || t.left != nil {
		t.left = nil
		h.journal.add(path, t)
	}
	h.unstamped[path] = t
	t.mayBeOpen = t.mayBeOpen || h.op.Kind != intercept.Remove && h.op.Kind != intercept.MakeFolder
	t.calls, t.opened = append(slices.DeleteFunc(t.calls, intercept.Call.Returned), h.op.Call), 0
	t.due, t.idle = time.Now().Add(stampDelay), stampDelay
	return t, now, nil
}

// keepContent touches a path and saves its content. If leaving, the file is to lose its name, not to be written.
func (h heldCall) keepContent(path string, leaving bool) (*touched, error) {
	t, now, err := h.touch(path)
	if err != nil || t.expendable {
		return t, err
	}
	if now == nil {
		now = new(h.store.look(path, t.before))
	}
	objects := h.store.objects
	// A copy of a small file stays as it is, whoever still has the file open.
	if !leaving || now.hashed {
		err = objects.copy(now, h.room)
		t.expendable = err == nil
	}
	if t.expendable || !leaving || now.kind != file {
		return t, h.tolerate(path, err)
	}
	if now.hashed && now.id == t.before.id {
		now.id = versionOf(&now.info)
		t.before.id = now.id
		h.journal.add(path, t)
	}
	made, err := objects.link(now)
	t.linked = t.linked || made
	if err != nil { // the store may be on another disk
		err = objects.copy(now, h.room)
		t.expendable = err == nil
	}
	return t, h.tolerate(path, err)
}

func (k *Keeper) room(size int64) error { return k.spent.spend(k.store, size) }

// tolerate turns a failure to keep a path into the call's error, unless the user has agreed to the loss.
func (h heldCall) tolerate(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case h.mayLose:
		h.missed.add(givenUp, path)
		return nil
	}
	if failure, is := errors.AsType[*fs.PathError](err); is {
		err = failure.Err // its path is the store's
	}
	return fmt.Errorf("%s cannot be kept for undo: %w", quote(h.store.dirs.Show(path)), err)
}

// changeInPlace keeps a file or folder that is to change under all its names.
func (h heldCall) changeInPlace(now *found) error {
	// Adding to a file destroys nothing, and a log can be huge.
	if h.op.Kind == intercept.Append && now.info.Size > h.store.limits.file && h.touched[now.path] == nil {
		h.missed.add(appended, now.path)
		h.growing[now.path] = true
		return nil
	}
	var t *touched
	var err error
	if h.op.Kind == intercept.Chmod {
		t, _, err = h.touch(now.path)
	} else {
		t, err = h.keepContent(now.path, false)
	}
	t.opened = now.info.Ino
	if err != nil || now.inode == 0 {
		return err
	}
	for _, name := range h.namesOf(now.inode) {
		if _, _, err := h.touch(name); err != nil {
			return err
		}
	}
	return nil
}

// namesOf searches the root for a file's names. Names that a command adds later are touched then.
func (h heldCall) namesOf(inode uint64) []string {
	root := h.op.Root
	if h.names[root] == nil {
		names := map[uint64][]string{}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			var info unix.Stat_t
			switch {
			case entry == nil:
			case entry.IsDir() && paths.IsGeneratedName(entry.Name()):
				return fs.SkipDir
			case entry.Type().IsRegular() && unix.Lstat(path, &info) == nil && info.Nlink > 1:
				names[info.Ino] = append(names[info.Ino], path)
			}
			return nil
		})
		h.names[root] = names
	}
	return h.names[root][inode]
}
