package session

import (
	"errors"
	"os"
	"syscall"
)

// ErrBusy means that another process holds the session.
var ErrBusy = errors.New("the session is open in another process")

// tryLock returns ErrBusy rather than wait. The kernel frees the lock if the process dies.
func tryLock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrBusy
	}
	return os.NewSyscallError("flock", err)
}

// unlockAndClose unlocks explicitly. Closing is not enough while a
// child that is just starting shares the descriptor.
func unlockAndClose(file *os.File) error {
	return errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close())
}

// openLocked opens and locks a log.
func openLocked(path string, flag int) (*os.File, os.FileInfo, error) {
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, nil, err
	}
	var held, named os.FileInfo
	err = tryLock(file)
	if err == nil {
		held, err = file.Stat()
	}
	if err == nil {
		// Whoever had the lock before may have deleted the session.
		named, err = os.Stat(path)
		if err == nil && !os.SameFile(held, named) {
			err = ErrBusy
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, unlockAndClose(file))
	}
	return file, held, nil
}
