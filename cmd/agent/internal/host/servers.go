package host

import (
	"slices"

	"agentrc/cmd/agent/internal/project"
	"agentrc/cmd/agent/internal/setup"
	"agentrc/internal/netguard"
	"agentrc/tools/mcp"
)

// declareServers joins the files' servers with those that the rc files have declared. Later wins: plugins,
// the user's mcp.json and rc, the project's .mcp.json and rc, any named by --rc, the editor.
func (l loader) declareServers(ofPlugins []mcp.Server, files []*project.ServerFile) error {
	var own, others []mcp.Server
	for _, file := range files {
		if file.Untrusted {
			continue
		}
		servers, err := l.Project.ServersIn(file)
		if err != nil && file.Project == "" {
			return err
		} else if err != nil {
			l.Project.SkipServerFile(err)
			continue
		}
		l.cfg.Files = append(l.cfg.Files, file.Path)
		if file.Project == "" {
			own = servers
		} else {
			others = append(others, servers...)
		}
	}
	for _, server := range l.cfg.Servers {
		if server.Own {
			own = append(own, server)
		} else {
			others = append(others, server)
		}
	}
	l.cfg.Declared = mcp.Merge(nil, slices.Concat(ofPlugins, own, others, l.Options.Servers)...)
	isDisabled := func(server mcp.Server) bool { return server.Disabled }
	l.cfg.Servers = slices.DeleteFunc(slices.Clone(l.cfg.Declared), isDisabled)
	return nil
}

// ServerOptions is what a configuration's MCP servers work with.
func (w *Workspace) ServerOptions(cfg *Config) mcp.Options {
	guard := netguard.Guard{Getenv: w.Options.Getenv}
	user := serverUser{w.User, setup.Account{Launcher: cfg.Launcher, Getenv: w.Options.Getenv}.OpenBrowser}
	return mcp.Options{Dirs: w.Dirs, Launcher: cfg.Launcher, Environ: w.Options.Environ, Guard: guard, User: user}
}
