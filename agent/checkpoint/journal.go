package checkpoint

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"agentrc/internal/safewrite"

	"golang.org/x/sys/unix"
)

const (
	// journalFolder lies in a workspace's state folder, and has a file for each write under way.
	journalFolder  = "writing"
	journalVersion = 1
)

// journalEntry is a write to several paths. Its writer keeps the file locked, so one
// that can be locked was left by a kill.
type journalEntry struct {
	Version int `json:"version"`
	// Changes lead to states whose mode may not be known, and whose content may not be saved.
	Changes []Change `json:"changes"`
	// Receipt is set if the write counts only once it is logged.
	Receipt Receipt `json:"receipt,omitzero"`
}

// Receipt is the place in a log where the record of a write will begin.
type Receipt struct {
	Log    string `json:"log"`
	Offset int64  `json:"offset"`
}

func (r Receipt) written() bool {
	log, err := os.Open(r.Log)
	if err != nil {
		return false
	}
	defer log.Close()
	_, err = bufio.NewReader(io.NewSectionReader(log, r.Offset, math.MaxInt64-r.Offset)).ReadBytes('\n')
	return err == nil
}

func (s *Store) journalDir() string { return filepath.Join(s.dirs.StateDir(), journalFolder) }

// spareOf starts the names of the spare files of the write whose journal is at path.
func spareOf(path string) string { return safewrite.SparePrefix + filepath.Base(path) + "-" }

// Journal is a safewrite.Journal.
func (s *Store) Journal(writes []safewrite.Write) (spare string, done func(), err error) {
	changes := make([]Change, len(writes))
	for i, write := range writes {
		changes[i] = Change{Path: write.Path, After: State{kind: file, id: idOf(write.Content)}}
		if write.Remove {
			changes[i].After = State{}
		} else if write.Link {
			changes[i].After.kind = link
		}
		changes[i].Before, err = s.capture(write.Path)
		if err != nil {
			return "", nil, err
		}
	}
	return s.beginJournal(changes, Receipt{})
}

func (s *Store) beginJournal(changes []Change, receipt Receipt) (spare string, done func(), err error) {
	content, err := json.Marshal(journalEntry{journalVersion, withNewFolders(changes), receipt})
	if err == nil {
		err = os.MkdirAll(s.journalDir(), 0o700)
	}
	path := filepath.Join(s.journalDir(), rand.Text()[:12])
	var journal *os.File
	if err == nil {
		journal, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return "", nil, err
	}
	done = func() { _ = errors.Join(os.Remove(path), journal.Close()) }
	// Where there are no locks, Recover cannot take one either.
	_ = unix.Flock(int(journal.Fd()), unix.LOCK_EX)
	if _, err := journal.Write(content); err != nil {
		done()
		return "", nil, fmt.Errorf("noting the change first: %w", err)
	}
	return spareOf(path), done, nil
}

// withNewFolders adds the folders that have to be made for the changes.
func withNewFolders(changes []Change) []Change {
	all, listed := byPath(changes), map[string]bool{}
	for _, c := range changes {
		listed[c.Path] = true
	}
	for _, c := range changes {
		for dir := filepath.Dir(c.Path); c.After.Exists() && !listed[dir] && kindAt(dir) == absent; dir = filepath.Dir(dir) {
			all, listed[dir] = append(all, Change{Path: dir, After: State{kind: folder}}), true
		}
	}
	return all
}
