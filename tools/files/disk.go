package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
	"agentrc/tools"
)

// The umask narrows these.
const (
	newFileMode   fs.FileMode = 0o666
	newFolderMode fs.FileMode = 0o777
)

// errIrreplaceable marks a file that a new one cannot stand in for.
var errIrreplaceable = errors.New("cannot be replaced")

// Write gives the file at an absolute path new content, creating its folders.
// It writes through symbolic links and keeps the file's mode, owner and
// extended attributes. The change is atomic unless the file has to be written
// in place: a hard link, a mount point, another user's file, or one in a
// folder that takes no new files.
func Write(path string, content []byte) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("%s is not an absolute path", path)
	}
	path = paths.Resolve(path)
	mode := newFileMode
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(path), newFolderMode)
	case err == nil:
		mode, err = old.Mode(), checkWritable(path, old)
	}
	if err != nil {
		return err
	}
	draft := spareName(filepath.Dir(path), tools.SparePrefix)
	defer os.Remove(draft)
	if err = writeDraft(draft, path, old, mode, content); err == nil {
		err = classify(os.Rename(draft, path))
	}
	if old != nil && errors.Is(err, errIrreplaceable) {
		return overwrite(path, content)
	}
	return blame(path, err)
}

// checkWritable is needed because a rename ignores the old file's permissions.
func checkWritable(path string, info fs.FileInfo) error {
	if err := checkRegular(path, info); err != nil {
		return err
	}
	if info.Mode()&0o222 == 0 || unix.Access(path, unix.W_OK) != nil {
		return fmt.Errorf("%s is read-only; if it is meant to change, make it writable first", path)
	}
	return nil
}

func checkRegular(name string, info fs.FileInfo) error {
	switch mode := info.Mode(); {
	case mode.IsRegular():
		return nil
	case mode.IsDir():
		return fmt.Errorf("%s is a folder, not a file; list_files shows what it holds", name)
	case mode&fs.ModeNamedPipe != 0:
		return fmt.Errorf("%s is a named pipe, not a regular file", name)
	case mode&fs.ModeSocket != 0:
		return fmt.Errorf("%s is a socket, not a regular file", name)
	default:
		return fmt.Errorf("%s is a device, not a regular file", name)
	}
}

// spareName is an unused path in a folder.
func spareName(dir, prefix string) string { return filepath.Join(dir, prefix+rand.Text()) }

// writeDraft makes a finished file that can be renamed over path. old is nil for a new file.
func writeDraft(draft, path string, old fs.FileInfo, mode fs.FileMode, content []byte) error {
	perm := mode
	if old != nil {
		if old.Sys().(*syscall.Stat_t).Nlink > 1 {
			return errIrreplaceable
		}
		perm = 0o600
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return classify(err)
	}
	_, err = file.Write(content)
	if err == nil && old != nil && Inherit(file, path, old, mode) != nil {
		err = errIrreplaceable
	}
	return cmp.Or(err, file.Sync(), file.Close())
}

// classify picks out the failures that writing in place gets round. A full disk
// is not among them: there it would leave half a file.
func classify(err error) error {
	for _, cause := range []error{fs.ErrPermission, syscall.EBUSY, syscall.EROFS} {
		if errors.Is(err, cause) {
			return fmt.Errorf("%w: %w", errIrreplaceable, err)
		}
	}
	return err
}

// blame words a failure of the system as one of path, since a draft's name means nothing to the reader.
func blame(path string, err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause)
	}
	return err
}

// Inherit gives file a mode, and the owner and attributes of the file at path.
func Inherit(file *os.File, path string, old fs.FileInfo, mode fs.FileMode) error {
	owner := old.Sys().(*syscall.Stat_t)
	if err := file.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return err
	}
	// Access lists are attributes too. Some, such as security labels, only the system may set.
	buffer := make([]byte, 64<<10)
	if n, err := unix.Listxattr(path, buffer); err == nil {
		for name := range strings.FieldsFuncSeq(string(buffer[:n]), func(r rune) bool { return r == 0 }) {
			if n, err := unix.Getxattr(path, name, buffer); err == nil {
				_ = unix.Fsetxattr(int(file.Fd()), name, buffer[:n], 0)
			}
		}
	}
	// Last, since a change of owner clears the set-id bits.
	return file.Chmod(mode)
}

// overwrite truncates last, so the file is never empty on the way.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}
