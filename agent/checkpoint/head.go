package checkpoint

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// Head is where a repository stands. It is the zero value if there is none.
type Head struct {
	// Branch is a ref, or empty if HEAD is detached.
	Branch string `json:"branch,omitempty"`
	// Commit is empty before the first. With reftable it is only a text that changes when any ref does.
	Commit string `json:"commit,omitempty"`
}

func readGitFile(dir, name string) string {
	return string(bytes.TrimSpace(read(paths.Resolve(filepath.Join(dir, name)), maxGitFile).content))
}

func readHead(gitDir string) Head {
	head := readGitFile(gitDir, "HEAD")
	ref, ok := strings.CutPrefix(head, "ref: ")
	if !ok {
		return Head{Commit: head}
	}
	common := gitdir.Common(gitDir)
	if commit := readGitFile(common, ref); commit != "" {
		return Head{ref, commit}
	}
	if commit := packedRef(common, ref); commit != "" {
		return Head{ref, commit}
	}
	return Head{ref, readGitFile(common, "reftable/tables.list")}
}

// packedRef returns the commit that packed-refs has for a ref, or "".
func packedRef(common, ref string) string {
	before, _, found := strings.Cut(readGitFile(common, "packed-refs")+"\n", " "+ref+"\n")
	if !found {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (s *Store) head() Head { return readHead(gitdir.Of(s.dirs.Workspace)) }

// diverges reports whether files that suit one head would not suit the other. New commits on a branch do not count.
func (h Head) diverges(other Head) bool {
	elsewhere := h.Branch != other.Branch || h.Branch == ""
	return h != Head{} && other != Head{} && elsewhere && h.Commit != other.Commit
}

func (h Head) String() string {
	if h.Branch == "" {
		return fmt.Sprintf("commit %.7s", h.Commit)
	}
	return "branch " + quote(strings.TrimPrefix(h.Branch, "refs/heads/"))
}

// Mixes says how the plan for a record would put one branch's files on another. It is empty if it would not.
func (s *Store) Mixes(record Record, plan Plan) string {
	gitDir, now := gitdir.Of(s.dirs.Workspace), s.head()
	has := func(changes []Change, path string) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Path == path })
	}
	switchesBack := has(plan.Restore, filepath.Join(gitDir, "HEAD"))
	resetsOther := now.Branch != record.From.Branch && has(plan.Restore, filepath.Join(gitdir.Common(gitDir), now.Branch))
	switch {
	case len(plan.Restore)+len(plan.Unsure)+len(plan.Conflicts) == 0:
		return ""
	case record.switched:
		return "the branch was switched between these changes"
	case switchesBack && (now.Commit != record.To.Commit || has(plan.Conflicts, filepath.Join(gitDir, indexFile))):
		return fmt.Sprintf("it would leave %v, on which something has been committed or staged since", now)
	case switchesBack || !now.diverges(record.From) && !resetsOther:
		return ""
	default:
		return fmt.Sprintf("the files would be those of %v, and %v is checked out", record.From, now)
	}
}

// Pushed returns the last commit that a record made, if a remote has it.
func (s *Store) Pushed(record Record) (commit string) {
	commit = record.To.Commit
	if !record.MovedHead || !isHex(commit) || commit == record.From.Commit {
		return ""
	}
	remotes, ok := s.git(s.dirs.Workspace, nil, "for-each-ref", "--count=1", "--contains", commit, "refs/remotes")
	if !ok || remotes == "" {
		return ""
	}
	return commit[:7]
}

// git returns what git prints, and whether it succeeded.
func (s *Store) git(dir string, env []string, args ...string) (output string, ok bool) {
	job := proc.Git(dir, args...)
	job.Env = append(job.Env, env...)
	return s.output(job)
}

func (s *Store) output(job proc.Job) (output string, ok bool) {
	var out strings.Builder
	job.Stdout, job.Timeout = &out, gitTimeout
	exit, err := s.launcher.Run(s.life, job)
	return out.String(), err == nil && exit.Code == 0
}
