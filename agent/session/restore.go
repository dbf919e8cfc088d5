package session

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"syscall"
)

// restoreIfDeleted writes the log anew if its file has been deleted, as with the whole data folder.
// Records would otherwise go on into a file that vanishes at exit. The open file still has them all.
func (l *Log) restoreIfDeleted() (restored bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var held syscall.Stat_t
	if l.file == nil || l.closed || syscall.Fstat(int(l.file.Fd()), &held) != nil || held.Nlink > 0 {
		return false, nil
	}
	// It stays open for those who are reading it, until it is collected.
	deleted := l.file
	err = l.openFile(os.O_EXCL)
	if err == nil {
		_, err = io.Copy(l.file, io.NewSectionReader(deleted, 0, math.MaxInt64))
		if err != nil {
			err = errors.Join(err, os.Remove(l.file.Name()), unlockAndClose(l.file))
		}
	}
	if err != nil {
		l.file = deleted
		return false, fmt.Errorf("the session's log was deleted, and cannot be written anew: %w", err)
	}
	if l.name != "" {
		err = l.saveName(l.name)
	}
	return true, err
}

// keepLog tells the user what a deletion has cost.
func (r *Recorder) keepLog() error {
	restored, err := r.log.restoreIfDeleted()
	if restored {
		r.Warnf("The log in %s was deleted, and has been written anew. "+
			"If undo's copies or long output went with it, they are lost.", r.log.Dir())
	}
	return err
}
