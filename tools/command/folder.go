package command

import (
	"fmt"
	"os"

	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/files"
)

// Folder is where a command starts. The zero value is the launch folder.
type Folder struct {
	target files.Target
	path   string
}

// NewFolder locates a call's cwd.
func NewFolder(env *tools.Env, cwd string) (Folder, error) {
	if cwd == "" || env.Abs(cwd) == env.Dir {
		return Folder{}, nil
	}
	target, err := files.NewTarget(env, cwd)
	if err != nil {
		return Folder{}, fmt.Errorf("cwd: %w", err)
	}
	// Hooks judge the cwd as it is written, so a name that only looks the same will not do.
	if target.Path != env.Abs(cwd) {
		return Folder{}, fmt.Errorf("nothing was run, since cwd %+q does not exist; did you mean %+q?", cwd, target.Name)
	}
	if env.ForCommands(target.Path) != target.Path {
		// The policy cannot follow a link in the session's /tmp by that name.
		return Folder{target, env.ForCommands(target.Real)}, nil
	}
	return Folder{target, target.Path}, nil
}

// Path is the Dir of the call's effects.
func (f Folder) Path() string { return f.path }

// Subject names a line for the user. The folder is first, where a long line cannot push it out of sight.
func (f Folder) Subject(line string) string {
	if f.Path() == "" {
		return line
	}
	return "in " + text.OneLine(f.target.Name) + ": " + line
}

// Find returns the folder to run in, with its links resolved, or says why there is none.
func (f Folder) Find(env *tools.Env, hidden func(string) bool) (string, error) {
	if f.Path() == "" {
		if _, err := os.Stat(env.Dir); paths.IsAbsent(err) {
			const gone = "nothing was run, since the working folder %s no longer exists; pass cwd, such as %s"
			return "", fmt.Errorf(gone, env.Dir, env.Workspace)
		}
		return env.Dir, nil
	}
	info, err := f.target.Find(hidden)
	if err != nil {
		return "", fmt.Errorf("nothing was run, since cwd must be a folder: %w", err)
	}
	if !info.IsDir() {
		return "", fmt.Errorf("nothing was run, since cwd must be a folder: %s is a file", f.target.Name)
	}
	return env.ForCommands(f.target.Real), nil
}
