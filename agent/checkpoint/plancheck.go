package checkpoint

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// checkContents finds the steps whose content is neither saved nor at a path that the plan changes, as after a move.
func (s *Store) checkContents(steps []*step) error {
	present, needed := map[string]bool{}, map[string]bool{}
	for _, step := range steps {
		if step.Before.hasContent() {
			present[step.Before.id] = true
		}
	}
	for _, step := range steps {
		if step.After.hasContent() && step.After.id == step.Before.id {
			continue
		}
		saved, err := s.has(step.After)
		switch {
		case err != nil:
			return err
		case saved:
		case present[step.After.id]:
			step.unsaved, needed[step.After.id] = true, true
		default:
			step.outcome = lost
		}
	}
	for _, step := range steps {
		step.movesBack = needed[step.Before.id]
	}
	return nil
}

// checkMoves takes back both ends of a move, or neither. A file that was
// moved aside must not be deleted when something new has taken its old name.
func checkMoves(steps []*step) {
	// By content: the worst outcome of the steps that bring it back, and the best of those that take it away.
	returning, leaving := map[string]outcome{}, map[string]outcome{}
	for _, step := range steps {
		if step.After.id == step.Before.id {
			continue
		}
		if step.After.hasContent() && step.outcome <= conflict {
			returning[step.After.id] = max(returning[step.After.id], step.outcome)
		}
		if best, known := leaving[step.Before.id]; !known || step.outcome < best {
			leaving[step.Before.id] = step.outcome
		}
	}
	delete(returning, idOf(nil)) // empty files are alike by chance
	for _, step := range steps {
		step.holdBack(returning[step.Before.id], "it holds what cannot go back to its old name")
		if step.unsaved {
			step.holdBack(leaving[step.After.id], "what was moved from there stays where it is")
		}
	}
}

// databaseOf returns the SQLite database that a path would belong to: it has the newest changes in files beside it.
func databaseOf(path string) string {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if database, found := strings.CutSuffix(path, suffix); found {
			return database
		}
	}
	return path
}

// checkDatabases takes back all of a database's files, or none. A log that is replayed
// on another version corrupts it, and a program that has it open would write on to deleted files.
func checkDatabases(steps []*step, byPath map[string]*step) {
	hasOthersLog := func(log string) bool {
		if planned := byPath[log]; planned != nil {
			return planned.outcome >= conflict
		}
		return read(log, -1).info.Size > 0
	}
	for _, step := range steps {
		if step.outcome >= conflict || !step.Before.IsFile() && !step.After.IsFile() {
			continue
		}
		database := databaseOf(step.Path)
		main := byPath[database]
		switch {
		case kindAt(database+"-shm") == file && isLocked(database):
			step.holdBack(conflict, "a running program has that database open")
		case main == nil:
		case main.outcome >= conflict || hasOthersLog(database+"-wal") || hasOthersLog(database+"-journal"):
			step.holdBack(conflict, "someone else changed that database")
		}
	}
}

func isLocked(path string) bool {
	opened, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer opened.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Whence: io.SeekStart}
	return unix.FcntlFlock(opened.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

// inPlace reports whether a change rewrites a file under all of its several names.
func (c Change) inPlace() bool { return c.Before.inode != 0 && c.Before.inode == c.After.inode }

// checkHardLinks makes a hard-linked file a conflict unless all its names are to be restored to the same state.
func checkHardLinks(steps []*step) {
	first, disputed := map[uint64]*step{}, map[uint64]bool{}
	for _, step := range steps {
		if inode := step.Before.inode; step.inPlace() {
			if first[inode] == nil {
				first[inode] = step
			}
			disputed[inode] = disputed[inode] || step.outcome != restore || step.After != first[inode].After
		}
	}
	for _, step := range steps {
		if step.inPlace() && disputed[step.Before.inode] {
			step.outcome = max(step.outcome, conflict)
		}
	}
}

// checkFolders holds back the removal of a folder that will not be empty, and
// the making of anything in a folder that will not be there.
func checkFolders(steps []*step, byPath map[string]*step) {
	for _, step := range slices.Backward(steps) {
		if !step.Before.IsFolder() || step.After.IsFolder() {
			continue
		}
		held, _ := os.ReadDir(step.Path)
		for _, entry := range held {
			if inner := byPath[filepath.Join(step.Path, entry.Name())]; inner != nil && !inner.After.Exists() {
				step.outcome = max(step.outcome, inner.outcome)
			} else {
				step.outcome, step.others = max(step.outcome, stay), append(step.others, entry.Name())
			}
		}
		if step.outcome == stay && step.After.Exists() {
			step.outcome = conflict
		}
	}
	for _, step := range steps {
		if step.Before.Exists() {
			continue
		}
		dir := filepath.Dir(step.Path)
		if outer := byPath[dir]; outer != nil && outer.outcome <= unsure {
			if outer.After.IsFolder() {
				if !outer.Before.IsFolder() {
					step.outcome = max(step.outcome, outer.outcome)
				}
				continue
			}
		} else if kindAt(dir) == folder {
			continue
		}
		step.outcome = max(step.outcome, conflict)
	}
}
