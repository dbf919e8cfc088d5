package checkpoint

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
)

var seeds = flag.Uint64("seeds", 60, "how many random histories each property test tries")

// meddler makes random changes among few names, so that they collide. Many fail, which changes nothing.
type meddler struct {
	*rand.Rand
	dir       string
	hardLinks bool
}

func (m meddler) path() string {
	path := m.dir
	for range 1 + m.IntN(2) + m.IntN(4)/3 {
		path = filepath.Join(path, []string{"a", "b", "a b", "c.txt"}[m.IntN(4)])
	}
	return path
}

// content often repeats and often keeps its size.
func (m meddler) content() []byte {
	var text strings.Builder
	for range m.IntN(4) * m.IntN(6) {
		text.WriteString([]string{"x\n", "y\n", "z\n", "\r\n", "\xff\n", "--"}[m.IntN(6)])
	}
	return []byte(text.String())
}

func (m meddler) change() {
	path, second := m.path(), m.path()
	switch m.IntN(12) {
	case 0, 1, 2:
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		_ = os.WriteFile(path, m.content(), 0o644)
	case 3:
		_ = safewrite.File(path, m.content())
	case 4:
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			special := []fs.FileMode{0, 0, fs.ModeSetuid, fs.ModeSetgid}[m.IntN(4)]
			if info.IsDir() {
				special = 0o300 | []fs.FileMode{0, fs.ModeSticky}[m.IntN(2)]
			}
			_ = os.Chmod(path, 0o400|fs.FileMode(m.IntN(0o400))|special)
		}
	case 5:
		_ = os.RemoveAll(path)
	case 6, 7:
		_ = os.Rename(path, second)
	case 8:
		_ = os.Symlink(filepath.Base(second), path)
	case 9:
		_ = os.MkdirAll(path, 0o750)
	case 10: // swaps a file and a folder
		if info, err := os.Lstat(path); err == nil && os.RemoveAll(path) == nil {
			if info.IsDir() {
				_ = os.WriteFile(path, m.content(), 0o600)
			} else {
				_ = os.Mkdir(path, 0o755)
			}
		}
	case 11:
		if m.hardLinks {
			_ = os.Link(path, second)
		}
	}
}

func (m meddler) changes(most int) {
	for range m.IntN(most + 1) {
		m.change()
	}
}

func (m meddler) call(r *rig) Record {
	if m.IntN(2) == 0 {
		watch := r.begin()
		m.changes(5)
		return r.end(watch)
	}
	path := m.path()
	watch := r.begin(path[len(m.dir)+1:])
	if m.IntN(4) == 0 {
		_ = os.Remove(path)
	} else {
		_ = safewrite.File(path, m.content())
	}
	return r.end(watch)
}

// forSeeds tries a property on workspaces that hold some files already.
func forSeeds(t *testing.T, property func(r *rig, m meddler)) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			if seed%2 == 0 {
				r.limits.watched = 0
			}
			m := meddler{Rand: rand.New(rand.NewPCG(seed, 0)), dir: r.dir}
			for range 15 {
				m.change()
			}
			property(r, m)
		})
	}
}

func TestUndoTakesBackTheAgentsChangesAndKeepsTheUsers(t *testing.T) {
	forSeeds(t, func(r *rig, m meddler) {
		original := picture{}        // of each path that the agent changed, as the agent first found it
		byUser := map[string]bool{}  // changed by the user since then
		meddled := map[string]bool{} // changed by the user at any time
		now := r.picture()
		for range 8 {
			record := m.call(r)
			after := r.picture()
			r.want("recorded", r.names(record.Changes), strings.Join(now.differing(after), " "))
			for _, name := range now.differing(after) {
				if _, ok := original[name]; !ok {
					original[name] = now[name]
				}
			}
			m.changes(1)
			now = r.picture()
			for _, name := range after.differing(now) {
				_, byUser[name] = original[name]
				meddled[name] = true
			}
		}

		plan := r.plan(r.changes)
		done := r.apply(plan.Restore)
		r.want("what was done", r.names(done), r.names(plan.Restore))
		undone := r.picture()
		for _, name := range now.differing(undone) {
			// The user may have put back just what the agent left, and so lose nothing.
			if want, ok := original[name]; !ok || undone[name] != want || byUser[name] && !r.leftAsIs(name) {
				r.t.Fatalf("undo turned %q from %q into %q", name, now[name], undone[name])
			}
		}
		for name, want := range original {
			related := false
			for theirs := range meddled {
				related = related || paths.Within(theirs, name) || paths.Within(name, theirs)
			}
			named := slices.ContainsFunc(plan.Conflicts, func(c Change) bool { return c.Path == r.path(name) })
			keptFolder := want == "" && strings.HasPrefix(undone[name], "d")
			if undone[name] != want && (!related || !named && !keptFolder && !r.cancelled(name)) {
				r.t.Fatalf("%q is %q after undo, want %q; named: %v", name, undone[name], want, named)
			}
		}
		r.undo(done)
		r.wantPicture("after redo", now)

		// Even an undo that overrides the user can be taken back.
		plan = r.plan(r.changes)
		r.undo(r.apply(slices.Concat(plan.Restore, plan.Conflicts)))
		r.wantPicture("after the redo of a forced undo", now)
	})
}

