package tools

import (
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// DefaultOutputLimit is how many bytes of one result reach the model.
const DefaultOutputLimit = 30_000

// Env is the world in which one agent's tools work.
type Env struct {
	paths.Dirs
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
func (e *Env) Abs(path string) string { return paths.Abs(e.Dir, e.Home, path) }
