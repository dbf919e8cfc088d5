package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/text"
)

// finderFile is what macOS leaves in each folder that it shows. Nobody misses it.
const finderFile = ".DS_Store"

// BeyondMirror picks the paths in the workspace that are or hold a file which the mirror never copies.
// It passes over generated folders.
func (s *Store) BeyondMirror(named []string) []string {
	root, rules, limit := s.dirs.Workspace, s.newIgnores(), s.limits.file
	if s.mirror.tight.Load() {
		limit = s.limits.fileIfFull
	}
	inside := slices.DeleteFunc(slices.Clone(named), func(path string) bool { return !paths.Within(root, path) })
	return s.holding(inside, func(path string) bool {
		now := read(path, -1)
		return now.info.Size > limit || rules.ignored(root, path, now.kind)
	})
}

// WhyUncovered says why the mirror could not bring some paths back after a command, or returns "" if it could.
// With mayCopy it brings the mirror up to date to find out, and else it only looks.
func (s *Store) WhyUncovered(ctx context.Context, lost []string, mayCopy bool) string {
	lost = s.holding(lost, func(string) bool { return true })
	isInside := func(path string) bool { return paths.Within(s.dirs.Workspace, path) }
	if outside := slices.DeleteFunc(slices.Clone(lost), isInside); len(outside) > 0 {
		return s.cannotBringBack(outside, "here it covers only the workspace")
	}
	if len(lost) == 0 {
		return ""
	}
	var err error
	if mayCopy {
		_, err = s.snapshotFor(ctx, nil)
	} else {
		_, err = s.refresh(refreshOptions{dry: true, alone: func() bool { return false }})
	}
	if err != nil {
		return s.cannotBringBack(lost, err.Error())
	}
	if beyond := s.BeyondMirror(lost); len(beyond) > 0 {
		return s.cannotBringBack(beyond, "here it does not cover what git ignores, git's own files or very large ones")
	}
	return ""
}

func (s *Store) cannotBringBack(lost []string, why string) string {
	var names []string
	for _, path := range lost {
		names = append(names, quote(s.dirs.Show(path)))
	}
	return fmt.Sprintf("undo could not bring back %s, since %s", text.List(slices.Compact(names), maxNamed), why)
}

// holding picks the paths that are or hold a file that matches, outside generated folders.
func (s *Store) holding(named []string, matches func(path string) bool) (picked []string) {
	generated := generatedFolders{store: s}
	for _, top := range named {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil || entry.Name() == finderFile:
			case (entry.IsDir() || path == top) && generated.around(s.dirs.Workspace, path, true) != "":
				return fs.SkipDir
			case !entry.IsDir() && matches(path):
				picked = append(picked, top)
				return fs.SkipAll
			}
			return nil
		})
	}
	return picked
}
