package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// grace is how long a process has between SIGTERM and SIGKILL: enough for
	// git to remove its lock file, too little for a person to notice.
	grace    = 30 * time.Millisecond
	pollStep = 2 * time.Millisecond
	// maxPasses bounds the chase after processes that keep forking.
	maxPasses = 8
)

// Values for waitid that Linux and macOS share.
const (
	byPID     = 1
	cldExited = 1
	cldDumped = 3
)

// end ends every process in the sessions whose unreaped leaders have these ids.
func end(ids ...int) {
	deadline := time.Now().Add(grace)
	signal(ids, syscall.SIGTERM)
	for inhabited(ids) && time.Now().Before(deadline) {
		time.Sleep(pollStep)
	}
	signal(ids, syscall.SIGKILL)
}

func signal(ids []int, sig syscall.Signal) {
	for _, id := range ids {
		_ = syscall.Kill(-id, sig)
	}
	// Job control and timeout(1) move processes to other groups of the session.
	eachFollower(ids, func(pid, id int) {
		process, err := os.FindProcess(pid)
		if err != nil {
			return
		}
		defer func() { _ = process.Release() }()
		// Asked again now that there is a handle, in case the pid has changed hands.
		session, _ := unix.Getsid(pid)
		if group, _ := unix.Getpgid(pid); session == id && group != id {
			_ = process.Signal(sig)
		}
	})
}

func inhabited(ids []int) bool {
	found := slices.ContainsFunc(ids, func(id int) bool {
		info, err := peek(id, unix.WNOHANG)
		return err == nil && !info.dead()
	})
	if !found {
		eachFollower(ids, func(int, int) { found = true })
	}
	return found
}

// eachFollower visits every process but the leader in the sessions with these
// ids, and reports whether it is sure to have seen them all.
func eachFollower(ids []int, visit func(pid, id int)) bool {
	seen := map[int]bool{}
	for range maxPasses {
		pids, err := allPIDs()
		if err != nil {
			return false
		}
		// A follower, or a process that has just gone, may have forked since the listing.
		again := false
		for _, pid := range pids {
			if seen[pid] {
				continue
			}
			seen[pid] = true
			id, err := unix.Getsid(pid)
			follows := err == nil && id != pid && slices.Contains(ids, id)
			if follows {
				visit(pid, id)
			}
			again = again || follows || err != nil
		}
		if !again {
			return true
		}
	}
	return false
}

// awaitExit waits for a child to exit, and leaves it unreaped.
func awaitExit(pid int) (code int, err error) {
	for {
		info, err := peek(pid, 0)
		switch {
		case err != nil:
			return -1, err
		case info.code == cldExited:
			return int(info.status), nil
		case info.dead():
			return 128 + int(info.status), nil
		}
		time.Sleep(grace) // macOS also reports a child that is only stopped
	}
}

// peek calls waitid directly: x/sys hides the status, and has no waitid for macOS.
func peek(pid, options int) (info siginfo, err error) {
	for {
		_, _, errno := syscall.Syscall6(syscall.SYS_WAITID, byPID, uintptr(pid),
			uintptr(unsafe.Pointer(&info)), uintptr(unix.WEXITED|unix.WNOWAIT|options), 0, 0)
		if errno == 0 {
			return info, nil
		}
		if errno != syscall.EINTR {
			return info, os.NewSyscallError("waitid", errno)
		}
	}
}

func (info siginfo) dead() bool { return info.code >= cldExited && info.code <= cldDumped }
