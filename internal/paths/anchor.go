package paths

import (
	"os"
	"strconv"
	"syscall"
)

// Anchor keeps hold of a folder, as a shell does of its own, so that it is found again after a rename.
type Anchor struct {
	path string
	// folder is nil if it could not be opened.
	folder *os.File
	// link leads to it, on Linux.
	link string
}

// NewAnchor takes hold of the folder that is now at path.
func NewAnchor(path string) Anchor {
	folder, _ := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0) // then it is not followed
	return Anchor{path, folder, "/proc/self/fd/" + strconv.Itoa(int(folder.Fd()))}
}

// Follow returns dir, unless that is the anchor's path, nothing is there now, and Linux tells where the folder went.
func (a Anchor) Follow(dir string) string {
	if dir != a.path || a.folder == nil {
		return dir
	}
	if _, err := os.Lstat(dir); !IsAbsent(err) {
		return dir
	}
	// The link of a deleted folder names nothing, or something else.
	moved, _ := os.Readlink(a.link)
	held, _ := a.folder.Stat()
	found, _ := os.Lstat(moved)
	if !os.SameFile(held, found) {
		return dir
	}
	return moved
}

// Close lets go of the folder.
func (a Anchor) Close() { _ = a.folder.Close() }
