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
	// Editor is nil unless the user's editor shares its buffers.
	Editor Editor
	// Earlier is set with Editor. It gives what a file held before the calls that made it as it is.
	Earlier func(path string) [][]byte
	// Hidden, if set, is the Hidden of a Permit, for a name that Prepare finds in a folder.
	Hidden func(path string) bool
	// OutputLimit is how many bytes of one result reach the model.
	OutputLimit int
	// OutputDir takes output that is longer than that. It is created on first use.
	OutputDir string
	// Temp, if set, gives the folder that stands for /tmp.
	Temp func() paths.Temp
	// Layers, if set, gives the folders that hold what commands have added to the caches.
	Layers func() paths.Layers
	// ForScript is set if the result goes to a script, which wants data and no layout.
	ForScript bool
}

// Abs makes a path from the model absolute and clean. A leading ~ is the home folder, and /tmp that of commands.
func (e *Env) Abs(path string) string {
	abs := paths.Abs(e.Dir, e.Home, path)
	if paths.Within(e.Workspace, abs) {
		return abs
	}
	if e.Layers != nil {
		if added := e.Layers().OnDisk(abs); added != abs {
			return added
		}
	}
	if e.Temp == nil || !paths.Within("/tmp", abs) {
		return abs
	}
	return e.Temp().OnDisk(abs)
}

// ForCommands returns a path on the disk as commands find it.
func (e *Env) ForCommands(path string) string {
	if paths.Within(e.Workspace, path) {
		return path
	}
	if e.Layers != nil {
		path = e.Layers().Named(path)
	}
	if e.Temp != nil {
		path = e.Temp().Named(path)
	}
	return path
}

// Show shortens a path on the disk for people and the model.
func (e *Env) Show(path string) string { return e.Dirs.Show(e.ForCommands(path)) }
