package fingerprint

import (
	"time"

	"golang.org/x/sys/unix"
)

func birthOf(path string) (inode uint64, nanoseconds int64) {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &info)
	if err != nil || info.Mask&unix.STATX_BTIME == 0 {
		return 0, 0
	}
	return info.Ino, time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)).UnixNano()
}
