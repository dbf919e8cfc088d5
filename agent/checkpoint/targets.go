package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"agentrc/internal/nofollow"
	"agentrc/internal/paths"
)

// affectedPaths lists what a write to the targets may change: each link and the file
// behind it, the folders that would have to be made, and those that could be emptied and removed.
func (s *Store) affectedPaths(targets []string) (pathList []string) {
	for _, target := range targets {
		dir, name := filepath.Split(target)
		end := paths.Resolve(target)
		pathList = append(pathList, filepath.Join(paths.Resolve(dir), name), end)
		for dir := filepath.Dir(end); kindAt(dir) == absent; dir = filepath.Dir(dir) {
			pathList = append(pathList, dir)
		}
	}
	seen := map[string]bool{s.dirs.Workspace: true}
	for _, path := range pathList {
		for dir := filepath.Dir(path); !seen[dir] && paths.Within(s.dirs.Workspace, dir); dir = filepath.Dir(dir) {
			seen[dir] = true
			if !holdsAtMost(dir, len(targets)) {
				break
			}
			pathList = append(pathList, dir)
		}
	}
	slices.Sort(pathList)
	return slices.Compact(pathList)
}

func holdsAtMost(dir string, entries int) bool {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nofollow.Missing(err)
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(entries + 1)
	return len(names) <= entries
}

// Saved returns the targets as they were before the call. If the call is
// killed, Settle turns them into its changes.
func (w *Watch) Saved() []Change { return slices.Clone(w.saved) }

// Settle compares what a killed call had Saved with the disk as it is now, and
// returns what differs.
func (s *Store) Settle(ctx context.Context, saved []Change) ([]Change, error) {
	changes, err := s.settle(saved)
	return slices.DeleteFunc(changes, Change.cancelsOut), errors.Join(err, ctx.Err())
}

func (s *Store) settle(saved []Change) (changes []Change, err error) {
	for _, c := range saved {
		c.After, err = s.capture(c.Path)
		if err != nil {
			return changes, err
		}
		changes = append(changes, c)
	}
	return changes, nil
}
