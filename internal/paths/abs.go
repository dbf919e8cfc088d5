package paths

import (
	"path/filepath"
	"strings"
)

// Abs makes path absolute and clean, starting from dir. A leading ~ is home.
func Abs(dir, home, path string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	default:
		return filepath.Join(dir, path)
	}
}

// Under makes a path absolute without cleaning it, since what .. means depends on links.
func Under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
