package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxLinks is the kernel's own limit, past which opening the path fails too.
const maxLinks = 40

// Resolve follows every symbolic link in an absolute path. Unlike
// filepath.EvalSymlinks it accepts a path that does not exist yet, and follows
// a dangling link to where a write through it would land.
func Resolve(path string) string {
	resolved, _ := Trace(path)
	return resolved
}

// Trace is Resolve that also lists, in order, the links that it followed.
func Trace(path string) (resolved string, links []string) {
	if hasNoLinks(path) {
		return path, nil
	}
	return TraceWith(os.Readlink, "/", path)
}

// TraceWith is Trace for another view of the disk, and for a path from dir, which has no links in it.
func TraceWith(readlink func(string) (string, error), dir, path string) (resolved string, links []string) {
	resolved, rest := dir, strings.Split(path, "/")
	for len(rest) > 0 {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		if next == resolved {
			continue
		}
		target, err := readlink(next)
		if err != nil || len(links) == maxLinks {
			resolved = next
			continue
		}
		links = append(links, next)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, links
}

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}

// WithinAny reports whether path is within one of dirs.
func WithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, path) })
}

// IsAbsent reports whether an error means that nothing is at a path, as when it leads through a file.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
