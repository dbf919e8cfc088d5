package checkpoint

import (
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
)

const (
	maxGitFile = 64 << 20
	gitTimeout = 5 * time.Second
)

// repository is a git repository at one moment. A nil one tracks nothing.
type repository struct {
	root, gitDir string
	head         Head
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
	r.index.fingerprint = fingerprint.At(filepath.Join(r.gitDir, indexFile))
	if old != nil && old.index.fingerprint == r.index.fingerprint {
		r.index = old.index
	}
	return r
}

// repositoryAt looks at the repository in root, and reuses what it can of the last look.
func (s *Store) repositoryAt(root string) *repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repositories[root] = openRepository(root, s.repositories[root])
	return s.repositories[root]
}

func (r *repository) indexFingerprint() fingerprint.Fingerprint {
	if r == nil {
		return fingerprint.Fingerprint{}
	}
	return r.index.fingerprint
}

// tracks reports whether git tracks an absolute path, or anything below it.
func (r *repository) tracks(s *Store, full string) bool {
	if !r.indexFingerprint().Exists() {
		return false
	}
	index := r.index
	index.once.Do(func() {
		index.seed = maphash.MakeSeed()
		last := ""
		for name := range strings.SplitSeq(r.listFiles(s), "\x00") {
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
func (r *repository) listFiles(s *Store) string {
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(r.gitDir, indexFile)}
	files, _ := s.git(r.root, index, "--git-dir="+r.gitDir, "--work-tree="+r.root, "ls-files", "-z")
	return files
}
