package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
)

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// isVacant reports whether path is missing or an empty folder.
func isVacant(path string) bool {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return true
	}
	entries, err := os.ReadDir(path)
	return isFolder(path) && err == nil && len(entries) == 0
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(top)
}

// putFiles writes small private files below dir, in place of whatever is there.
func putFiles(dir string, contents map[string]string) error {
	for name, content := range contents {
		path := filepath.Join(dir, name)
		if now, _ := safewrite.Load(path); now.Kind.IsFile() && string(now.Content) == content {
			continue
		}
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), removeAll(path))
		if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// leaves tells which names below a folder are files or links, reached through no link.
type leaves struct {
	root   string
	direct map[string]bool
}

func leavesOf(root string) leaves { return leaves{root, map[string]bool{}} }

// stat gives nil for any other name.
func (l leaves) stat(name string) fs.FileInfo {
	path := filepath.Join(l.root, name)
	dir := filepath.Dir(path)
	direct, known := l.direct[dir]
	if !known {
		direct = paths.Resolve(dir) == dir
		l.direct[dir] = direct
	}
	if !direct || !filepath.IsLocal(name) {
		return nil
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type()&^fs.ModeSymlink == 0 {
		return info
	}
	return nil
}

// copyFiles copies those of the names that are readable files or links, and returns them.
func copyFiles(ctx context.Context, from, to string, names []string) ([]string, error) {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Each worker takes a run of names, so that two seldom wait for one folder.
	const run = 128
	for part := range slices.Chunk(names, run) {
		group.Go(func() error { return copyRun(running, from, to, part) })
	}
	err := group.Wait()
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}

// copyRun blanks the names that it leaves out.
func copyRun(ctx context.Context, from, to string, names []string) error {
	source, made := leavesOf(from), ""
	for i, name := range names {
		info, path := source.stat(name), filepath.Join(to, name)
		err := ctx.Err()
		if err == nil && info == nil {
			err = fs.ErrNotExist
		}
		if dir := filepath.Dir(path); err == nil && dir != made {
			made, err = dir, os.MkdirAll(dir, 0o777)
		}
		if err == nil {
			err = copyLeaf(filepath.Join(from, name), path, info)
		}
		// Where case does not count, git may list one file under two names.
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrExist) {
			names[i] = ""
		} else if err != nil {
			return err
		}
	}
	return nil
}

// copyLeaf keeps a file's time, since git reads a file again for as long as it is no older than the index.
func copyLeaf(from, to string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, info.Mode().Perm()|0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
