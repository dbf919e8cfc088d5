package fingerprint

import "golang.org/x/sys/unix"

func birthOf(path string) (inode uint64, nanoseconds int64) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return 0, 0
	}
	return info.Ino, info.Btim.Nano()
}
