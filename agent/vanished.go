package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"agentrc/internal/paths"
	"agentrc/permissions"
)

// checkWorkspace refuses a call that needs a workspace which has been deleted or
// moved. A write would otherwise make the folder anew, and the work go on in an empty one.
func (a *Agent) checkWorkspace(effects permissions.Effects) error {
	workspace := a.Env().Workspace
	inside := func(path string) bool { return paths.Within(workspace, path) }
	if a.Rehearsing() || effects.Command == "" && !slices.ContainsFunc(slices.Concat(effects.Reads, effects.Writes), inside) {
		return nil
	}
	if _, err := os.Stat(workspace); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the workspace %s no longer exists: it was deleted or moved; stop, and tell the user", workspace)
	}
	return nil
}
