package project

import (
	"errors"
	"path/filepath"

	"agentrc/agent/shellhook"
	"agentrc/internal/paths"
	"agentrc/permissions/trust"
)

// HookFile is a hooks.json with the project scripts that it names.
type HookFile struct {
	*shellhook.File
	// Files holds the hooks.json itself, then its scripts.
	Files []trust.File
	// Project is the folder that it configures, or empty for the user's own.
	Project   string
	Untrusted bool
}

func (p *Project) discoverHookFiles(withProject bool) ([]*HookFile, error) {
	own := filepath.Join(p.Dirs.ConfigDir, "hooks.json")
	var found []*HookFile
	add := func(path, project string) error {
		file, err := p.readHookFile(path, project)
		if paths.IsAbsent(err) {
			return nil
		}
		found = append(found, file)
		return err
	}
	err := add(own, "")
	for _, dir := range p.Dirs.Folders() {
		if path := filepath.Join(dir, ".agents", "hooks.json"); withProject && paths.Resolve(path) != paths.Resolve(own) {
			err = errors.Join(err, add(path, dir))
		}
	}
	return found, err
}

func (p *Project) readHookFile(path, project string) (*HookFile, error) {
	source, err := trust.Read(path)
	if err != nil {
		return nil, err
	}
	file := &HookFile{Files: []trust.File{source}, Project: project}
	file.File, err = shellhook.Parse(p.Dirs.Show(path), source.Content)
	if err != nil || project == "" {
		return file, err
	}
	scripts, err := p.scriptsOf(file.File, project)
	file.Files = append(file.Files, scripts...)
	return file, err
}

func (p *Project) scriptsOf(hooks *shellhook.File, project string) (scripts []trust.File, err error) {
	for _, path := range hooks.Scripts(p.Dirs, project) {
		script, err := trust.Read(path)
		if err != nil {
			return nil, errors.New(err.Error()) // not to be taken for a missing hooks.json
		}
		script.IsProgram = true
		scripts = append(scripts, script)
	}
	return scripts, nil
}
