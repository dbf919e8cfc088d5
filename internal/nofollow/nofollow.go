// Package nofollow works on a name in an open folder, so that no symbolic link,
// even one that appears meanwhile, leads a read or a write elsewhere.
package nofollow

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// openFlags keep a link or a pipe that has taken a file's place from being followed or waited for.
const openFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_CLOEXEC

// Path is a name relative to an open folder, as openat and its like take them.
type Path struct {
	Dir  int
	Name string
}

// Reach opens the folder of an absolute, clean path, following no link. Close the result.
func Reach(path string) (Path, error) {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return Path{}, fs.ErrInvalid
	}
	dir, err := reachFolder(filepath.Dir(path))
	return Path{dir, filepath.Base(path)}, err
}

// walkTo opens a folder one name at a time.
func walkTo(folder string) (int, error) {
	dir, err := OpenFolder("/")
	for name := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		parent := Path{dir, name}
		dir, err = parent.Open(searchOnly|unix.O_DIRECTORY, 0)
		parent.Close()
	}
	return dir, err
}

// Last is for an absolute path whose folders the caller has checked: it guards only the last name.
// The result needs no closing.
func Last(path string) Path { return Path{unix.AT_FDCWD, path} }

// OpenFolder returns a descriptor that serves as the Dir of what a folder holds.
func OpenFolder(path string) (int, error) { return Last(path).Open(searchOnly|unix.O_DIRECTORY, 0) }

// Missing reports whether an error means that nothing is there, as below a link or a file.
func Missing(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// Close closes the folder.
func (p Path) Close() { _ = unix.Close(p.Dir) }

// Sibling is another name in the same folder.
func (p Path) Sibling(name string) Path {
	return Path{p.Dir, filepath.Join(filepath.Dir(p.Name), name)}
}

// Folder is the folder that holds p.
func (p Path) Folder() Path { return p.Sibling(".") }

// Stat describes what stands at p.
func (p Path) Stat() (info unix.Stat_t, err error) {
	err = unix.Fstatat(p.Dir, p.Name, &info, unix.AT_SYMLINK_NOFOLLOW)
	return info, err
}

// Open returns a descriptor of the file.
func (p Path) Open(flags int, perm uint32) (int, error) {
	for {
		fd, err := unix.Openat(p.Dir, p.Name, flags|openFlags, perm)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// Chmod sets the permission bits of a file or folder.
func (p Path) Chmod(perm uint32) error {
	err := unix.Fchmodat(p.Dir, p.Name, perm, unix.AT_SYMLINK_NOFOLLOW)
	if err == nil {
		return nil
	}
	// Linux has that flag only from 6.6.
	if info, statErr := p.Stat(); statErr != nil || info.Mode&unix.S_IFMT == unix.S_IFLNK {
		return err
	}
	return unix.Fchmodat(p.Dir, p.Name, perm, 0)
}

// AppendTarget appends a link's target to buffer.
func (p Path) AppendTarget(buffer []byte) ([]byte, error) {
	start := len(buffer)
	buffer = slices.Grow(buffer, unix.PathMax)
	n, err := unix.Readlinkat(p.Dir, p.Name, buffer[start:cap(buffer)])
	return buffer[:start+max(n, 0)], err
}

// AppendContent appends a file's bytes to buffer. It expects size bytes, and fails past limit.
func (p Path) AppendContent(buffer []byte, size, limit int64) ([]byte, error) {
	fd, err := p.Open(unix.O_RDONLY, 0)
	if err != nil {
		return buffer, err
	}
	defer func() { _ = unix.Close(fd) }()
	start := len(buffer)
	buffer = slices.Grow(buffer, int(size)+1)
	for {
		n, err := unix.Read(fd, buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+max(n, 0)]
		got := int64(len(buffer) - start)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return buffer[:start], err
		case got > limit:
			return buffer[:start], unix.EFBIG
		case n == 0 || got == size && len(buffer) < cap(buffer):
			return buffer, nil
		}
		buffer = slices.Grow(buffer, 1)
	}
}
