package search

import (
	"fmt"
	"path/filepath"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/tools"
)

// Program finds on PATH a program that a read runs unasked and unconfined. It passes
// over one in the workspace, which the project or the model may have put there. A workspace
// that holds the home folder is no project: every edit in it asks, and the sandbox cannot write there.
func Program(env *tools.Env, name string) (string, error) {
	path, _ := proc.LookupEnv(env.Launcher.Environ(), "PATH")
	workspace, missing := paths.Resolve(env.Workspace), fmt.Errorf("%s is not on PATH", name)
	holdsHome := env.Home != "" && paths.Within(workspace, paths.Resolve(env.Home))
	for folder := range proc.FoldersWith(path, name) {
		program := paths.Resolve(filepath.Join(folder, name))
		if holdsHome || !paths.Within(workspace, paths.Resolve(folder)) && !paths.Within(workspace, program) {
			return filepath.Join(folder, name), nil
		}
		missing = fmt.Errorf("the %s in %s lies inside the workspace, so it is not run", name, folder)
	}
	return "", missing
}
