package checkpoint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

const indexFile = "index"

// gitFolderOf returns the git folder that is or holds a path below root, or "".
// The workspace's own may have any name, and lie anywhere: a bare repository's may even hold its worktrees.
func (s *Store) gitFolderOf(root, path string) string {
	own, workspace := s.commonGitDir(), s.dirs.Workspace
	isWork := paths.Within(own, workspace) && paths.Within(workspace, path)
	if paths.Within(own, path) && !isWork {
		return own
	}
	return dotGitOf(root, path)
}

// dotGitOf goes by the name alone. A linked worktree's .git is a root of its own.
func dotGitOf(root, path string) string {
	above := strings.LastIndexByte(root, '/')
	if i := strings.Index(path[above:]+"/", "/.git/"); i >= 0 {
		return path[:above+i+len("/.git")]
	}
	return ""
}

// GitFolder returns the git folder in which a change lies, or "".
func (s *Store) GitFolder(c Change) string {
	if !c.Ignored {
		return ""
	}
	return s.gitFolderOf("/", c.Path)
}

func (s *Store) inGit(c Change) bool { return s.GitFolder(c) != "" }

// sameIndex reports whether path is that of an index, and two files that were
// there stage the same. Any `git status`, such as an editor's, may write it anew.
func (s *Store) sameIndex(path, fileA, fileB string) bool {
	if filepath.Base(path) != indexFile || s.gitFolderOf("/", path) == "" {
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
func (s *Store) checkGitFolders(steps []*step, byPath map[string]*step) {
	disputed := map[string]bool{}
	for _, step := range steps {
		dir := s.GitFolder(step.Change)
		switch {
		case dir == "":
		case step.outcome == restore:
			if s.strandsWorktree(dir, step, byPath) {
				step.holdBack(conflict, "another worktree is on a branch that would be deleted")
				disputed[dir] = true
			}
		case isObject(step.Path[len(dir):]): // the old refs may need one that cannot come back
			disputed[dir] = disputed[dir] || !step.Before.Exists()
		case goesAway(dir, step.Path, byPath): // what stayed of it would be no repository
			isUsed := slices.ContainsFunc(step.others, func(name string) bool { return name != "objects" })
			disputed[dir] = disputed[dir] || step.outcome != stay || isUsed
		case isRef(step.Path[len(dir):]): // a folder that stays holds a new ref of someone else's, which is no matter
			disputed[dir] = disputed[dir] || step.outcome != stay
		}
	}
	for _, step := range steps {
		dir := s.GitFolder(step.Change)
		switch {
		case dir == "":
		case !isObject(step.Path[len(dir):]):
			if disputed[dir] {
				step.outcome = max(step.outcome, conflict)
			}
		case step.Before.Exists() && step.outcome != restore:
			step.outcome = stay
		case !step.After.Exists() && (disputed[dir] || !step.movesBack && !goesAway(dir, step.Path, byPath)):
			step.outcome = stay
		}
	}
}

// checkPruned holds back the refs whose commits git has discarded since they were dropped.
func (s *Store) checkPruned(steps []*step) {
	refs, getsObjects := map[string][]*step{}, map[string]bool{}
	for _, step := range steps {
		dir := s.GitFolder(step.Change)
		if dir == "" || !step.After.IsFile() {
			continue
		}
		inside := step.Path[len(dir):]
		getsObjects[dir] = getsObjects[dir] || isObject(inside)
		if strings.HasPrefix(inside, "/refs/") || inside == "/packed-refs" || inside == "/logs/refs/stash" {
			refs[dir] = append(refs[dir], step)
		}
	}
	for dir, steps := range refs {
		if !getsObjects[dir] && s.lacksCommits(dir, steps) {
			for _, step := range steps {
				step.holdBack(conflict, "git has discarded a commit that it would need")
			}
		}
	}
}

// lacksCommits reports whether git says that it lacks an object which the old content of some steps names.
func (s *Store) lacksCommits(dir string, steps []*step) bool {
	var ids strings.Builder
	for _, step := range steps {
		content, _ := s.Content(step.After) // checkContents deals with what is not saved
		for line := range strings.Lines(string(content)) {
			words := strings.Fields(line)
			// A log's lines start with the old id and the new.
			for _, word := range words[:min(len(words), 2)] {
				if isHex(word) && strings.Trim(word, "0") != "" {
					ids.WriteString(word + "\n")
				}
			}
		}
	}
	job := proc.Git("/", "--git-dir="+dir, "cat-file", "--batch-check")
	job.Stdin = strings.NewReader(ids.String())
	answers, _ := s.output(job)
	return strings.Contains(answers, " missing\n")
}

// goesAway reports whether a path lies in a repository that the steps remove: the git
// folder dir, or a submodule's or worktree's within it.
func goesAway(dir, path string, byPath map[string]*step) bool {
	for ; len(path) >= len(dir); path = filepath.Dir(path) {
		head := byPath[path+"/HEAD"]
		if head != nil && !head.After.Exists() && isRef(head.Path[len(dir):]) {
			return true
		}
	}
	return false
}

// strandsWorktree reports whether a step deletes a branch that someone else has checked out in a linked worktree.
func (s *Store) strandsWorktree(dir string, removal *step, byPath map[string]*step) bool {
	ref := strings.TrimPrefix(removal.Path, dir+"/")
	if removal.After.Exists() || !strings.HasPrefix(ref, "refs/heads/") || packedRef(dir, ref) != "" {
		return false
	}
	worktrees, _ := os.ReadDir(filepath.Join(dir, "worktrees"))
	return slices.ContainsFunc(worktrees, func(worktree os.DirEntry) bool {
		gitDir := filepath.Join(dir, "worktrees", worktree.Name())
		isOurs := gitDir == gitdir.Of(s.dirs.Workspace) || byPath[gitDir+"/HEAD"] != nil
		return !isOurs && readHead(gitDir).Branch == ref
	})
}

// isRef judges a path within a git folder. What is known of a remote may change at any time, by a fetch.
func isRef(path string) bool {
	above, below, inRefs := strings.Cut(path+"/", "/refs/")
	name := filepath.Base(path)
	switch {
	case inRefs:
		return filepath.Base(above) != "logs" && !strings.HasPrefix(below, "remotes/")
	case name == "HEAD":
		return !strings.HasSuffix(path, "/logs/HEAD")
	default:
		return name == "packed-refs" || strings.Contains(path+"/", "/reftable/")
	}
}

func isObject(path string) bool {
	above, _, found := strings.Cut(path+"/", "/objects/")
	return found && !strings.Contains(above+"/", "/refs/")
}
