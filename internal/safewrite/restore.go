package safewrite

import (
	"crypto/rand"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"agentrc/internal/nofollow"
)

// errNotOpened is for a file that can only be replaced, such as a running program.
var errNotOpened = errors.New("cannot be opened for writing")

// Restore makes a path exactly as c.After has it, with its Perm, even if the file or its folder is
// read-only. It follows no link, and does not wait for the disk. The caller has checked c.Before,
// and removes a folder before something else takes its place, and the other way round.
//
// A folder is left open to its owner, so that it can be filled; RestorePerm finishes it.
// The names of spare files start with spare. If a file has hard links, allNames says
// whether they change with it, or keep what they hold.
func Restore(c Change, spare string, allNames bool) error {
	return inFolder(c.Path, func(at nofollow.Path) error {
		switch {
		case c.After.Kind == Absent && c.Before.Kind == Folder:
			return unix.Unlinkat(at.Dir, at.Name, unix.AT_REMOVEDIR)
		case c.After.Kind == Absent:
			return unix.Unlinkat(at.Dir, at.Name, 0)
		case c.After.Kind == Folder && c.Before.Kind == Folder:
			return at.Chmod(c.After.Perm | unix.S_IRWXU)
		case c.After.Kind == Folder:
			return restoreFolder(at)
		case c.After.Linkable && restoreByLink(at, c.After, spare) == nil:
			return nil
		case c.After.Kind.IsFile() && c.Before.Kind.IsFile():
			return restoreContent(at, c, spare, allNames)
		default:
			return restoreAnew(at, c.After, spare)
		}
	})
}

// RestorePerm sets the permission bits of a path, following no link.
func RestorePerm(path string, perm uint32) error {
	return inFolder(path, func(at nofollow.Path) error { return at.Chmod(perm) })
}

// inFolder does some work on a path. A read-only folder of the user's own is made writable meanwhile.
func inFolder(path string, work func(nofollow.Path) error) error {
	at, err := nofollow.Reach(path)
	if err != nil {
		return err
	}
	defer at.Close()
	err = work(at)
	if !errors.Is(err, unix.EACCES) {
		return err
	}
	dir := at.Folder()
	info, statErr := dir.Stat()
	perm := uint32(info.Mode & permBits) //nolint:unconvert // it has 16 bits on macOS
	if statErr != nil || perm&unix.S_IWUSR != 0 {
		return err
	}
	if chmodErr := dir.Chmod(perm | unix.S_IWUSR); chmodErr != nil {
		return err
	}
	return errors.Join(work(at), dir.Chmod(perm))
}

// restoreByLink fails if the source is on another disk.
func restoreByLink(at nofollow.Path, entry Entry, prefix string) error {
	spare := at.Sibling(prefix + rand.Text())
	if err := unix.Linkat(unix.AT_FDCWD, entry.Source, spare.Dir, spare.Name, 0); err != nil {
		return err
	}
	defer func() { _ = unix.Unlinkat(spare.Dir, spare.Name, 0) }()
	if err := spare.Chmod(entry.Perm); err != nil {
		return err
	}
	return unix.Renameat(spare.Dir, spare.Name, at.Dir, at.Name)
}

func restoreFolder(at nofollow.Path) error {
	err := unix.Mkdirat(at.Dir, at.Name, unix.S_IRWXU)
	if err == nil {
		giveToFolderOwner(at)
	}
	return err
}

func (e Entry) exactDraft() draft {
	return draft{content: e.Content, source: e.Source, link: e.Kind == Link, perm: e.Perm, exact: true}
}

// restoreAnew takes over nothing from what stands at the path.
func restoreAnew(at nofollow.Path, entry Entry, spare string) error {
	d := entry.exactDraft()
	d.folderOwner = true
	return d.replace(at, spare)
}

// restoreContent tries a rename, then a write in place, and last gives up the file's owner and attributes.
func restoreContent(at nofollow.Path, c Change, spare string, allNames bool) error {
	old, err := os.Lstat(c.Path)
	switch {
	case err != nil:
		return err
	case hardLinked(old) && !allNames:
		return restoreAnew(at, c.After, spare)
	}
	d := c.After.exactDraft()
	d.replaces = &original{c.Path, old}
	err = d.replace(at, spare)
	if err == nil || DiskFull(err) { // on a full disk, writing in place could leave half a file
		return err
	}
	err = restoreInPlace(at, c)
	if errors.Is(err, errNotOpened) {
		return restoreAnew(at, c.After, spare)
	}
	return err
}

func restoreInPlace(at nofollow.Path, c Change) error {
	if c.Before.Perm&unix.S_IWUSR == 0 {
		_ = at.Chmod(c.Before.Perm | unix.S_IWUSR) // if this fails, so does the opening
	}
	file, err := open(at, unix.O_WRONLY, 0)
	if err != nil {
		_ = at.Chmod(c.Before.Perm)
		return errNotOpened
	}
	err = c.After.exactDraft().fill(file)
	if err != nil { // a full disk must not leave half of each
		err = errors.Join(err, c.Before.exactDraft().fill(file))
	}
	return errors.Join(err, file.Close())
}
