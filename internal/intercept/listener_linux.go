package intercept

import (
	"errors"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      [3]uint32
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// Sandbox describes where the processes run. Its watched folders have the same paths inside as outside.
type Sandbox struct {
	// Init is the id of its first process, which lives as long as it does.
	Init  int
	Roots []string
}

// maxThreads bounds what a listener remembers of threads, most of which have ended by then.
const maxThreads = 4096

// listener serves the calls of one job, and of all that it starts.
type listener struct {
	fd      int
	keeper  Keeper
	sandbox Sandbox
	calls   map[uint32]signature
	// root is the sandbox's, and init a pidfd.
	root, init int
	// last has the call that the keeper last heard of from each thread.
	last map[uint32]*call
	// name is where a call's path is read to.
	name [unix.PathMax]byte
}

// Install makes the calls of the present thread, which must be locked, and of its later children wait for keeper.
// It serves them until the last of those has ended, or the sandbox has.
func Install(sandbox Sandbox, keeper Keeper) (err error) {
	l := &listener{keeper: keeper, sandbox: sandbox, calls: signatures(), fd: -1, root: -1, last: map[uint32]*call{}}
	l.init, err = unix.PidfdOpen(sandbox.Init, 0)
	if err == nil {
		l.root, err = unix.Open(procPath(sandbox.Init, "root"), unix.O_PATH|unix.O_CLOEXEC, 0)
	}
	if err == nil {
		l.fd, err = installFilter()
	}
	if err != nil {
		l.close()
		return os.NewSyscallError("holding system calls", err)
	}
	// From Linux 6.6 this hands the processor straight from one side to the other.
	_ = unix.IoctlSetInt(l.fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	go l.serve()
	return nil
}

func (l *listener) close() {
	for _, fd := range []int{l.fd, l.root, l.init} {
		_ = unix.Close(fd)
	}
}

// serve never waits for the keeper: until a call is received, a signal can interrupt it.
func (l *listener) serve() {
	var keeping sync.WaitGroup
	defer l.close()
	defer keeping.Wait()
	for l.await() {
		var held notification
		if err := ioctl(l.fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&held)); err != nil {
			continue // a signal has taken it back
		}
		if earlier := l.last[held.thread]; earlier != nil {
			earlier.followed.Store(true)
		}
		op, watched, err := l.decode(&held)
		if err != nil || !watched || l.keeper.Ignores(op) {
			l.answer(held.id, err)
			continue
		}
		waiting := &call{thread: int(held.thread), sandbox: processes(l.sandbox.Init)}
		if len(l.last) == maxThreads {
			clear(l.last)
		}
		op.Call, l.last[held.thread] = waiting, waiting
		keeping.Go(func() {
			l.answer(held.id, l.keeper.Keep(op))
			waiting.answered.Store(new(time.Now()))
		})
	}
}

// await reports whether a call is waiting, or none can come any more.
func (l *listener) await() bool {
	for {
		events := [...]unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}, {Fd: int32(l.init), Events: unix.POLLIN}}
		if _, err := unix.Poll(events[:], -1); !errors.Is(err, unix.EINTR) {
			return events[0].Revents&unix.POLLIN != 0
		}
	}
}

// answer lets a call go on, or fails it if there is a refusal.
func (l *listener) answer(id uint64, refusal error) {
	reply := response{id: id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if refusal != nil {
		reply = response{id: id, errno: -int32(unix.EPERM)}
	}
	_ = ioctl(l.fd, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // the process may have been killed
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
		switch errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}
