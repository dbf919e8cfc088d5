package checkpoint

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// block is the least that a file takes up.
const block = 4096

var errNoRoom = errors.New("a copy would leave too little of the disk free")

// freeSpace gives the bytes that can still be written below dir, which need not exist yet.
func freeSpace(dir string) int64 {
	for {
		var disk unix.Statfs_t
		err := unix.Statfs(dir, &disk)
		if err == nil || dir == filepath.Dir(dir) {
			return int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // its type differs by system
		}
		dir = filepath.Dir(dir)
	}
}

// hasRoom lets a file tool copy its target. A small one is copied for as long as the tool itself can write.
func (s *Store) hasRoom(size int64) error {
	if size <= s.limits.hashed {
		return nil
	}
	return new(budget).spend(s, size)
}

// budget counts what one piece of work has copied, such as a turn's commands.
type budget int64

// spend lets the work take no more of the disk than it leaves, and none of the reserve.
func (b *budget) spend(s *Store, size int64) error {
	size = max(size, block)
	spent, left := int64(*b)+size, s.freeSpace(s.objects.dir)-size
	switch {
	case left < s.limits.reserve || left < spent:
		return errNoRoom
	case spent > s.limits.turn:
		return fmt.Errorf("a turn may copy at most %d MiB", s.limits.turn>>20)
	}
	*b = budget(spent)
	return nil
}
