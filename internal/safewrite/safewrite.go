// Package safewrite is how a change reaches the user's files, so that neither a
// kill nor a full disk leaves half of one.
//
// A file is finished under a spare name and renamed into place, with the owner and
// attributes of the one that it replaces (draft.go). It is written in place only if
// it has to be: a hard link, a mount point, another user's file, or one in a folder
// that takes no new files. There are three ways in:
//
//   - File writes one file.
//   - All makes several changes, or none of them.
//   - Restore puts one path back exactly as it once was.
package safewrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrc/internal/nofollow"
	"agentrc/internal/paths"
)

// SparePrefix starts the name of each file that lies in a project only while a write is under way.
const SparePrefix = ".agent-"

// IsSpare reports whether a name is one that a write gives, and not just one of the user's with that prefix.
func IsSpare(name string) bool {
	// As rand.Text gives them, after the name of a journal if there is one.
	const alphabet, minLength = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567-", 26
	random, found := strings.CutPrefix(name, SparePrefix)
	return found && len(random) >= minLength && strings.Trim(random, alphabet) == ""
}

// The umask narrows these.
const (
	newFilePerm   = 0o666
	newFolderPerm = 0o777
)

// File gives the file at an absolute path new content, creating its folders.
// It writes through symbolic links and keeps the file's mode, owner and extended attributes.
func File(path string, content []byte) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("%s is not an absolute path", path)
	}
	path = paths.Resolve(path)
	d := draft{content: content, perm: newFilePerm, flush: true}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(path), newFolderPerm)
	case err == nil:
		d.perm, d.replaces = permOf(old), &original{path, old}
		err = CheckWritable(path, old)
	}
	if err != nil {
		return err
	}
	err = d.replace(nofollow.Last(path), SparePrefix)
	if old != nil && errors.Is(err, errIrreplaceable) {
		return overwrite(path, content)
	}
	return describeFailure(path, err)
}

// overwrite gives a file new content in place, and leaves its mode alone.
func overwrite(path string, content []byte) error {
	file, err := open(nofollow.Last(path), unix.O_WRONLY, 0)
	if err == nil {
		d := draft{content: content, flush: true}
		err = errors.Join(d.fill(file), file.Close())
	}
	return describeFailure(path, err)
}

// CheckWritable is needed because a rename ignores the old file's permissions.
func CheckWritable(path string, info fs.FileInfo) error {
	if err := CheckRegular(path, info); err != nil {
		return err
	}
	if info.Mode()&0o222 == 0 || unix.Access(path, unix.W_OK) != nil {
		return fmt.Errorf("%s is read-only; if it is meant to change, make it writable first", path)
	}
	return nil
}

// CheckRegular fails for anything but a regular file, and says what it is instead.
func CheckRegular(name string, info fs.FileInfo) error {
	mode := info.Mode()
	switch {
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

// DiskFull reports whether a write failed for want of space or quota.
func DiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// describeFailure names path in a failure of the system, since a draft's name means nothing to the reader.
func describeFailure(path string, err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause)
	}
	return err
}
