package checkpoint

import (
	"bytes"
	"context"
	"hash/maphash"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

const (
	maxGitFile = 64 << 20
	gitTimeout = 5 * time.Second
)

// repository is a git repository at one moment. A nil one tracks nothing.
type repository struct {
	root, gitDir string
	head         string // changes when HEAD moves
	index        *gitIndex
}

// gitIndex is read only if ignore rules match something, since that takes a process.
type gitIndex struct {
	fingerprint fingerprint.Fingerprint
	once        sync.Once
	seed        maphash.Seed
	tracked     []uint64 // sorted hashes of the tracked paths and their folders
}

// openRepository looks at the repository in root. old is the last look at it, if any.
func openRepository(root string, old *repository) *repository {
	r := &repository{root: root, gitDir: gitdir.Of(root), index: &gitIndex{}}
	r.head = readHead(r.gitDir)
	r.index.fingerprint = fingerprint.At(filepath.Join(r.gitDir, "index"))
	if old != nil && old.index.fingerprint == r.index.fingerprint {
		r.index = old.index
	}
	return r
}

func readGitFile(dir, name string) string {
	_, content := readState(paths.Resolve(filepath.Join(dir, name)), maxGitFile)
	return string(bytes.TrimSpace(content))
}

// readHead gives the branch and its commit. With reftable it changes when any ref does.
func readHead(gitDir string) string {
	head := readGitFile(gitDir, "HEAD")
	ref, ok := strings.CutPrefix(head, "ref: ")
	if !ok {
		return head
	}
	common := gitdir.Common(gitDir)
	if commit := readGitFile(common, ref); commit != "" {
		return head + commit
	}
	if before, _, found := strings.Cut(readGitFile(common, "packed-refs")+"\n", " "+ref+"\n"); found {
		return head + before[strings.LastIndexByte(before, '\n')+1:]
	}
	return head + readGitFile(common, "reftable/tables.list")
}

func (r *repository) indexFingerprint() fingerprint.Fingerprint {
	if r == nil {
		return fingerprint.Fingerprint{}
	}
	return r.index.fingerprint
}

// tracks reports whether git tracks an absolute path, or anything below it.
func (r *repository) tracks(ctx context.Context, launcher *proc.Launcher, full string) bool {
	if !r.indexFingerprint().Exists() {
		return false
	}
	index := r.index
	index.once.Do(func() {
		index.seed = maphash.MakeSeed()
		last := ""
		for name := range strings.SplitSeq(r.listFiles(ctx, launcher), "\x00") {
			for p := name; p != "." && p != "/" && !paths.Within(p, last); p = path.Dir(p) {
				index.tracked = append(index.tracked, maphash.String(index.seed, p))
			}
			last = name
		}
		slices.Sort(index.tracked)
	})
	_, found := slices.BinarySearch(index.tracked, maphash.String(index.seed, full[len(r.root)+1:]))
	return found
}

// listFiles gives nothing if git fails, so that what the rules match counts as ignored.
func (r *repository) listFiles(ctx context.Context, launcher *proc.Launcher) string {
	var out strings.Builder
	job := proc.Git(r.root, "--git-dir="+r.gitDir, "--work-tree="+r.root, "ls-files", "-z")
	job.Env = append(job.Env, "GIT_INDEX_FILE="+filepath.Join(r.gitDir, "index"))
	job.Stdout, job.Timeout = &out, gitTimeout
	_, _ = launcher.Run(ctx, job)
	return out.String()
}
