package fswatch

import (
	"encoding/binary"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const zfsMagic = 0x2fc12fc1

// Notifier says in which folders something has happened, so that the others
// need no look. The kernel queues an event before the call that caused it
// returns. A nil Notifier reports on nothing.
type Notifier struct {
	fd     int
	room   int
	buffer []byte

	mu      sync.Mutex
	watches map[int32]bool
}

// New returns nil if the system has no room for another.
func New() *Notifier {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	// The user's editor and dev server draw on the same allowance.
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	allowance, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return &Notifier{fd: fd, room: allowance / 4, buffer: make([]byte, 16<<10), watches: map[int32]bool{}}
}

// add starts to report on an open folder. It returns the folder's number, or 0 if it cannot.
func (n *Notifier) add(dir int) int32 {
	var system unix.Statfs_t
	if n == nil || unix.Fstatfs(dir, &system) != nil {
		return 0
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
	default:
		return 0 // another machine may write to it unheard
	}
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE
	added, err := unix.InotifyAddWatch(n.fd, "/proc/self/fd/"+strconv.Itoa(dir), events)
	if err != nil {
		return 0
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	watch := int32(added)
	if !n.watches[watch] && len(n.watches) >= n.room {
		_, _ = unix.InotifyRmWatch(n.fd, uint32(watch))
		return 0
	}
	n.watches[watch] = true
	return watch
}

// Drain returns the folders that have changed since the last call, or nil if any may have.
func (n *Notifier) Drain() Dirty {
	if n == nil {
		return nil
	}
	dirty, complete := Dirty{}, true
	// Reading only what is queued now keeps a busy writer from holding up the call.
	queued, err := unix.IoctlGetInt(n.fd, unix.TIOCINQ)
	for queued > 0 && err == nil {
		var size int
		size, err = unix.Read(n.fd, n.buffer)
		queued -= size
		for events := n.buffer[:max(size, 0)]; len(events) > 0; {
			watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			events = events[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:]):]
			dirty[watch] = true
			complete = complete && mask&unix.IN_Q_OVERFLOW == 0
			if mask&unix.IN_IGNORED != 0 {
				delete(n.watches, watch)
			}
		}
	}
	if err != nil || !complete {
		return nil
	}
	return dirty
}

// Close takes the kernel some milliseconds.
func (n *Notifier) Close() {
	if n != nil {
		_ = unix.Close(n.fd)
	}
}
