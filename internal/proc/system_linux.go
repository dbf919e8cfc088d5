package proc

import (
	"os"
	"strconv"
)

// siginfo is siginfo_t as waitid fills it.
type siginfo struct {
	_, _, code   int32
	_            [0]uintptr // what follows is aligned as a pointer is
	_, _, status int32
	_            [128]byte
}

func allPIDs() ([]int, error) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}
