// Package paths resolves and compares paths, and knows the folders in which an agent works.
package paths

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
)

// Dirs says where an agent works and keeps its files. All paths are absolute.
type Dirs struct {
	Dir       string // the launch folder, with links resolved
	Workspace string // the git root above Dir, else Dir
	Home      string
	ConfigDir string // the user's settings and Lua modules
	DataDir   string // sessions, trust, grants and credentials
}

// StateDir is the folder for what the agent remembers about this workspace.
func (p Dirs) StateDir() string {
	sum := sha256.Sum256([]byte(p.Workspace))
	return filepath.Join(p.DataDir, "workspaces", hex.EncodeToString(sum[:16]))
}

// Show shortens an absolute path for people and the model: relative to the
// launch folder if it is in the workspace, else from ~ if it is below home.
func (p Dirs) Show(path string) string {
	if rel, err := filepath.Rel(p.Dir, path); err == nil && Within(p.Workspace, path) {
		if rel[0] == '~' {
			return "./" + rel
		}
		return rel
	}
	if rel, err := filepath.Rel(p.Home, path); err == nil && p.Home != "/" && Within(p.Home, path) {
		return filepath.Join("~", rel)
	}
	return path
}
