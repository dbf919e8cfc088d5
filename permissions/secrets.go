package permissions

import (
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/secretfile"
)

// isSecret judges a folded path.
func (r *resolvedPaths) isSecret(folded string) bool {
	name := folded[strings.LastIndexByte(folded, '/')+1:]
	if secretfile.IsFoldedName(name) || name == "environ" && paths.Within("/proc", folded) ||
		paths.WithinAny(secretfile.InSystem, folded) {
		return true
	}
	return slices.ContainsFunc(r.secretDirs, func(dir string) bool {
		// A workspace below such a folder, as a worktree in DataDir is, was chosen to be worked in.
		return paths.Within(dir, folded) && !r.workspace.is(func(workspace string) bool {
			return workspace != dir && paths.Within(dir, workspace) && paths.Within(workspace, folded)
		})
	})
}
