package script

import (
	"os"
	"syscall"
	"unsafe"
)

// rusageInfo is struct rusage_info_v0.
type rusageInfo struct {
	_         [16]byte
	_         [7]uint64
	footprint uint64
	_         [2]uint64
}

// memoryOf returns the bytes that a process has in memory, compressed or not.
// It makes the system call behind proc_pid_rusage, which only cgo could reach.
func memoryOf(pid int) (int, error) {
	const callPIDRusage, version = 9, 0
	var info rusageInfo
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDRusage, uintptr(pid), version, 0,
		uintptr(unsafe.Pointer(&info)), 0)
	if errno != 0 {
		return 0, os.NewSyscallError("proc_info", errno)
	}
	return int(info.footprint), nil
}
