package safewrite

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrc/internal/nofollow"
)

// permBits are those that chmod sets, with the set-id and sticky bits.
const permBits = 0o7777

// errIrreplaceable marks a file that a rename cannot replace, and that has to be written in place.
var errIrreplaceable = errors.New("cannot be replaced")

// draft is a file or link that is about to be written.
type draft struct {
	// content is a file's bytes, or a link's target.
	content []byte
	// source, if set, names a file that has the content instead.
	source string
	link   bool
	// perm is narrowed by the umask, unless exact or replaces is set.
	perm  uint32
	exact bool
	// replaces is the file whose owner and attributes the draft takes over, if any.
	replaces *original
	// folderOwner gives what root makes to the owner of its folder.
	folderOwner bool
	// flush waits until the content is on the disk.
	flush bool
}

// original is a file that a draft replaces.
type original struct {
	path string
	info fs.FileInfo
}

func sysOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func permOf(info fs.FileInfo) uint32 {
	return uint32(sysOf(info).Mode & permBits) //nolint:unconvert // it has 16 bits on macOS
}

func hardLinked(info fs.FileInfo) bool { return sysOf(info).Nlink > 1 }

// spareName is an unused path in a folder.
func spareName(dir, prefix string) string { return filepath.Join(dir, prefix+rand.Text()) }

// replace finishes the draft under a spare name that starts with prefix, and renames it to target.
func (d draft) replace(target nofollow.Path, prefix string) error {
	spare := target.Sibling(prefix + rand.Text())
	err := d.create(spare)
	if err == nil {
		err = markIrreplaceable(unix.Renameat(spare.Dir, spare.Name, target.Dir, target.Name))
	}
	if err != nil {
		_ = unix.Unlinkat(spare.Dir, spare.Name, 0)
	}
	return err
}

// create writes the draft under a name that is not in use.
func (d draft) create(at nofollow.Path) error {
	if d.link {
		err := unix.Symlinkat(string(d.content), at.Dir, at.Name)
		if err == nil && d.folderOwner {
			giveToFolderOwner(at)
		}
		return err
	}
	if d.replaces != nil && hardLinked(d.replaces.info) {
		return errIrreplaceable
	}
	d.exact = d.exact || d.replaces != nil
	perm := d.perm
	if d.exact {
		perm = 0o600 // private until it has its owner
	}
	file, err := open(at, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, perm)
	if err != nil {
		return markIrreplaceable(err)
	}
	if d.folderOwner {
		giveToFolderOwner(at)
	}
	return cmp.Or(d.fill(file), file.Close())
}

func open(at nofollow.Path, flags int, perm uint32) (*os.File, error) {
	fd, err := at.Open(flags, perm)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), at.Name), nil
}

// fill makes an open file hold the draft. It truncates after the write, so the file is never empty on the way.
func (d draft) fill(file *os.File) error {
	size, err := d.writeTo(file)
	if err != nil {
		return err
	}
	if err := file.Truncate(size); err != nil {
		return err
	}
	if err := d.setMetadata(file); err != nil {
		if d.replaces != nil && !DiskFull(err) {
			return irreplaceableError{err}
		}
		return err
	}
	if d.flush {
		return file.Sync()
	}
	return nil
}

func (d draft) writeTo(file *os.File) (size int64, err error) {
	if d.source == "" {
		n, err := file.WriteAt(d.content, 0)
		return int64(n), err
	}
	source, err := os.Open(d.source)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	return io.Copy(file, source)
}

// setMetadata sets the mode last, since a write or a change of owner clears the set-id bits.
func (d draft) setMetadata(file *os.File) error {
	if d.replaces != nil {
		if err := inherit(file, d.replaces.path, d.replaces.info); err != nil {
			return err
		}
	}
	if !d.exact {
		return nil
	}
	info, err := file.Stat()
	if err != nil || permOf(info) == d.perm { // only the owner may change it, so only if needed
		return err
	}
	return unix.Fchmod(int(file.Fd()), d.perm)
}

// inherit gives file the owner and extended attributes of the file at path, which old describes.
func inherit(file *os.File, path string, old fs.FileInfo) error {
	owner := sysOf(old)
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
	return nil
}

// giveToFolderOwner acts only for root, as in a container that works on a user's files.
func giveToFolderOwner(at nofollow.Path) {
	if dir, err := at.Folder().Stat(); err == nil && unix.Geteuid() == 0 {
		_ = unix.Fchownat(at.Dir, at.Name, int(dir.Uid), int(dir.Gid), unix.AT_SYMLINK_NOFOLLOW)
	}
}

// markIrreplaceable picks out the failures that writing in place gets round. A full disk
// is not among them: there it would leave half a file.
func markIrreplaceable(err error) error {
	for _, cause := range []error{fs.ErrPermission, syscall.EBUSY, syscall.EROFS} {
		if errors.Is(err, cause) {
			return irreplaceableError{err}
		}
	}
	return err
}

// irreplaceableError is errIrreplaceable, but reads as its cause.
type irreplaceableError struct{ error }

func (e irreplaceableError) Unwrap() []error { return []error{errIrreplaceable, e.error} }
