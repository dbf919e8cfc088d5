package app

import (
	"context"
	"errors"
	"path/filepath"

	"agentrc/agent/shellhook"
	"agentrc/lua/vm"
	"agentrc/permissions"
	"agentrc/permissions/pathglob"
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
	own := filepath.Join(a.Place.ConfigDir, "hooks.json")
	var found []*hookFile
	add := func(path, project string) error {
		file, err := a.readHookFile(path, project)
		if permissions.IsAbsent(err) {
			return nil
		}
		found = append(found, file)
		return err
	}
	err := add(own, "")
	for _, dir := range a.Place.Folders() {
		if path := filepath.Join(dir, ".agents", "hooks.json"); withProject && permissions.Resolve(path) != permissions.Resolve(own) {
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
	if file.File, err = shellhook.Parse(a.Place.Show(path), source.Content); err != nil || project == "" {
		return file, err
	}
	for _, path := range file.Scripts(a.Place, project) {
		script, err := trust.Read(path)
		if err != nil {
			return nil, errors.New(err.Error()) // not to be taken for a missing hooks.json
		}
		file.files = append(file.files, script)
	}
	return file, nil
}

func (a *App) addShellHooks(file *hookFile) {
	world := shellhook.World{Place: a.Place, ProjectDir: a.Place.Workspace, Launcher: a.launcher, Pretend: pretend}
	if file.project != "" {
		world.ProjectDir, world.Pinned = file.project, map[string][]byte{}
		for _, script := range file.files[1:] {
			world.Pinned[script.Path] = script.Content
			// It runs outside the sandbox, so the model must not swap it between the check and the run.
			rule := permissions.Rule{Pattern: pathglob.Quote(script.Path), Source: a.Place.Show(file.files[0].Path)}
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
