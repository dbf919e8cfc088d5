// Package project finds the configuration that can run something, and settles whether the project's is trusted.
package project

import (
	"context"
	"errors"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/internal/paths"
	"agentrc/lua"
)

// Project finds the configuration files of one launch folder.
type Project struct {
	Dirs paths.Dirs
	User *frontend.User
	// SafeMode leaves the project's files out, and TrustAll takes them unasked.
	SafeMode, TrustAll bool
	// BriefTrust is set if a program may answer for the user, so that a yes is not saved.
	BriefTrust bool
	// Store has the copies of plugins.
	Store plugin.Store
	// Trial, if set, is a plugin to load before it is pinned. Nothing is asked, and what is not trusted is left out.
	Trial *plugin.Pin

	// accepting takes each question about trust as answered with yes, and accepted says that there was one.
	accepting, accepted bool
	// brieflyTrusted holds the content of each file that BriefTrust let in, by its path.
	brieflyTrusted map[string]string
}

// Files is all the configuration that can run something, read once.
type Files struct {
	Lua     []lua.Source
	Hooks   []*HookFile
	Servers []*ServerFile
	Pins    []*plugin.PinFile
}

// Discover reads the user's files and, with withProject, the project's. named are those of --rc.
func (p *Project) Discover(withProject bool, named []string) (Files, error) {
	sources, luaErr := lua.Discover(p.Dirs, withProject, named)
	hooks, hooksErr := p.discoverHookFiles(withProject)
	servers, serversErr := p.DiscoverServerFiles(withProject)
	pins, pinsErr := p.PinFiles(withProject)
	if pinsErr != nil && p.SafeMode {
		p.User.Warnf("%v; its plugins are skipped.", pinsErr)
		pinsErr = nil
	}
	return Files{sources, hooks, servers, pins}, errors.Join(luaErr, hooksErr, serversErr, pinsErr)
}

// Load reads the files, asks about the project's that are new, and marks those that stay untrusted.
func (p *Project) Load(ctx context.Context, named []string) (Files, error) {
	found, err := p.Discover(!p.SafeMode, named)
	if err != nil {
		return Files{}, err
	}
	if p.SafeMode {
		p.User.Notify("Safe mode: the project's rc files, instructions, skills, Lua modules, hooks and MCP servers " +
			"are not loaded.")
	}
	// A yes to a project's pins, or --trust, is also a yes to fetching them.
	var offered []*plugin.PinFile
	for _, file := range found.Pins {
		trusted, err := p.Trusts(file)
		if err != nil {
			return Files{}, err
		}
		if !trusted {
			offered = append(offered, file)
		}
	}
	if !p.TrustAll || p.Trial != nil {
		err = p.requireTrust(ctx, found.toTrust())
	}
	for _, file := range offered {
		if err == nil && !file.Untrusted {
			err = p.installAgreed(ctx, file)
		}
	}
	return found, err
}
