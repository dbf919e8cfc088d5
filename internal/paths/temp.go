package paths

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Temp is the folder that a session has in place of /tmp. The zero value leaves /tmp as it is.
type Temp struct {
	// Dir has no links in it.
	Dir string
	// Real names what in /tmp stays the system's, as it holds the workspace or the like.
	Real []string
}

// TopInTemp returns the name in /tmp below which a path lies, or "".
func TopInTemp(path string) string {
	rest, found := strings.CutPrefix(path, "/tmp/")
	if !found {
		return ""
	}
	top, _, _ := strings.Cut(rest, "/")
	return top
}

// OnDisk returns where a clean path is kept. What only the system's /tmp has is the user's, and is found there.
func (t Temp) OnDisk(path string) string {
	if t.Dir == "" || !Within("/tmp", path) || t.Holds(path) || slices.Contains(t.Real, TopInTemp(path)) {
		return path
	}
	own := filepath.Join(t.Dir, strings.TrimPrefix(path, "/tmp"))
	if path != "/tmp" && !exists(own) && exists(path) {
		return path
	}
	return own
}

// Holds reports whether a path on the disk lies in the folder.
func (t Temp) Holds(path string) bool { return t.Dir != "" && Within(t.Dir, path) }

// Named is the reverse of OnDisk.
func (t Temp) Named(path string) string {
	if !t.Holds(path) {
		return path
	}
	return "/tmp" + path[len(t.Dir):]
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
