package survey

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"agentrc/internal/paths"
)

// Baseline holds the commits that each worktree's refs named before any command could write.
// What they contain is the user's. The zero value is filled by the first survey.
type Baseline struct {
	// Earlier, if set, is that of a sandbox whose commands may have made commits.
	// For the repositories that it knows, its commits are used.
	Earlier *Baseline
	tips    atomic.Pointer[tips]
}

// tips are never changed once a baseline has them.
type tips map[worktree][]string

func (b *Baseline) known() tips {
	for ; b != nil; b = b.Earlier {
		if noted := b.tips.Load(); noted != nil {
			return *noted
		}
	}
	return nil
}

// find returns the worktree whose commits count for w. One cannot take on another repository's by pointing there.
func (t tips) find(w worktree) (match worktree, found bool) {
	for old := range t {
		if old.top == w.top {
			return old, true
		}
		if old.commonDir == w.commonDir {
			match, found = old, true
		}
	}
	return match, found
}

func (v *survey) noteBaseline() {
	if !v.Writable || v.Baseline.tips.Load() != nil {
		return
	}
	earlier, noted := v.Baseline.known(), tips{}
	maps.Copy(noted, earlier)
	for _, w := range v.worktrees {
		if _, found := earlier.find(w); !found {
			noted[w] = strings.Fields(v.Git("/", "", "--git-dir="+w.gitDir, "show-ref", "--head", "--hash"))
		}
	}
	v.Baseline.tips.Store(&noted)
}

// history reads the baseline's commits of one repository. Commands can write its
// objects, so each is checked against its name.
type history struct {
	*Surveyor
	gitDir string
	tips   []string
	// listings has what any of the commits holds in a folder.
	listings map[string]map[string][]treeEntry
}

type treeEntry struct{ mode, id string }

// historyOf returns nil for a repository that the baseline does not know.
func (v *survey) historyOf(w worktree) *history {
	if h, found := v.histories[w]; found {
		return h
	}
	known := v.Baseline.known()
	old, found := known.find(w)
	if !found {
		return nil
	}
	v.histories[w] = &history{v.Surveyor, old.gitDir, known[old], map[string]map[string][]treeEntry{}}
	return v.histories[w]
}

// leadsToCommitted reports whether all at a path, and each link on the way there, is as a commit
// of the baseline has it.
func (v *survey) leadsToCommitted(path string, seen map[string]bool) bool {
	end, links := paths.Trace(path)
	return !slices.ContainsFunc(append(links, end), func(step string) bool { return !v.isCommitted(step, seen) })
}

func (v *survey) isCommitted(path string, seen map[string]bool) bool {
	if seen[path] || v.last.covers(path) {
		return true
	}
	seen[path] = true
	return filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !v.matchesCommit(path) {
			return fs.ErrInvalid
		}
		if entry.Type() == fs.ModeSymlink && !v.leadsToCommitted(path, seen) {
			return fs.ErrInvalid
		}
		return nil
	}) == nil
}

func (v *survey) matchesCommit(path string) bool {
	mode, content := asGitSees(path)
	return slices.ContainsFunc(v.worktrees, func(w worktree) bool {
		name, inside := strings.CutPrefix(path, w.top+"/")
		if !inside {
			return false
		}
		h := v.historyOf(w)
		return h != nil && slices.ContainsFunc(h.entries(name), func(e treeEntry) bool {
			return e.mode == mode && (mode == treeMode || slices.Contains(objectNames("blob", content), e.id))
		})
	})
}

const treeMode = "40000"

// asGitSees returns no mode for what cannot be read, or could still change through a hard link.
func asGitSees(path string) (mode, content string) {
	if target, err := os.Readlink(path); err == nil {
		return "120000", target
	}
	info, err := os.Lstat(path)
	text, found := readFile(path)
	switch {
	case err == nil && info.IsDir():
		return treeMode, ""
	case err != nil || !found || !hasOneName(path):
		return "", ""
	case info.Mode()&0o100 != 0:
		return "100755", text
	default:
		return "100644", text
	}
}

// entries lists what the commits have under a name.
func (h *history) entries(name string) []treeEntry {
	dir := filepath.Dir(name)
	if h.listings[dir] == nil {
		listing := map[string][]treeEntry{}
		for id, tree := range h.read(h.treesAt(dir), "tree") {
			for size := len(id) / 2; ; {
				head, rest, _ := strings.Cut(tree, "\x00")
				if len(rest) < size {
					break
				}
				mode, name, _ := strings.Cut(head, " ")
				e := treeEntry{mode, hex.EncodeToString([]byte(rest[:size]))}
				if !slices.Contains(listing[name], e) {
					listing[name] = append(listing[name], e)
				}
				tree = rest[size:]
			}
		}
		h.listings[dir] = listing
	}
	return h.listings[dir][filepath.Base(name)]
}

func (h *history) treesAt(dir string) (ids []string) {
	if dir == "." {
		return firstNamed(h.read(append(firstNamed(h.read(h.tips, "tag")), h.tips...), "commit"))
	}
	for _, e := range h.entries(dir) {
		if e.mode == treeMode {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// firstNamed returns what tags point to, or the trees of commits.
func firstNamed(objects map[string]string) (ids []string) {
	for _, content := range objects {
		line, _, _ := strings.Cut(content, "\n")
		_, id, _ := strings.Cut(line, " ")
		ids = append(ids, id)
	}
	return ids
}

// read returns the content of those objects that are of a kind, and genuine.
func (h *history) read(ids []string, kind string) map[string]string {
	objects := map[string]string{}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	input := strings.Join(ids, "\n") + "\n"
	out := h.Git("/", input, "--git-dir="+h.gitDir, "--no-replace-objects", "cat-file", "--batch=%(objectsize)")
	for _, id := range ids {
		var head string
		head, out, _ = strings.Cut(out, "\n")
		if size, err := strconv.Atoi(head); err == nil && size >= 0 && size < len(out) {
			if slices.Contains(objectNames(kind, out[:size]), id) {
				objects[id] = out[:size]
			}
			out = out[size+1:]
		}
	}
	return objects
}

// objectNames are the names that git may give some content.
func objectNames(kind, content string) []string {
	object := fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
	return []string{fmt.Sprintf("%x", sha1.Sum(object)), fmt.Sprintf("%x", sha256.Sum256(object))}
}
