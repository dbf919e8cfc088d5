package proc

import "golang.org/x/sys/unix"

// siginfo is siginfo_t as waitid fills it.
type siginfo struct {
	_, _, code   int32
	_, _, status int32
	_            [16]uintptr
}

func allPIDs() ([]int, error) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for _, process := range processes {
		// To getsid, the kernel's pid 0 means the caller.
		if process.Proc.P_pid > 0 {
			pids = append(pids, int(process.Proc.P_pid))
		}
	}
	return pids, err
}
