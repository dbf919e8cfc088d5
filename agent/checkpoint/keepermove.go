package checkpoint

import (
	"io/fs"
	"path/filepath"

	"agentrc/internal/intercept"
)

// addName touches both names of a new hard link, since a write through either will change the other.
func (h heldCall) addName() error {
	if kindAt(h.op.To) != absent {
		return nil
	}
	if _, _, err := h.touch(h.op.Path); err != nil {
		return err
	}
	t, _, err := h.touch(h.op.To)
	t.expendable = false
	return err
}

// move keeps what a rename replaces, and touches every path that it moves.
func (h heldCall) move(moved kind) error {
	from, to := h.op.Path, h.op.To
	if h.op.Kind == intercept.Exchange {
		if err := h.moveTree(from, to); err != nil {
			return err
		}
		return h.moveTree(to, from)
	}
	// mv tries a rename onto a folder before it moves into it.
	replaced := kindAt(to)
	if replaced != absent && (moved == folder) != (replaced == folder) || replaced == folder && !holdsAtMost(to, 0) {
		return nil
	}
	return h.moveTree(from, to)
}

func (h heldCall) moveTree(from, to string) error {
	rules := h.store.newIgnores()
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be listed stays with its folder, which undo then leaves
		}
		target := to + source[len(from):]
		isGenerated := func(path string) bool {
			if !entry.IsDir() {
				path = filepath.Dir(path)
			}
			return h.generated.around(h.op.Root, path, true) != ""
		}
		unwatched := isGenerated(target)
		if unwatched && entry.IsDir() && isGenerated(source) {
			return fs.SkipDir
		}
		return h.moveOne(rules, source, target, unwatched)
	})
}

// moveOne needs no copy of what moves, for as long as its new place is watched: undo takes it from there.
func (h heldCall) moveOne(rules *ignores, source, target string, unwatched bool) error {
	exchanges := h.op.Kind == intercept.Exchange
	arriving, err := h.keepContent(target, !exchanges)
	if err != nil {
		return err
	}
	if unwatched || exchanges || h.growing[source] {
		_, err := h.keepContent(source, false)
		return err
	}
	leaving, now, err := h.touch(source)
	if now != nil && now.hasContent() && !leaving.expendable && !rules.ignored(h.op.Root, source, now.kind) {
		leaving.expendable = h.saveForDiff(now)
	}
	arriving.expendable = arriving.expendable && leaving.expendable
	return err
}

// maxSpares is how many of one command's files saveForDiff saves. A diff reads the rest from where they lie.
const maxSpares = 300

// saveForDiff saves a content that undo can do without, if that is cheap, and reports whether it did.
func (k *Keeper) saveForDiff(now *found) bool {
	k.spares++
	return k.spares <= maxSpares && now.info.Size <= k.store.limits.file && k.store.objects.copy(now, k.spareRoom) == nil
}

// spareRoom leaves most of a small disk to what must be kept.
func (k *Keeper) spareRoom(size int64) error {
	if trial := k.spent * 4; trial.spend(k.store, size) != nil {
		return errNoRoom
	}
	return k.room(size)
}
