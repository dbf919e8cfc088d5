package tools

import (
	"path/filepath"
	"strings"

	"agentrc/permissions"
	"agentrc/tools/proc"
)

// DefaultOutputLimit is how many bytes of one result reach the model.
const DefaultOutputLimit = 30_000

// Env is the world in which one agent's tools work.
type Env struct {
	permissions.Place
	Launcher *proc.Launcher
	Seen     *Seen
	// Hidden, if set, is the Hidden of a Permit, for a name that Prepare finds in a folder.
	Hidden func(path string) bool
	// OutputLimit is how many bytes of one result reach the model.
	OutputLimit int
	// OutputDir takes output that is longer than that. It is created on first use.
	OutputDir string
	// ForScript is set if the result goes to a script, which wants data and no layout.
	ForScript bool
}

// Abs makes a path from the model absolute and clean. A leading ~ is the home folder.
func (e *Env) Abs(path string) string { return Abs(e.Dir, e.Home, path) }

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
