package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"agentrc/internal/paths"
)

// Moved returns the changes as they apply to a workspace's new place, or to a copy of it.
func Moved(changes []Change, move paths.Move) (moved []Change) {
	for _, change := range changes {
		change.Path = move.Path(change.Path)
		moved = append(moved, change)
	}
	return moved
}

// Adopt gives this store all that was saved for the workspace at another
// path, by hard links. That store stays whole, since other sessions may need it.
func (s *Store) Adopt(workspace string) error {
	old := s.dirs
	old.Workspace = workspace
	move, mirror := paths.Move{From: old.StateDir(), To: s.dirs.StateDir()}, filepath.Join(old.StateDir(), storeFolder)
	if err := errors.Join(claimOlder(mirror), claimOlder(s.mirror.dir)); err != nil {
		return err
	}
	return filepath.WalkDir(filepath.Dir(mirror), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			err = os.MkdirAll(move.Path(path), 0o700)
		case filepath.Dir(path) != mirror: // the mirror's files are written in place, and describe only their own folder
			err = os.Link(path, move.Path(path))
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}
