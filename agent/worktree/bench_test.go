package worktree_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/worktree"
)

func BenchmarkSmall(b *testing.B) {
	r := newRig(b)
	for i := range 100 {
		r.Put(fmt.Sprintf("pkg%d/file%d.go", i%10, i), strings.Repeat(fmt.Sprintln("line of file", i), 200))
	}
	r.measure(b)
}

func BenchmarkGoSource(b *testing.B) {
	r := newRig(b)
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(b, err)
	must(b, os.CopyFS(r.Abs("src"), os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))))
	r.measure(b)
}

func (r *rig) measure(b *testing.B) {
	r.commit(r.Workspace)
	r.git(r.Workspace, "gc")
	r.Put("main.go", "uncommitted\n")
	opened := 0
	open := func(b *testing.B) *worktree.Tree {
		opened++
		tree, err := worktree.Open(b.Context(), r.spec(fmt.Sprint(opened)))
		must(b, err)
		r.Put(tree.Dirs().Dir+"/main.go", "changed\n")
		r.Put(tree.Dirs().Dir+"/new.go", "new\n")
		return tree
	}
	b.Run("Open", func(b *testing.B) {
		for b.Loop() {
			tree := open(b)
			b.StopTimer()
			must(b, tree.Close())
			b.StartTimer()
		}
	})
	b.Run("Patch", func(b *testing.B) {
		tree := open(b)
		for b.Loop() {
			r.wantChanged(r.patch(tree), "main.go new.go")
		}
		must(b, tree.Close())
	})
	b.Run("Close", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			tree := open(b)
			b.StartTimer()
			must(b, tree.Close())
		}
	})
}
