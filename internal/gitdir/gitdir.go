// Package gitdir finds git's own folders for a worktree, without starting git.
package gitdir

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"agentrc/internal/paths"
)

// maxSize is the most that git itself reads of a .git file.
const maxSize = 1 << 20

// Of returns the folder that holds the HEAD and index of the worktree at top, with links resolved.
// In a submodule or a linked worktree, .git is a file that names that folder. It need not exist.
func Of(top string) string {
	dir := filepath.Join(top, ".git")
	if target, found := strings.CutPrefix(read(dir), "gitdir: "); found {
		dir = paths.Under(top, target)
	}
	return paths.Resolve(dir)
}

// Common returns the folder that holds a repository's objects, refs, hooks and configuration.
// It is gitDir itself, unless that is a linked worktree's.
func Common(gitDir string) string {
	common := read(filepath.Join(gitDir, "commondir"))
	if common == "" {
		return gitDir
	}
	return paths.Resolve(paths.Under(gitDir, common))
}

// Branch returns the branch that the worktree at top is on, or "".
func Branch(top string) string {
	head := read(filepath.Join(Of(top), "HEAD"))
	branch, found := strings.CutPrefix(head, "ref: refs/heads/")
	// A repository that keeps its refs in a table has this placeholder.
	if !found || branch == ".invalid" {
		return ""
	}
	return branch
}

// read returns the trimmed text of a small regular file, else "". A command may have put anything in its place.
func read(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return ""
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxSize)) // git cannot follow what cannot be read, either
	return strings.TrimSpace(string(content))
}
