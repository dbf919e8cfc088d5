package permissions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/gitignore"
	"agentrc/internal/paths"
)

// generatedFolder returns the untracked generated folder between root and the path, or "".
func (e *evaluation) generatedFolder(root string, loc location) string {
	// What git does not ignore in the workspace shows in its status, and undo covers it against commands too.
	isSource := func() bool {
		return e.Mode == ModeAuto && root == e.resolved().workspace.real && !isIgnored(root, loc.real)
	}
	for _, path := range slices.Compact([]string{loc.typed, loc.real}) {
		for dir := filepath.Dir(path); dir != root && paths.Within(root, dir); dir = filepath.Dir(dir) {
			name := paths.Fold(filepath.Base(dir))
			generated := paths.IsGeneratedName(name) || paths.IsOutputName(name) && !isSource()
			if generated && (e.Tracked == nil || !e.Tracked(dir)) {
				return dir
			}
		}
	}
	return ""
}

// isIgnored reports whether the ignore files from root down leave out a file below it, or one of its folders.
func isIgnored(root, file string) bool {
	var rules gitignore.Rules
	path := root
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return err == nil
	}
	for name := range strings.SplitSeq(strings.TrimPrefix(file, root+"/"), "/") {
		rules = rules.Enter(path, has)
		path = filepath.Join(path, name)
		if rules.Ignores(path, path != file) {
			return true
		}
	}
	return false
}
