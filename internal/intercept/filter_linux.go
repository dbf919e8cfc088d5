package intercept

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Check returns nil if calls can be held here. Only its first call does any work.
func Check() error { return check() }

var check = sync.OnceValue(func() error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if strings.TrimSpace(string(scope)) == "3" {
		return errors.New("kernel.yama.ptrace_scope forbids reading a call's arguments")
	}
	if _, err := readMemory(os.Getpid(), 0, make([]byte, 1)); !errors.Is(err, unix.EFAULT) {
		return fmt.Errorf("a call's arguments cannot be read: %w", err)
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine, and its filter with it
		listener, err := installFilter()
		if err == nil {
			err = unix.Close(listener)
		}
		result <- err
	}()
	return <-result
})

// installFilter makes the calls of this thread and its children wait for the listener that it returns.
// Once that is closed, as when the agent is killed, they fail.
func installFilter() (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	filter := program()
	code := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without WAIT_KILLABLE_RECV, any signal would fail a held call with EINTR, which programs do not expect.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV |
		unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&code)))
	switch errno {
	case 0:
		return int(fd), nil
	case unix.EBUSY:
		return 0, errors.New("another program, such as a container's runtime or WSL, holds this one's system calls")
	case unix.EINVAL:
		return 0, errors.New("it needs Linux 5.19 or later")
	default:
		return 0, fmt.Errorf("seccomp refuses a listener: %w", errno)
	}
}

// program holds the calls that have a signature. The sandbox's own filter refuses other architectures' calls.
var program = sync.OnceValue(func() []unix.SockFilter {
	const callAt, argumentsAt = 0, 16 // in struct seccomp_data
	allow, hold := Return(unix.SECCOMP_RET_ALLOW), Return(unix.SECCOMP_RET_USER_NOTIF)
	filter := []unix.SockFilter{Load(callAt)}
	calls := signatures()
	for _, number := range slices.Sorted(maps.Keys(calls)) {
		switch call := calls[number]; {
		case call.family == openFlags:
			filter = append(filter, Skip(unix.BPF_JEQ, number, 0, 4), Load(argumentsAt+8*uint32(call.flags)))
			filter = append(filter, Skip(unix.BPF_JSET, changingFlags, 0, 1), hold, allow)
		case number == unix.SYS_UTIMENSAT:
			// With no name it is futimens, with which an unpacker ends each file whose opening was held.
			const nameAt = argumentsAt + 8
			filter = append(filter, Skip(unix.BPF_JEQ, number, 0, 6), Load(nameAt), Skip(unix.BPF_JEQ, 0, 0, 2))
			filter = append(filter, Load(nameAt+4), Skip(unix.BPF_JEQ, 0, 1, 0), hold, allow)
		default:
			filter = append(filter, Skip(unix.BPF_JEQ, number, 0, 1), hold)
		}
	}
	return append(filter, allow)
})

// Load is the instruction of a filter that reads a word of struct seccomp_data.
func Load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// Skip tests that word, and skips some instructions.
func Skip(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifSo, Jf: ifNot}
}

// Return ends a filter.
func Return(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}
