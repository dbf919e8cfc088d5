package checkpoint

import (
	"time"

	"golang.org/x/sys/unix"
)

// bornBefore reports whether a file is known to have been made before a moment.
func bornBefore(path string, moment time.Time) bool {
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); err != nil {
		return false
	}
	// Backdating a new file, as tar does, drags its birth back to the same time.
	return info.Btim.Sec > 0 && info.Btim != info.Mtim && info.Btim.Nano() < moment.UnixNano()
}