// leftAsIs reports whether each call found a path as the one before had left it.
func (r *rig) leftAsIs(name string) bool {
	var last *Change
	for _, c := range r.changes {
		if c.Path == r.path(name) {
			if last != nil && last.After != c.Before {
				return false
			}
			last = &c
		}
	}
	return true
}

func (r *rig) cancelled(name string) bool {
	return !slices.ContainsFunc(Net(r.changes), func(c Change) bool { return c.Path == r.path(name) })
}

func TestEveryCommandCanBeUndoneAndRedoneInTurn(t *testing.T) {
	forSeeds(t, func(r *rig, m meddler) {
		m.hardLinks = true
		pictures := []picture{r.picture()}
		var records, undos [][]Change
		for range 6 {
			// A hard link that is made and removed within one command escapes the notifier.
			watch := r.begin()
			if m.changes(1); r.limits.watched > 0 {
				m.changes(4)
			}
			records, pictures = append(records, r.end(watch).Changes), append(pictures, r.picture())
		}
		for i, changes := range slices.Backward(records) {
			undos = append(undos, r.undo(changes))
			r.wantPicture("after undo", pictures[i])
		}
		for i, changes := range slices.Backward(undos) {
			r.undo(changes)
			r.wantPicture("after redo", pictures[len(undos)-i])
		}
	})
}

func TestGitApplyRepeatsTheDiff(t *testing.T) {
	// A patch holds no empty folders, and of a mode only whether it is executable.
	asGitSees := func(p picture) picture {
		for name, state := range p {
			if mode, content, _ := strings.Cut(state, " "); mode[0] == 'd' {
				delete(p, name)
			} else if mode != "->" {
				p[name] = fmt.Sprint(mode[len(mode)-7] == 'x', content)
			}
		}
		return p
	}
	forSeeds(t, func(r *rig, m meddler) {
		for range 4 {
			m.call(r)
		}
		want := asGitSees(r.picture())
		patch, err := r.Diff(r.t.Context(), r.changes)
		r.must(err)
		r.undo(r.changes)
		if patch != "" {
			r.gitApply(patch)
		}
		if differing := asGitSees(r.picture()).differing(want); len(differing) > 0 {
			r.t.Fatalf("%q differ after\n%s", differing, patch)
		}
	})
}

// gitApply applies a patch with git. Git cannot put a folder in the place of a link
// that leads in a circle, so in that case it gets the patch's deletions first.
func (r *rig) gitApply(patch string) {
	apply := func(patch string) (complaint string) {
		r.must(os.WriteFile(r.path("../patch"), []byte(patch), 0o600))
		return r.sh("find . -mindepth 1 -type d -empty -delete; git apply ../patch 2>&1 || true")
	}
	if !strings.Contains(apply(patch), "levels of symbolic links") {
		return
	}
	const header = "diff --git "
	var deletions, rest strings.Builder
	for _, file := range strings.Split("\n"+strings.TrimSuffix(patch, "\n"), "\n"+header)[1:] {
		part := &rest
		if strings.Contains(file, "\ndeleted file mode ") {
			part = &deletions
		}
		part.WriteString(header + file + "\n")
	}
	r.t.Log("the patch is applied in two steps:", apply(deletions.String()), apply(rest.String()))
}

func TestTheDiffOfAFolderInThePlaceOfACircularLinkApplies(t *testing.T) {
	r := newRig(t)
	r.sh("ln -s a a; echo 1 >c")
	r.call("rm a; mkdir a; echo 1 >a/b; echo 2 >c")
	patch, err := r.Diff(t.Context(), r.changes)
	r.must(err)
	r.undo(r.changes)
	r.gitApply(patch)
	r.want("applied", r.sh("cat a/b c"), "1\n2\n")
}
