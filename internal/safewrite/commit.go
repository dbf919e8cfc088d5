package safewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentrc/internal/nofollow"
)

// put moves a staged item into its place.
func (b *batch) put(it *item) error {
	var err error
	switch {
	case it.draft == "":
		return b.putInPlace(it)
	case it.Before.Kind.IsFile() && it.After.Kind.IsFile():
		err = b.replace(it)
		if errors.Is(err, errIrreplaceable) {
			return b.putInPlace(it)
		}
		return err
	case it.Before.Kind == Absent:
		err = b.makeFolder(filepath.Dir(it.Path))
	default:
		err = b.retire(it)
	}
	if err == nil {
		err = os.Rename(it.draft, it.Path)
	}
	if err == nil {
		delete(b.drafts, it.draft)
		b.undo = append(b.undo, func() error { return os.Remove(it.Path) })
	}
	return err
}

// replace keeps the old file under a second name, so that the path is never
// empty and putting it back takes no room on the disk.
func (b *batch) replace(it *item) error {
	spare := spareName(filepath.Dir(it.Path), b.spare)
	undo := func() error { return File(it.Path, it.Before.Content) }
	if err := os.Link(it.Path, spare); err == nil {
		b.retired[spare] = true
		undo = func() error { return os.Rename(spare, it.Path) }
	}
	if err := os.Rename(it.draft, it.Path); err != nil {
		return markIrreplaceable(err)
	}
	delete(b.drafts, it.draft)
	b.undo = append(b.undo, undo)
	return nil
}

func (it *item) keepsContent() bool { return bytes.Equal(it.Before.Content, it.After.Content) }

func (b *batch) putInPlace(it *item) error {
	if !it.keepsContent() {
		// First, since a write that fails may have changed part of the file.
		b.undo = append(b.undo, func() error {
			if now, err := Load(it.Path); err == nil && now.Equal(it.Before) {
				return nil
			}
			return overwrite(it.Path, it.Before.Content)
		})
		if err := overwrite(it.Path, it.After.Content); err != nil {
			return err
		}
	}
	if it.Before.Kind == it.After.Kind {
		return nil
	}
	err := nofollow.Last(it.Path).Chmod(it.After.adjustPerm(permOf(it.found)))
	if err == nil {
		b.undo = append(b.undo, func() error { return os.Chmod(it.Path, it.found.Mode()) })
	}
	return err
}

// retire moves what stands at the item's path aside, to be removed once all has gone well.
func (b *batch) retire(it *item) error {
	if it.Before.Kind == Folder {
		if err := b.checkEmptied(it.Path); err != nil {
			return err
		}
	}
	spare := spareName(filepath.Dir(it.Path), b.spare)
	err := os.Rename(it.Path, spare)
	if err == nil {
		b.retired[spare] = true
		b.undo = append(b.undo, func() error { return os.Rename(spare, it.Path) })
	}
	return err
}

func (b *batch) checkEmptied(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !b.retired[path] {
			return fmt.Errorf("%s is a folder that still holds files, so nothing can take its place", dir)
		}
		return err
	})
}

// makeFolder makes dir and those above it, and goes through no link.
func (b *batch) makeFolder(dir string) error {
	info, err := Lstat(dir)
	switch {
	case err != nil:
		return err
	case info != nil && info.IsDir():
		return nil
	case info != nil:
		return fmt.Errorf("%s is %v, not a folder", dir, KindOf(info.Mode()))
	}
	err = b.makeFolder(filepath.Dir(dir))
	if err == nil {
		err = os.Mkdir(dir, newFolderPerm)
	}
	if err == nil {
		b.undo = append(b.undo, func() error {
			_ = os.Remove(dir) // it stays if someone else has put a file in it
			return nil
		})
	}
	return err
}
