package worktree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"agentrc/agent/worktree"
	"agentrc/internal/filetest"
	"agentrc/internal/testkit"
	"agentrc/tools/patch"
	"agentrc/tools/tooltest"
)

var must = testkit.Must

// rig is a repository with one commit, and room beside it for worktrees.
type rig struct {
	*tooltest.Bench
	t    testing.TB
	root string
}

func newRig(t testing.TB, initOptions ...string) *rig {
	r := &rig{Bench: tooltest.New(t, patch.Tool()), t: t}
	r.root = filepath.Dir(r.Workspace)
	r.git(r.Workspace, append([]string{"init"}, initOptions...)...)
	r.Put("main.go", "one\ntwo\n")
	r.Put(".gitignore", "*.log\n")
	r.commit(r.Workspace)
	return r
}

func (r *rig) git(dir string, args ...string) string {
	r.t.Helper()
	return filetest.Git(r.t, r.Launcher, dir, args...)
}

func (r *rig) commit(dir string) {
	r.t.Helper()
	r.git(dir, "add", "-A")
	r.git(dir, "commit", "--allow-empty", "-m", "Change")
}

func (r *rig) spec(name string) worktree.Spec {
	return worktree.Spec{
		Dirs: r.Dirs, Launcher: r.Launcher,
		Dir: filepath.Join(r.root, "trees", name), State: filepath.Join(r.root, "session", name),
	}
}

// open returns the worktree and its folder.
func (r *rig) open(name string) (*worktree.Tree, string) {
	r.t.Helper()
	tree, err := worktree.Open(r.t.Context(), r.spec(name))
	must(r.t, err)
	r.t.Cleanup(func() { _ = tree.Close() })
	return tree, tree.Dirs().Workspace
}

func (r *rig) patch(tree *worktree.Tree) string {
	r.t.Helper()
	text, err := tree.Patch(r.t.Context())
	must(r.t, err)
	if !utf8.ValidString(text) {
		r.t.Fatalf("the patch is not UTF-8: %q", text)
	}
	return text
}

func (r *rig) apply(text string) {
	r.t.Helper()
	if result := r.Call(patch.Name, tooltest.Args{"patch": text}); text != "" && result.Failed {
		r.t.Fatalf("%s\n%s", result.Text, text)
	}
}

// wantChanged checks which files a patch names.
func (r *rig) wantChanged(text, names string) {
	r.t.Helper()
	var got []string
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, "diff --git a/"); found {
			got = append(got, strings.Fields(rest)[0])
		}
	}
	if strings.Join(got, " ") != names {
		r.t.Errorf("the patch changes %q, want %q:\n%s", got, names, text)
	}
}

func (r *rig) wantNoWorktrees() {
	r.t.Helper()
	for _, pattern := range []string{"trees/*", "work/.git/worktrees/*", "work/.git/agent-*"} {
		if left, _ := filepath.Glob(filepath.Join(r.root, pattern)); left != nil {
			r.t.Errorf("left behind: %q", left)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q", err, part)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
