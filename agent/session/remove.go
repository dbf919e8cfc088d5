package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"agentrc/internal/safewrite"
	"agentrc/internal/statefile"
)

// remnantName marks the folder of a deleted session, in which a fork still reads long output.
const remnantName = "kept-for-forks"

var errUsedSince = errors.New("it has just been used")

// Remove deletes sessions, and returns those that are gone. If one cannot be deleted, the others still are.
func (s Store) Remove(ids []string) ([]Summary, error) {
	chosen := map[string]bool{}
	for _, id := range ids {
		chosen[id] = true
	}
	removed, failures := s.removeWhere(func(summary Summary) bool { return chosen[summary.ID] })
	return removed, errors.Join(failures...)
}

// Prune deletes all but the keep last used sessions of a workspace, and returns
// them. It passes over those that are in use, or that Remove would refuse.
func (s Store) Prune(workspace string, keep int) ([]Summary, error) {
	if keep < 1 {
		return nil, nil
	}
	belongs := BelongsTo(workspace)
	removed, failures := s.removeWhere(func(summary Summary) bool {
		if !belongs(summary) {
			return false
		}
		keep--
		return keep < 0
	})
	return removed, errors.Join(slices.DeleteFunc(failures, func(err error) bool {
		return errors.Is(err, ErrBusy) || errors.Is(err, errUsedSince) ||
			errors.Is(err, fs.ErrNotExist) || errors.As(err, &refusal{})
	})...)
}

// refusal says why a folder is not this program's to delete.
type refusal struct{ error }

// removeWhere deletes the sessions for which doomed is true. It calls doomed in order, the last used first.
func (s Store) removeWhere(doomed func(Summary) bool) (removed []Summary, failures []error) {
	all, err := s.scan()
	if err != nil {
		return nil, []error{err}
	}
	// forks counts, for each id, the copies that are left.
	forks := map[string]int{}
	tally := func(summary Summary, change int) {
		for _, id := range summary.ForkOf {
			forks[id] += change
		}
	}
	for _, summary := range all {
		tally(summary, 1)
	}
	var remnants []string
	for _, summary := range all {
		switch {
		case !summary.hasLog():
			remnants = append(remnants, summary.ID)
		case doomed(summary):
			if err := s.remove(summary, forks[summary.ID] > 0); err != nil {
				failures = append(failures, fmt.Errorf("cannot delete session %s: %w", summary.ID, err))
				continue
			}
			removed = append(removed, summary)
			if forks[summary.ID] > 0 {
				remnants = append(remnants, summary.ID)
			}
			tally(summary, -1)
		}
	}
	for _, id := range remnants {
		if forks[id] == 0 {
			s.dropRemnant(id)
		}
	}
	return removed, failures
}

// remove deletes the log last, so that what a kill leaves is still a session and can be deleted again.
func (s Store) remove(summary Summary, forked bool) error {
	dir, path := filepath.Join(s.Dir, summary.ID), s.path(summary.ID)
	if !isType(dir, fs.ModeDir) || !isType(path, 0) {
		return refusal{fmt.Errorf("%s or its log is a link; remove it yourself", dir)}
	}
	if summary.Version > FormatVersion {
		return refusal{statefile.NewerError(path, summary.Version, FormatVersion)}
	}
	file, info, err := openLocked(path, os.O_RDWR|syscall.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer func() { _ = unlockAndClose(file) }()
	if !info.ModTime().Equal(summary.Updated) {
		return errUsedSince
	}
	inside, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if unused := info.Size() == 0 && len(inside) == 1; summary.Workspace == "" && !unused {
		return refusal{fmt.Errorf("%s does not start as a session's log does; "+
			"if it is one, remove the folder yourself", path)}
	}
	var remnant bool
	for _, entry := range inside {
		name := filepath.Join(dir, entry.Name())
		switch {
		case entry.Name() == logName:
		case entry.Name() == outputName && entry.IsDir() && forked:
			remnant, err = keepOnlyFiles(name)
		default:
			err = safewrite.RemoveTree(name)
		}
		if err != nil {
			return err
		}
	}
	if remnant {
		if err := os.WriteFile(filepath.Join(dir, remnantName), nil, 0o600); err != nil {
			return err
		}
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	_ = os.Remove(dir) // it stays if it is a remnant, or if a new session has taken the id
	return nil
}

// keepOnlyFiles empties a folder of all but long output, and removes it if there is none.
func keepOnlyFiles(dir string) (kept bool, err error) {
	inside, err := os.ReadDir(dir)
	for _, entry := range inside {
		if entry.Type().IsRegular() {
			kept = true
		} else {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err == nil && !kept {
		err = os.Remove(dir)
	}
	return kept, err
}

// dropRemnant deletes the output that was kept for forks. What it cannot delete is tried again next time.
func (s Store) dropRemnant(id string) {
	dir := filepath.Join(s.Dir, id)
	marker := filepath.Join(dir, remnantName)
	if _, err := os.Lstat(s.path(id)); errors.Is(err, fs.ErrNotExist) && isType(dir, fs.ModeDir) && isType(marker, 0) &&
		os.RemoveAll(filepath.Join(dir, outputName)) == nil && os.Remove(marker) == nil {
		_ = os.Remove(dir)
	}
}

// isType reports whether path has a file type, without following a link. The type of a regular file is zero.
func isType(path string, want fs.FileMode) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == want
}
