package paths

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// hasNoLinks asks the kernel in one call what a walk would ask for each folder. It reports false if in doubt.
func hasNoLinks(path string) bool {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return false
	}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err != nil {
		return errors.Is(err, unix.ENOENT) // a link before the missing part, even a dangling one, gives ELOOP
	}
	_ = unix.Close(fd)
	return true
}
