package safewrite

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch is an empty folder of one test.
type scratch struct {
	Dir string
	t   testing.TB
}

func newScratch(t testing.TB) scratch { return scratch{paths.Resolve(t.TempDir()), t} }

func (s scratch) Abs(name string) string { return paths.Abs(s.Dir, "", name) }

func (s scratch) Put(name, content string) string {
	s.t.Helper()
	path := s.Abs(name)
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(s.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (s scratch) Get(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.Abs(name))
	must(s.t, err)
	return string(content)
}

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info
}

func TestFileReplacesAtomicallyAndKeepsMetadata(t *testing.T) {
	b := newScratch(t)
	path := b.Put("run.sh", "old")
	if os.Getuid() == 0 {
		must(t, os.Chown(path, 1234, 5678))
	}
	must(t, os.Chmod(path, 0o757|os.ModeSetuid))
	hasAttribute := unix.Setxattr(path, "user.note", []byte("kept"), 0) == nil
	before := stat(t, path)
	reader, err := os.Open(path)
	must(t, err)
	defer reader.Close()

	must(t, File(path, []byte("new")))
	after := stat(t, path)
	was, is := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t)
	if b.Get(path) != "new" || after.Mode() != before.Mode() || is.Uid != was.Uid || is.Gid != was.Gid {
		t.Errorf("got %q, %v, %d:%d", b.Get(path), after.Mode(), is.Uid, is.Gid)
	}
	if n, _ := unix.Getxattr(path, "user.note", make([]byte, 10)); hasAttribute && n != len("kept") {
		t.Error("an extended attribute was lost")
	}
	if old, _ := io.ReadAll(reader); string(old) != "old" {
		t.Errorf("the file was written in place: an earlier reader sees %q", old)
	}
	if entries, _ := os.ReadDir(b.Dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestFileCreatesUnderTheUmask(t *testing.T) {
	b := newScratch(t)
	defer syscall.Umask(syscall.Umask(0o027))
	for _, name := range []string{"a/b/file", "a/" + strings.Repeat("n", 255)} {
		must(t, File(b.Abs(name), []byte("x")))
		if file, dir := stat(t, b.Abs(name)).Mode(), stat(t, b.Abs("a")).Mode().Perm(); file != 0o640 || dir != 0o750 {
			t.Errorf("modes %v and %v", file, dir)
		}
	}
}

func TestFileInAFolderThatTakesNoNewFiles(t *testing.T) {
	b := newScratch(t)
	path := b.Put("locked/file", "old")
	must(t, os.Chmod(b.Abs("locked"), 0o555))
	err := File(path, []byte("new"))
	must(t, os.Chmod(b.Abs("locked"), 0o755))
	if err != nil || b.Get(path) != "new" {
		t.Errorf("got %q, %v", b.Get(path), err)
	}
}

func TestFileRefusals(t *testing.T) {
	b := newScratch(t)
	must(t, os.Chmod(b.Put("frozen", "old"), 0o444))
	must(t, syscall.Mkfifo(b.Abs("pipe"), 0o644))
	must(t, os.Symlink("loop", b.Abs("loop")))
	for path, reason := range map[string]string{
		b.Abs("frozen"): "read-only", b.Abs("pipe"): "named pipe", b.Dir: "folder",
		b.Abs("frozen/below"): "not a directory", b.Abs("loop"): "symbolic links", "relative": "absolute",
	} {
		if err := File(path, []byte("new")); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", path, err, reason)
		}
	}
	if b.Get("frozen") != "old" {
		t.Error("a read-only file changed")
	}
}
