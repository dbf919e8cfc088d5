package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// registration is git's record of a linked worktree, as gitrepository-layout(5) has
// it. It is written here because git worktree add reads every other registration, and
// fails on one that is half made. Ours come and go by one rename.
type registration struct {
	path string
	// dir is the worktree.
	dir string
}

func registrationOf(commonDir, dir string) registration {
	sum := sha256.Sum256([]byte(dir))
	return registration{filepath.Join(commonDir, folderName, fmt.Sprintf("agent-%x", sum[:8])), dir}
}

func (r registration) commonDir() string { return filepath.Dir(filepath.Dir(r.path)) }

// tempPath is where the registration is while it is made or removed.
func (r registration) tempPath() string {
	return filepath.Join(r.commonDir(), filepath.Base(r.path)+".tmp")
}

func (r registration) index() string { return filepath.Join(r.path, "index") }

// head names the worktree's HEAD from the main one.
func (r registration) head() string { return "worktrees/" + filepath.Base(r.path) + "/HEAD" }

// pointers are the files that tie a registration to its repository and its worktree.
func (r registration) pointers() map[string]string {
	return map[string]string{"commondir": "../..\n", "gitdir": filepath.Join(r.dir, ".git") + "\n"}
}

// link points the worktree and the registration, if there is one, at each other,
// whatever has been written over either. It also frees what a killed git had locked.
func (r registration) link() error {
	err := putFiles(r.dir, map[string]string{".git": "gitdir: " + r.path + "\n"})
	if err != nil || !isFolder(r.path) {
		return err
	}
	for _, name := range []string{"index.lock", "HEAD.lock", "config.worktree"} {
		err = errors.Join(err, removeAll(filepath.Join(r.path, name)))
	}
	return errors.Join(err, putFiles(r.path, r.pointers()))
}

func (r registration) create(
	ctx context.Context, repo repository, head string, writeIndex func(path string) error,
) error {
	files := r.pointers()
	files["HEAD"] = head + "\n"
	hasTables := isFolder(filepath.Join(repo.commonDir, "reftable"))
	if hasTables { // HEAD is then kept in a table, which only git can write
		files["HEAD"], files["reftable/tables.list"] = "ref: refs/heads/.invalid\n", ""
	}
	err := r.remove()
	if err == nil {
		err = putFiles(r.tempPath(), files)
	}
	if err == nil {
		err = writeIndex(filepath.Join(r.tempPath(), "index"))
	}
	if err == nil {
		err = r.moveIntoPlace()
	}
	if err == nil && hasTables {
		_, err = repo.git.with("GIT_DIR="+r.path).run(ctx, "update-ref", "--no-deref", "HEAD", head)
	}
	return err
}

// moveIntoPlace tries again if the end of another worktree has just removed their folder.
func (r registration) moveIntoPlace() error {
	var err error
	for range 5 {
		err = errors.Join(os.MkdirAll(filepath.Dir(r.path), 0o777), os.Rename(r.tempPath(), r.path))
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (r registration) remove() error {
	if err := removeAll(r.tempPath()); err != nil {
		return err
	}
	if err := os.Rename(r.path, r.tempPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	removeIfEmpty(filepath.Dir(r.path))
	return removeAll(r.tempPath())
}
