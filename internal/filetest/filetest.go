// Package filetest makes random folders of files for tests, and reads them back.
package filetest

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// File is a file or a link, as git sees it.
type File struct {
	Content          string
	Executable, Link bool
}

// Tree holds files by their relative paths.
type Tree map[string]File

// Read reads every file and link below dir, but for git's own.
func Read(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
		case info.Name() == ".git" && info.IsDir() && path != dir:
			return fs.SkipDir
		case info.Mode()&fs.ModeSymlink != 0:
			var target string
			target, err = os.Readlink(path)
			tree[path[len(dir)+1:]] = File{Content: target, Link: true}
		case info.Mode().IsRegular() && info.Name() != ".git":
			var content []byte
			content, err = os.ReadFile(path)
			tree[path[len(dir)+1:]] = File{Content: string(content), Executable: info.Mode()&0o100 != 0}
		}
		return err
	}))
	return tree
}

// Write makes dir hold the tree and, but for its .git, nothing else.
func (tree Tree) Write(t testing.TB, dir string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			must(t, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	must(t, os.MkdirAll(dir, 0o755))
	for name, file := range tree {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case file.Link:
			must(t, os.Symlink(file.Content, path))
		case file.Executable:
			must(t, os.WriteFile(path, []byte(file.Content), 0o755))
		default:
			must(t, os.WriteFile(path, []byte(file.Content), 0o644))
		}
	}
}

// Want ends the test unless dir holds just the tree.
func (tree Tree) Want(t testing.TB, dir, when string) {
	t.Helper()
	got := Read(t, dir)
	for _, name := range slices.Concat(got.Names(), tree.Names()) {
		has, present := got[name]
		if wanted, due := tree[name]; has != wanted || present != due {
			t.Fatalf("%s: %q is %#v (present: %v), want %#v (present: %v)", when, name, has, present, wanted, due)
		}
	}
}

// Names lists the paths in order.
func (tree Tree) Names() []string { return slices.Sorted(maps.Keys(tree)) }

// Random makes a small tree of awkward files.
func Random(r *rand.Rand) Tree {
	tree := Tree{}
	for range 3 + r.IntN(6) {
		tree.put(randomName(r), randomFile(r))
	}
	return tree
}

// Changed returns a copy with some files edited, made, removed, moved, copied or changed in kind.
func (tree Tree) Changed(r *rand.Rand) Tree {
	next := maps.Clone(tree)
	for range 1 + r.IntN(6) {
		if len(next) == 0 {
			next.put(randomName(r), randomFile(r))
		}
		name := pick(r, next.Names()...)
		file := next[name]
		switch r.IntN(10) {
		case 0:
			delete(next, name)
		case 1:
			next.put(randomName(r), randomFile(r))
		case 2:
			delete(next, name)
			next.put(randomName(r), pick(r, file, file.edited(r)))
		case 3:
			next.put(randomName(r), pick(r, file, file.edited(r)))
		case 4:
			file.Executable = !file.Executable && !file.Link
			next[name] = file
		case 5:
			other := pick(r, next.Names()...)
			next[name], next[other] = next[other], file
		case 6:
			next.put(pick(r, name, name+"/in", strings.Split(name, "/")[0]), randomFile(r))
		default:
			next[name] = file.edited(r)
		}
	}
	return next
}

// put removes whatever is in the way.
func (tree Tree) put(name string, file File) {
	maps.DeleteFunc(tree, func(other string, _ File) bool {
		return strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/")
	})
	tree[name] = file
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomName(r *rand.Rand) string {
	return pick(r, "", "", "a/", "b/", "a/b/", "my docs/") +
		pick(r, "a", "b", "main.go", "two words", "日本語", "tab\there", `"quoted"`, `back\`, "new\nline", "-dash", "~", "st*r")
}

func randomFile(r *rand.Rand) File {
	end := "\n"
	switch r.IntN(10) {
	case 0:
		return File{Content: pick(r, "nowhere", "else where"), Link: true}
	case 1:
		return File{}
	case 2:
		end = "\x00\xff\n"
	case 3:
		end = "\r\n"
	case 4:
		end = "caf\xe9\n"
	}
	var content strings.Builder
	for range 1 + r.IntN(60) {
		content.WriteString(randomLine(r) + end)
	}
	return File{Content: strings.TrimSuffix(content.String(), pick(r, "", "", "\n")), Executable: r.IntN(5) == 0}
}

func randomLine(r *rand.Rand) string {
	if r.IntN(3) == 0 {
		return pick(r, "", "}", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x",
			`\ No newline at end of file`, "- ", "\tü")
	}
	return fmt.Sprint("line ", r.IntN(1000))
}

func (f File) edited(r *rand.Rand) File {
	if f.Link {
		return File{Content: f.Content + "2", Link: true}
	}
	lines := strings.SplitAfter(f.Content, "\n")
	for range 1 + r.IntN(3) {
		at := r.IntN(len(lines) + 1)
		end := min(len(lines), at+r.IntN(3))
		lines = slices.Replace(lines, at, end, pick(r, "", randomLine(r)+pick(r, "\n", "\n", "\r\n", "")))
	}
	f.Content = strings.Join(lines, "")
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
