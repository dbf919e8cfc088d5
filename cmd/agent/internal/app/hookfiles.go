package app

import (
	"context"
	"errors"
	"path/filepath"

	"agentrc/agent/shellhook"
	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/lua/vm"
	"agentrc/permissions"
	"agentrc/permissions/trust"
)

// hookFile is a hooks.json with the project scripts that it names.
type hookFile struct {
	*shellhook.File
	// files holds the hooks.json itself, then its scripts.
	files []trust.File
	// project is the folder that it configures, or empty for the user's own.
	project   string
	untrusted bool
}

func (a *App) discoverHookFiles(withProject bool) ([]*hookFile, error) {
	own := filepath.Join(a.Dirs.ConfigDir, "hooks.json")
	var found []*hookFile
	add := func(path, project string) error {
		file, err := a.readHookFile(path, project)
		if paths.IsAbsent(err) {
			return nil
		}
		found = append(found, file)
		return err
	}
	err := add(own, "")
	for _, dir := range a.Dirs.Folders() {
		if path := filepath.Join(dir, ".agents", "hooks.json"); withProject && paths.Resolve(path) != paths.Resolve(own) {
			err = errors.Join(err, add(path, dir))
		}
	}
	return found, err
}

func (a *App) readHookFile(path, project string) (*hookFile, error) {
	source, err := trust.Read(path)
	if err != nil {
		return nil, err
	}
	file := &hookFile{files: []trust.File{source}, project: project}
	if file.File, err = shellhook.Parse(a.Dirs.Show(path), source.Content); err != nil || project == "" {
		return file, err
	}
	for _, path := range file.Scripts(a.Dirs, project) {
		script, err := trust.Read(path)
		if err != nil {
			return nil, errors.New(err.Error()) // not to be taken for a missing hooks.json
		}
		file.files = append(file.files, script)
	}
	return file, nil
}

func (a *App) addShellHooks(file *hookFile) {
	world := shellhook.Options{Dirs: a.Dirs, ProjectDir: a.Dirs.Workspace, Launcher: a.launcher, Pretend: pretend}
	if file.project != "" {
		world.ProjectDir, world.Pinned = file.project, map[string][]byte{}
		for _, script := range file.files[1:] {
			world.Pinned[script.Path] = script.Content
			// It runs outside the sandbox, so the model must not swap it between the check and the run.
			rule := permissions.Rule{Pattern: pathglob.Quote(script.Path), Source: a.Dirs.Show(file.files[0].Path)}
			a.Config.Rules.Protect = append(a.Config.Rules.Protect, rule)
		}
	}
	for _, note := range file.Notes() {
		a.notice("%s", note)
	}
	a.loaded = append(a.loaded, file.files[0].Path)
	a.Config.Hooks = append(a.Config.Hooks, file.Hooks(world)...)
}

// pretend holds a shell hook back in a dry run, as the commands of Lua hooks are.
func pretend(ctx context.Context, command string) bool {
	report := vm.ScopeOf(ctx).Change
	if report != nil {
		report("run " + command)
	}
	return report != nil
}
