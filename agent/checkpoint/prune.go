package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pruneEvery = time.Hour
	day        = 24 * time.Hour
	contentAge = 30 * day
)

// retention deletes a file that has not been used for the time given, if it
// and all the newer files together take more than the bytes given.
type retention struct {
	unused time.Duration
	bytes  int64
}

// Contents are what undo needs, so the recent ones get more room.
func contentRetention() []retention {
	return []retention{{contentAge, -1}, {day, 1 << 30}, {time.Hour, 32 << 30}}
}

// Copies can be made again, and a process that uses them holds them open.
func copyRetention() []retention { return []retention{{14 * day, -1}, {0, 2 << 30}} }

// pruneSoon prunes the data of all workspaces, since one that is never opened
// again cannot do so itself. Among all processes, it runs once an hour.
func (s *Store) pruneSoon() {
	if !s.due(&s.pruned, pruneEvery) {
		return
	}
	s.background(func() {
		marker := filepath.Join(s.dirs.DataDir, "checkpoints-pruned")
		if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
			return
		}
		workspaces := filepath.Dir(s.dirs.StateDir())
		prune(s.life, workspaces, storeFolder, copyRetention())
		prune(s.life, workspaces, filepath.Join(storeFolder, objectFolder), contentRetention())
		if s.life.Err() == nil {
			_ = os.WriteFile(marker, nil, 0o600) // without it, the next process looks again
		}
	})
}

// prune applies the rules to the files in one folder of each workspace, taken together.
func prune(ctx context.Context, workspaces, sub string, rules []retention) {
	type stored struct {
		path string
		size int64
		used time.Time
	}
	var all []stored
	known, _ := os.ReadDir(workspaces)
	for _, workspace := range known {
		dir := filepath.Join(workspaces, workspace.Name(), sub)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if ctx.Err() != nil {
				return
			}
			path := filepath.Join(dir, entry.Name())
			if size, used := usageOf(path); size > 0 {
				all = append(all, stored{path, size, used})
			}
		}
	}
	slices.SortFunc(all, func(a, b stored) int { return b.used.Compare(a.used) })
	var total int64
	for _, f := range all {
		total += f.size
		exceeded := func(r retention) bool { return time.Since(f.used) >= r.unused && total > r.bytes }
		if ctx.Err() == nil && slices.ContainsFunc(rules, exceeded) {
			discard(f.path, f.used)
		}
	}
}

// usageOf gives the room that a file takes, and when it was last needed. What is no file takes none.
// A kept version has its original's time of modification, so its last change of status counts.
func usageOf(path string) (size int64, used time.Time) {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil || kindOf(&info) != file {
		return 0, used
	}
	used = time.Unix(info.Mtim.Unix())
	if isVersion(filepath.Base(path)) {
		used = time.Unix(info.Ctim.Unix())
	}
	return max(info.Size, block), used
}

// discard removes a file, unless an agent has come to rely on it since it was last used.
func discard(path string, used time.Time) {
	if _, latest := usageOf(path); latest.After(used) {
		return
	}
	aside := filepath.Join(filepath.Dir(path), "pruned-"+filepath.Base(path))
	if err := os.Rename(path, aside); err != nil {
		return
	}
	if info, err := os.Lstat(aside); err == nil && info.ModTime().After(used) {
		_ = os.Rename(aside, path)
	} else {
		_ = os.Remove(aside)
	}
}
