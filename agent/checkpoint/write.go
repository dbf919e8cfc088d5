package checkpoint

import (
	"crypto/rand"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"agentrc/tools/files"
)

var (
	// errNotOpened is for a file that can only be replaced, such as a running program.
	errNotOpened = errors.New("cannot be opened for writing")
	// errIrreplaceable is for one that can only be overwritten, such as another user's or a mount point.
	errIrreplaceable = errors.New("cannot be replaced")
)

// inFolder does some work on a path. A read-only folder of the user's own is opened up meanwhile.
func inFolder(path string, work func(spot) error) error {
	at, err := reach(path)
	if err != nil {
		return err
	}
	defer at.close()
	if err = work(at); !errors.Is(err, unix.EACCES) {
		return err
	}
	dir := spot{at.dir, "."}
	info, statErr := dir.stat()
	mode := shapeOf(&info).mode
	if statErr != nil || mode&unix.S_IWUSR != 0 || dir.chmod(mode|unix.S_IWUSR) != nil {
		return err
	}
	return errors.Join(work(at), dir.chmod(mode))
}

func (p spot) chmod(mode uint16) error {
	err := unix.Fchmodat(p.dir, p.name, uint32(mode), unix.AT_SYMLINK_NOFOLLOW)
	if err == nil {
		return nil
	}
	// Linux has that flag only from 6.6.
	if info, statErr := p.stat(); statErr != nil || kindOf(&info) == link {
		return err
	}
	return unix.Fchmodat(p.dir, p.name, uint32(mode), 0)
}

func (p spot) remove(k kind) error {
	if k == folder {
		return unix.Unlinkat(p.dir, p.name, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(p.dir, p.name, 0)
}

func (p spot) makeFolder() error {
	err := unix.Mkdirat(p.dir, p.name, unix.S_IRWXU)
	if err == nil {
		p.adopt()
	}
	return err
}

// adopt gives what root has made to the owner of its folder, as in a container
// that works on a user's files.
func (p spot) adopt() {
	if dir, err := (spot{p.dir, "."}).stat(); err == nil && unix.Geteuid() == 0 {
		_ = unix.Fchownat(p.dir, p.name, int(dir.Uid), int(dir.Gid), unix.AT_SYMLINK_NOFOLLOW)
	}
}

// overwrite writes in place, which keeps a file's other names, owner and attributes.
func (p spot) overwrite(c Change, old, content []byte) error {
	if c.Before.mode&unix.S_IWUSR == 0 {
		_ = p.chmod(c.Before.mode | unix.S_IWUSR) // if this fails, so does the opening
	}
	fd, err := unix.Openat(p.dir, p.name, unix.O_WRONLY|openFlags, 0)
	if err != nil {
		_ = p.chmod(c.Before.mode)
		return errNotOpened
	}
	opened := os.NewFile(uintptr(fd), p.name)
	if err = fill(opened, content, c.After.mode); err != nil {
		// A full disk must not leave half of each.
		err = errors.Join(err, fill(opened, old, c.Before.mode))
	}
	return errors.Join(err, opened.Close())
}

func fill(opened *os.File, content []byte, mode uint16) error {
	if _, err := opened.WriteAt(content, 0); err != nil {
		return err
	}
	if err := opened.Truncate(int64(len(content))); err != nil {
		return err
	}
	// Last, since a write clears the set-id bits. Only the owner may, so only if needed.
	var info unix.Stat_t
	if err := unix.Fstat(int(opened.Fd()), &info); err != nil || shapeOf(&info).mode == mode {
		return err
	}
	return unix.Fchmod(int(opened.Fd()), uint32(mode))
}

// succeed replaces a file by one with the same owner and attributes.
func (p spot) succeed(spare string, c Change, content []byte) error {
	old, err := os.Lstat(c.Path)
	if err != nil {
		return err
	}
	err = p.replace(spare, func(fresh spot) error {
		return fresh.createFile(content, c.After.mode, func(created *os.File) error { return files.Inherit(created, c.Path, old, 0o600) })
	})
	// A full disk is no reason: there, writing in place could leave half a file.
	if err != nil && !diskFull(err) {
		return errIrreplaceable
	}
	return err
}

// replace renames the file or link that create makes into place.
func (p spot) replace(spare string, create func(fresh spot) error) error {
	fresh := spot{p.dir, spare + rand.Text()}
	err := create(fresh)
	if err == nil {
		err = unix.Renameat(p.dir, fresh.name, p.dir, p.name)
	}
	if err != nil {
		_ = fresh.remove(file)
	}
	return err
}

func (p spot) create(state State, content []byte) error {
	if state.kind == link {
		defer p.adopt()
		return unix.Symlinkat(string(content), p.dir, p.name)
	}
	return p.createFile(content, state.mode, func(*os.File) error {
		p.adopt()
		return nil
	})
}

// createFile lets own give the new file its owner first, since that clears the set-id bits.
func (p spot) createFile(content []byte, mode uint16, own func(*os.File) error) error {
	fd, err := unix.Openat(p.dir, p.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|openFlags, 0o600)
	if err != nil {
		return err
	}
	created := os.NewFile(uintptr(fd), p.name)
	if err = own(created); err == nil {
		err = fill(created, content, mode)
	}
	return errors.Join(err, created.Close())
}
