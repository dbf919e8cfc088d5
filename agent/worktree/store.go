package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/proc"
	"agentrc/internal/safewrite"
)

const (
	storeConfig = `[core]
	repositoryformatversion = 1
	sharedRepository = 0600
	compression = 1
[extensions]
	objectformat = %s
`
	// storeAttributes outranks every .gitattributes, so that files are taken as the bytes that they are.
	storeAttributes = "* -text -eol -filter -ident -working-tree-encoding diff=" + diffDriver + "\n"
)

// store is a private repository that takes snapshots of a worktree. It borrows
// the user's objects and ignore rules, and reads no configuration but its own.
// Its index never holds a submodule, since git would run there with the submodule's configuration.
type store struct {
	launcher *proc.Launcher
	dir      string
	worktree string
}

func (s store) create(ctx context.Context, repo repository) error {
	config := fmt.Sprintf(storeConfig, repo.objectFormat)
	if path := repo.excludesFile(ctx); path != "" {
		config += "[core]\n\texcludesFile = \"" + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + "\"\n"
	}
	excluded, _ := os.ReadFile(filepath.Join(repo.commonDir, "info", "exclude")) // there need not be one
	if err := errors.Join(removeAll(s.dir), os.MkdirAll(filepath.Join(s.dir, "refs"), 0o700)); err != nil {
		return err
	}
	return putFiles(s.dir, map[string]string{
		"HEAD":                    "ref: refs/heads/none\n",
		"config":                  config,
		"info/attributes":         storeAttributes,
		"info/exclude":            string(excluded),
		"objects/info/alternates": filepath.Join(repo.commonDir, "objects") + "\n",
	})
}

// index describes the files as they were when the worktree was last made.
func (s store) index() string { return filepath.Join(s.dir, "index") }

// spareIndex is an unused name, so that no lock of a killed git is in the way.
func (s store) spareIndex() string { return s.index() + "-" + rand.Text() }

func (s store) dropIndexes() error {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "index") {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	return err
}

// git runs without the worktree, which may be gone.
func (s store) git() git {
	return git{launcher: s.launcher, dir: s.dir, env: []string{
		"GIT_DIR=" + s.dir, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
	}}
}

// on runs git on the worktree with some index.
func (s store) on(index string) git {
	g := s.git().with("GIT_WORK_TREE="+s.worktree, "GIT_INDEX_FILE="+index)
	g.dir = s.worktree
	return g
}

// begin takes the first snapshot, of the named files.
func (s store) begin(ctx context.Context, names []string) (string, error) {
	return writeTree(ctx, s.on(s.index()), names)
}

func writeTree(ctx context.Context, g git, changed []string) (string, error) {
	if len(changed) > 0 {
		_, err := g.feed(ctx, join(changed), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		if err != nil {
			return "", err
		}
	}
	tree, err := g.run(ctx, "write-tree")
	return strings.TrimSpace(tree), err
}

// checkOut fills the empty worktree from a snapshot.
func (s store) checkOut(ctx context.Context, tree string) error {
	err := s.dropIndexes()
	if err == nil {
		_, err = s.on(s.index()).run(ctx, "read-tree", "--reset", "-u", tree)
	}
	return err
}

// indexFor writes the index of a commit for the worktree's own git. Starting
// from ours spares that git from reading every file again.
func (s store) indexFor(ctx context.Context, commit, path string) error {
	err := s.copyIndex(path)
	if err == nil {
		_, err = s.on(path).run(ctx, "read-tree", "--reset", commit)
	}
	return err
}

func (s store) copyIndex(to string) error {
	info, err := os.Stat(s.index())
	if err != nil {
		return err
	}
	return copyLeaf(s.index(), to, info)
}

// snapshot stores the worktree's files: those that it was made with, those that
// are not ignored, and those that its own index, at theirs, tracks even so.
func (s store) snapshot(ctx context.Context, theirs string) (string, error) {
	index := s.spareIndex()
	defer os.Remove(index)
	if err := s.copyIndex(index); err != nil {
		return "", err
	}
	g, disk := s.on(index), leavesOf(s.worktree)
	out, err := g.run(ctx, "diff-files", "--name-only", "-z", "--ignore-submodules=all")
	if err != nil {
		return "", err
	}
	var changed, gone []string
	for _, name := range split(out) {
		if disk.stat(name) != nil {
			changed = append(changed, name)
		} else {
			gone = append(gone, name)
		}
	}
	if err := forget(ctx, g, gone); err != nil {
		return "", err
	}
	added, err := untracked(ctx, g)
	if err != nil {
		return "", err
	}
	for _, name := range append(added, s.forced(ctx, theirs)...) {
		// A kill in the middle of a write leaves spare files and folders.
		if disk.stat(name) != nil && !slices.ContainsFunc(strings.Split(name, "/"), safewrite.IsSpare) {
			changed = append(changed, name)
		}
	}
	return writeTree(ctx, g, changed)
}

func forget(ctx context.Context, g git, names []string) (err error) {
	if len(names) > 0 {
		_, err = g.feed(ctx, join(names), "update-index", "--force-remove", "-z", "--stdin")
	}
	return err
}

// untracked names the new files that are not ignored. Git stops at a repository
// inside the worktree unless the index has something in it, so each such gets a
// made-up entry for a while.
func untracked(ctx context.Context, g git) ([]string, error) {
	var madeUp []string
	for {
		out, err := g.run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return nil, err
		}
		names, known := split(out), len(madeUp)
		for _, name := range names {
			if strings.HasSuffix(name, "/") && !slices.Contains(madeUp, name+placeholder) {
				madeUp = append(madeUp, name+placeholder)
			}
		}
		if len(madeUp) == known {
			return names, forget(ctx, g, madeUp)
		}
		empty, err := g.run(ctx, "hash-object", "--stdin")
		if err != nil {
			return nil, err
		}
		var entries []string
		for _, name := range madeUp[known:] {
			entries = append(entries, "100644 "+strings.TrimSpace(empty)+"\t"+name)
		}
		if _, err := g.feed(ctx, join(entries), "update-index", "-z", "--index-info"); err != nil {
			return nil, err
		}
	}
}

const placeholder = ".agent-placeholder"

// forced names the ignored files that an index tracks. One that git cannot read tracks none.
func (s store) forced(ctx context.Context, index string) []string {
	if info, err := os.Lstat(index); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	out, _ := s.on(index).run(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	return split(out)
}
