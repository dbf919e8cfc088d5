// Package fswatch lets a scan of a tree pass over the folders in which nothing has happened.
//
// A scan first calls Drain. It lists a folder through OpenFolder and keeps the number
// that this gives, by which the next scan asks whether the folder is dirty.
package fswatch

import (
	"os"

	"golang.org/x/sys/unix"
)

// Dirty holds the numbers of the folders in which something has happened. Nil means that it may have in any.
type Dirty map[int32]bool

// Has reports whether a folder may have changed. One that is not watched, with the number 0, always may.
func (d Dirty) Has(watch int32) bool { return d == nil || watch == 0 || d[watch] }

// OpenFolder opens a folder, but not a link to one, for listing. It starts to watch it first, so that
// no change falls between the listing and the watch. The folder's number is 0 if it cannot be watched.
func (n *Notifier) OpenFolder(path string) (dir *os.File, watch int32, err error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	return os.NewFile(uintptr(fd), path), n.add(fd), nil
}
