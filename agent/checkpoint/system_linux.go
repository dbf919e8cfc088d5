package checkpoint

import (
	"time"

	"golang.org/x/sys/unix"
)

// bornBefore reports whether a file is known to have been made before a moment.
func bornBefore(path string, moment time.Time) bool {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &info)
	return err == nil && info.Mask&unix.STATX_BTIME != 0 && info.Btime.Sec > 0 &&
		time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)).Before(moment)
}
