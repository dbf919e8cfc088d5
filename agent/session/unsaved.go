package session

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"syscall"
)

// inUseName is a file that an unsaved run keeps locked, so one that can be locked was left by a kill.
const inUseName = "in-use"

const unsavedPrefix = "agent-"

// Unsaved returns a log that stores nothing and whose folder is removed on Close, but for what undo kept there.
func Unsaved() *Log {
	return &Log{dir: filepath.Join(os.TempDir(), unsavedPrefix+rand.Text()), unsaved: true}
}

// UnsavedRun is Unsaved for a run whose folder may come to hold a copy of
// the workspace. If it is killed, the next one removes that in its place.
func UnsavedRun() *Log {
	marks, _ := filepath.Glob(filepath.Join(os.TempDir(), unsavedPrefix+"*", inUseName))
	for _, mark := range marks {
		removeIfKilled(mark)
	}
	log := Unsaved()
	// Without a mark the run works all the same.
	_ = os.Mkdir(log.dir, 0o700)
	if file, _, err := openLocked(filepath.Join(log.dir, inUseName), os.O_WRONLY|os.O_CREATE); err == nil {
		log.inUse = file
		_, _ = file.WriteString("locked while the run lasts\n")
	}
	return log
}

func removeIfKilled(mark string) {
	dir := filepath.Dir(mark)
	var folder syscall.Stat_t
	err := syscall.Lstat(dir, &folder)
	if err != nil || !isType(dir, os.ModeDir) || int(folder.Uid) != os.Getuid() {
		return
	}
	// An empty mark is so new that its run has yet to lock it.
	if info, err := os.Lstat(mark); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return
	}
	if file, _, err := openLocked(mark, os.O_RDONLY); err == nil {
		_ = (&Log{dir: dir, unsaved: true, inUse: file}).Close() // what stays is tried again next time
	}
}
