package checkpoint

import (
	"errors"
	"path/filepath"
	"time"
)

// maxClockLag is how far the clock that dates files may be behind the true one.
const maxClockLag = 50 * time.Millisecond

// difference is a covered path whose entry differs between two snapshots.
type difference struct {
	path          string
	before, after entry
}

type comparison struct {
	found  []difference
	missed *gaps
	// displaced holds the inodes of covered files that have left their places.
	displaced map[uint64]bool
}

// compare lists the changes from one snapshot to the next, and saves their contents.
func (s *Store) compare(before, after *snapshot, missed *gaps) (changes []Change, _ error) {
	c := comparison{missed: missed, displaced: map[uint64]bool{}}
	c.folders(before.root.path, before.root, after.root)
	if a, b := before.root.self, after.root.self; a.kind != other && b.kind != other {
		changes = append(changes, Change{Path: before.root.path, Before: a, After: b})
	}
	for _, d := range c.found {
		// To undo the "creation" of a file that was moved here from somewhere
		// not covered would be to delete its one copy.
		if d.before.kind == absent && d.after.kind == file && d.after.mode&hardLinked == 0 &&
			!c.displaced[d.after.inode] && s.bornBefore(d.path, before.taken.Add(-maxClockLag)) {
			missed.add(movedIn, d.path)
			continue
		}
		change, err := s.changeOf(d, before, after)
		switch {
		case errors.Is(err, errLost):
			missed.add(unsaved, d.path)
		case err != nil:
			return changes, err
		default:
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (s *Store) changeOf(d difference, before, after *snapshot) (c Change, err error) {
	c.Path = d.path
	c.Before, err = s.keep(before, d.before)
	if err != nil {
		return c, err
	}
	if d.after.coverage == covered {
		c.After, err = s.keep(after, d.after)
	} else { // it has outgrown the copy, but may still be saved by name
		c.After, err = s.capture(d.path)
	}
	return c, err
}

// keep returns the state of a covered entry, and saves its content beyond the life of the pack.
func (s *Store) keep(from *snapshot, e entry) (State, error) {
	state := State{kind: e.kind, mode: e.mode & modeBits}
	if e.mode&hardLinked != 0 {
		state.inode = e.inode
	}
	if !e.copied() {
		return state, nil
	}
	content, err := from.copies.get(e)
	if err == nil {
		state.id, err = s.objects.put(content)
	}
	return state, err
}

func (c *comparison) folders(path string, a, b *node) {
	if a.self.kind == other || b.self.kind == other {
		if a.self.kind != b.self.kind {
			c.missed.add(unsaved, path)
		}
		return
	}
	if a.scope.source.Repository && b.scope.source.Repository && a.scope.repo.head != b.scope.repo.head {
		c.missed.add(movedHead, path)
	}
	if len(a.entries) > 0 && len(a.entries) == len(b.entries) && &a.entries[0] == &b.entries[0] {
		for i, sub := range a.subs {
			c.folders(sub.path, sub, b.subs[i])
		}
		return
	}
	for i, j := 0, 0; i < len(a.entries) || j < len(b.entries); {
		var name string
		var before, after entry
		inA := j == len(b.entries) || i < len(a.entries) && a.name(i) <= b.name(j)
		inB := i == len(a.entries) || j < len(b.entries) && b.name(j) <= a.name(i)
		if inA {
			name, before = a.name(i), a.entries[i]
			i++
		}
		if inB {
			name, after = b.name(j), b.entries[j]
			j++
		}
		if before.copied() && before.inode != after.inode {
			c.displaced[before.inode] = true
		}
		if before.entered() || !alike(before, after) {
			c.entries(filepath.Join(path, name), before, after, a, b)
		}
	}
}

func alike(a, b entry) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.coverage == covered && b.coverage == covered:
		return a.mode == b.mode && (a.kind == folder || a.offset == b.offset && a.size == b.size)
	case a.kind == folder:
		return a.coverage != covered && (b.coverage == covered || a.inode == b.inode)
	default:
		return a.hash.Alike(b.hash)
	}
}

func (c *comparison) entries(path string, before, after entry, a, b *node) {
	switch {
	case before.coverage != covered:
		c.missed.add(before.coverage, path)
	case after.coverage != covered && (before.kind == absent || after.kind == folder):
		c.missed.add(after.coverage, path)
	default:
		if !alike(before, after) {
			c.found = append(c.found, difference{path, before, after})
		}
		if before.entered() || after.entered() {
			c.folders(path, a.sub(before), b.sub(after))
		}
	}
}
