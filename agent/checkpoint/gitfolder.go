package checkpoint

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

const indexFile = "index"

// gitFolderOf returns the git folder that is or holds a path below root, or "".
// A linked worktree's is a root of its own.
func gitFolderOf(root, path string) string {
	above := strings.LastIndexByte(root, '/')
	if i := strings.Index(path[above:]+"/", "/.git/"); i >= 0 {
		return path[:above+i+len("/.git")]
	}
	return ""
}

// GitFolder returns the git folder in which a change lies, or "".
func (c Change) GitFolder() string {
	if !c.Ignored {
		return ""
	}
	return gitFolderOf("/", c.Path)
}

// sameIndex reports whether path is that of an index, and two files that were
// there stage the same. Any `git status`, such as an editor's, may write it anew.
func (s *Store) sameIndex(path, fileA, fileB string) bool {
	if filepath.Base(path) != indexFile || gitFolderOf("/", path) == "" {
		return false
	}
	staged := func(index string) (string, bool) {
		args := []string{"--git-dir=" + filepath.Dir(path), "ls-files", "--stage", "-v", "-z"}
		listing, ok := s.git("/", []string{"GIT_INDEX_FILE=" + index}, args...)
		return listing, ok && kindAt(paths.Resolve(index)) == file
	}
	a, okA := staged(fileA)
	b, okB := staged(fileB)
	return okA && okB && a == b
}

// checkGitFolders keeps each repository sound. Its files go back together or not at all,
// and it loses no object unless it goes away whole.
func checkGitFolders(steps []*step, byPath map[string]*step) {
	goesAway := func(dir string) bool {
		head := byPath[dir+"/HEAD"]
		return head != nil && !head.After.Exists()
	}
	disputed := map[string]bool{}
	for _, step := range steps {
		dir := step.GitFolder()
		if dir == "" || step.outcome == restore || !isRef(step.Path[len(dir):]) {
			continue
		}
		// A folder that stays holds a ref of someone else's, which needs the repository.
		disputed[dir] = disputed[dir] || step.outcome != stay || goesAway(dir)
	}
	for _, step := range steps {
		dir := step.GitFolder()
		switch {
		case dir == "":
		case !isObject(step.Path[len(dir):]):
			if disputed[dir] {
				step.outcome = max(step.outcome, conflict)
			}
		case step.Before.Exists() && step.outcome != restore, !step.After.Exists() && (disputed[dir] || !goesAway(dir)):
			step.outcome = stay
		}
	}
}

// isRef judges a path within a git folder. What is known of a remote may change at any time, by a fetch.
func isRef(path string) bool {
	names := strings.Split(path, "/")
	isLocal := slices.Contains(names, "refs") && !slices.Contains(names, "remotes") && !slices.Contains(names, "logs")
	return isLocal || path == "/HEAD" || path == "/packed-refs" || slices.Contains(names, "reftable") ||
		strings.HasPrefix(path, "/worktrees/") && len(names) == 4 && names[3] == "HEAD"
}

func isObject(path string) bool {
	above, _, found := strings.Cut(path+"/", "/objects/")
	return found && !strings.Contains(above+"/", "/refs/")
}
