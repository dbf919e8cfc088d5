package nofollow

import "golang.org/x/sys/unix"

// searchOnly opens a folder in order to reach what it holds.
const searchOnly = unix.O_PATH

// reachFolder takes one call where openat2 is to be had, and the path is not too long for it.
func reachFolder(path string) (int, error) {
	how := unix.OpenHow{Flags: searchOnly | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	dir, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err == nil || Missing(err) {
		return dir, err
	}
	return walkTo(path)
}
