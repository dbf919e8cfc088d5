package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/statefile"
)

// Recovery is what became of the writes that kills left half done.
type Recovery struct {
	// PutBack are the paths that are again as they were before.
	PutBack []string
	// Left are the paths of a write that stays as it is, since one of them has changed since.
	Left []string
}

// Recover takes back each write in this workspace that a kill has cut short,
// and removes its spare files. It leaves the writes of running agents alone.
func (s *Store) Recover(ctx context.Context) (Recovery, error) {
	var recovery Recovery
	var failures error
	entries, _ := os.ReadDir(s.journalDir()) // what cannot be read was never written
	for _, entry := range entries {
		failures = errors.Join(failures, s.recoverOne(ctx, filepath.Join(s.journalDir(), entry.Name()), &recovery))
	}
	return recovery, failures
}

func (s *Store) recoverOne(ctx context.Context, path string, recovery *Recovery) error {
	journal := lockAbandoned(path)
	if journal == nil {
		return nil
	}
	defer journal.Close()
	content, err := io.ReadAll(journal)
	if err != nil {
		return err
	}
	var write journalEntry
	// If the journal itself was cut short, no file had been changed yet.
	whole := json.Unmarshal(content, &write) == nil
	if write.Version > journalVersion {
		return statefile.NewerError(path, write.Version, journalVersion)
	}
	if whole {
		removeSpares(write.Changes, spareOf(path))
		if err := s.putBack(ctx, write, spareOf(path), recovery); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

// lockAbandoned opens and locks a journal if its writer is dead.
func lockAbandoned(path string) *os.File {
	journal, err := os.Open(path)
	if err != nil {
		return nil
	}
	if err := unix.Flock(int(journal.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		// Its writer may have just removed it. An empty one may be so new that its writer has yet to lock it.
		if info, err := os.Lstat(path); err == nil && (info.Size() > 0 || time.Since(info.ModTime()) > time.Hour) {
			return journal
		}
	}
	_ = journal.Close()
	return nil
}

func removeSpares(changes []Change, spare string) {
	swept := map[string]bool{}
	for _, c := range changes {
		dir := filepath.Dir(c.Path)
		if swept[dir] || kindAt(dir) != folder {
			continue
		}
		swept[dir] = true
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), spare) {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

func (s *Store) putBack(ctx context.Context, write journalEntry, spare string, recovery *Recovery) error {
	if write.Receipt.written() {
		return nil
	}
	var back []Change
	finished, safe := write.Receipt == Receipt{}, true
	for _, c := range write.Changes {
		now := s.look(c.Path, c.After, c.Before).State
		finished = finished && c.isDone(now)
		if !now.same(c.Before) {
			saved, _ := s.has(c.Before)
			safe = safe && (saved || c.onlyMode()) && (c.isDone(now) || c.isHalfDone(now))
			back = append(back, c.between(now, c.Before))
		}
	}
	if finished {
		return nil
	}
	if !safe {
		recovery.Left = append(recovery.Left, leaves(write.Changes)...)
		return nil
	}
	defer s.releaseLinks(back)
	done, err := s.apply(ctx, back, spare)
	recovery.PutBack = append(recovery.PutBack, leaves(done)...)
	return err
}

// isDone reports whether the change has been made, whatever the mode.
// A folder may by now stand where a file was to be deleted.
func (c Change) isDone(now State) bool {
	return now.kind == c.After.kind && now.id == c.After.id || !c.After.Exists() && c.Before.hasContent() && now.IsFolder()
}

// isHalfDone reports whether a change of kind, as from file to link, has got only as far as the removal.
func (c Change) isHalfDone(now State) bool { return !now.Exists() && c.Before.kind != c.After.kind }

// leaves returns the paths of the files and links among the changes.
func leaves(changes []Change) (paths []string) {
	for _, c := range changes {
		if c.Before.hasContent() || c.After.hasContent() {
			paths = append(paths, c.Path)
		}
	}
	slices.Sort(paths)
	return paths
}
