package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"agentrc/cmd/agent/internal/plugin"
	"agentrc/internal/paths"
	"agentrc/internal/suggest"
	"agentrc/permissions/trust"
)

// Plugins are the plugins of one loading of the configuration.
type Plugins struct {
	// Broken names the plugin that the loading has failed for, if any.
	Broken string

	project *Project
	// folders may run, and skipped were left out with a warning. Both are by name.
	folders map[string]plugin.Folder
	skipped map[string]bool
	// trustFolder settles the trust in a folder that an rc file names.
	trustFolder func(candidates []trustCandidate) error
}

// Plugins finds the copies of what the files pin, less the broken ones. It fetches nothing without a yes.
func (p *Project) Plugins(ctx context.Context, files []*plugin.PinFile, broken []string) (*Plugins, error) {
	set := &Plugins{project: p, folders: map[string]plugin.Folder{}, skipped: map[string]bool{}}
	set.trustFolder = func(candidates []trustCandidate) error { return p.requireTrust(ctx, candidates) }
	for _, name := range broken {
		set.skipped[name] = true
	}
	pins, err := p.pinsInForce(files)
	if err != nil {
		return nil, err
	}
	if p.Trial != nil {
		pins = slices.DeleteFunc(pins, func(pin plugin.Pin) bool { return pin.Name == p.Trial.Name })
		pins = append(pins, *p.Trial)
	}
	var absent []plugin.Pin
	var problems []string
	for _, pin := range pins {
		err := p.Store.Verify(pin)
		switch {
		case set.skipped[pin.Name]:
		case err == nil:
			set.add(pin)
		case errors.Is(err, plugin.ErrMissing) || errors.Is(err, plugin.ErrTampered) || p.SafeMode:
			absent = append(absent, pin)
			problems = append(problems, fmt.Sprintf("the plugin %s (%s, %s) %v", pin.Name, pin.Source(), pin.Short(), err))
		default:
			return nil, err
		}
	}
	installed := false
	if len(absent) > 0 && !p.SafeMode && p.Trial == nil {
		installed, err = p.offerInstall(ctx, absent, problems)
	}
	if err != nil {
		return nil, err
	}
	for i, pin := range absent {
		if installed {
			set.add(pin)
		} else {
			set.skipped[pin.Name] = true
			p.User.Warnf("Skipped: %s.", problems[i])
		}
	}
	for _, file := range files {
		for _, pin := range file.Pins {
			if _, loaded := set.folders[pin.Name]; !loaded {
				set.skipped[pin.Name] = true
			}
		}
	}
	return set, nil
}

func (s *Plugins) add(pin plugin.Pin) {
	origin := pin.Source() + " at " + pin.Short()
	s.folders[pin.Name] = plugin.Folder{Name: pin.Name, Dir: s.project.Store.Dir(pin), Origin: origin}
}

// Folders lists the plugins in the order of their names.
func (s *Plugins) Folders() (folders []plugin.Folder) {
	for _, name := range slices.Sorted(maps.Keys(s.folders)) {
		folder := s.folders[name]
		folder.Data = filepath.Join(s.project.Dirs.DataDir, "plugins", name)
		folders = append(folders, folder)
	}
	return folders
}

// Dirs implements lua.Plugins.
func (s *Plugins) Dirs() map[string]string {
	dirs := map[string]string{}
	for name, folder := range s.folders {
		dirs[name] = folder.Dir
	}
	return dirs
}

// Blame implements lua.Plugins.
func (s *Plugins) Blame(name string) { s.Broken = name }

// Open implements lua.Plugins.
func (s *Plugins) Open(name, path, project string) (string, error) {
	p := s.project
	folder, found := s.folders[name]
	switch {
	case s.skipped[name] && (path == "" || p.SafeMode):
		return "", nil
	case path != "":
		return s.openPath(name, paths.Resolve(path), project)
	case found || p.Trial != nil:
		return folder.Dir, nil
	}
	s.Blame(name)
	unknown := suggest.Unknown("plugin", name, slices.Sorted(maps.Keys(s.folders)))
	return "", fmt.Errorf(`%w ("agent plugin add" installs one)`, unknown)
}

// openPath loads a folder in place of any installed plugin of its name. One that a project names,
// or that lies in it, changes with a git pull, and so needs trust.
func (s *Plugins) openPath(name, dir, project string) (string, error) {
	p := s.project
	folder := plugin.Folder{Name: name, Dir: dir, Origin: p.Dirs.Show(dir)}
	if err := errors.Join(plugin.CheckName(name), folder.Check()); err != nil {
		s.Blame(name)
		return "", err
	}
	if (project != "" || paths.Within(p.Dirs.Workspace, dir)) && (!p.TrustAll || p.Trial != nil) {
		contents, err := plugin.ReadContents(dir)
		rejected := false
		if err == nil {
			err = s.trustFolder([]trustCandidate{{trust.File{Path: dir, Content: contents.Listing()}, true, &rejected}})
		}
		if err != nil {
			s.Blame(name)
		}
		if err != nil || rejected {
			return "", err
		}
	}
	s.folders[name] = folder
	return dir, nil
}
