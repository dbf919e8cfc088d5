package host

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrc/agent/shellhook"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/cmd/agent/internal/project"
	"agentrc/internal/pathglob"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/permissions/trust"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
	"agentrc/tools/skills"
)

// TryPlugin loads the configuration as it would be with an installed commit that is not pinned yet.
func (h *Host) TryPlugin(ctx context.Context, pin plugin.Pin) error {
	h.Project.Trial = &pin
	defer func() { h.Project.Trial = nil }()
	cfg, err := h.load(ctx, h.launcher.Fork())
	if err != nil {
		return err
	}
	cfg.close()
	if cfg.Sandbox != nil {
		cfg.Sandbox.Close()
	}
	return nil
}

// Packages lists the plugins that are loaded.
func (c *Config) Packages() []plugin.Folder { return c.packages.Folders() }

func (h *Host) skillPlugins() (plugins []skills.Plugin) {
	for _, folder := range h.Config().Packages() {
		plugins = append(plugins, skills.Plugin{Name: folder.Name, Dir: folder.Dir, Data: folder.Data})
	}
	return plugins
}

// addPackages adds all of each plugin but its Lua, which has run, its skills and its agents.
// It returns the MCP servers.
func (l loader) addPackages() (all []mcp.Server, err error) {
	for _, folder := range l.cfg.Packages() {
		servers, err := l.addPackage(folder)
		if err == nil {
			err = l.checkServerNames(all, servers)
		}
		if err != nil {
			l.cfg.packages.Blame(folder.Name)
			return nil, fmt.Errorf("plugin %s: %w", folder.Name, err)
		}
		all = append(all, servers...)
	}
	return all, nil
}

// checkServerNames refuses a server that an earlier plugin, or the Lua of any, has declared too.
func (l loader) checkServerNames(earlier, servers []mcp.Server) error {
	for _, server := range l.cfg.Servers {
		inPlugin := func(folder plugin.Folder) bool { return strings.HasPrefix(server.Source, l.Dirs.Show(folder.Dir)+"/") }
		if slices.ContainsFunc(l.cfg.Packages(), inPlugin) {
			earlier = append(slices.Clip(earlier), server)
		}
	}
	for _, server := range servers {
		if i := slices.IndexFunc(earlier, func(other mcp.Server) bool { return other.Name == server.Name }); i >= 0 {
			return fmt.Errorf("%s and %s both declare the MCP server %q", earlier[i].Source, server.Source, server.Name)
		}
	}
	return nil
}

func (l loader) addPackage(folder plugin.Folder) ([]mcp.Server, error) {
	// Its code runs outside the sandbox, so the model must not change it. A skill's scripts run inside, and must be seen.
	rules, source := &l.cfg.Rules, "plugin "+folder.Name
	rules.Protect = append(rules.Protect, permissions.Rule{Pattern: pathglob.Quote(folder.Dir), Source: source})
	rules.SandboxRead = append(rules.SandboxRead, permissions.Rule{Pattern: folder.Dir, Source: source})

	manifest, err := folder.Manifest()
	if err != nil {
		return nil, err
	}
	if unread := manifest.Unread(); len(unread) > 0 {
		l.User.Notifyf("%s: these keys of its plugin.json have no effect here: %s", source, strings.Join(unread, ", "))
	}
	if err := l.addPackageHooks(folder, manifest); err != nil {
		return nil, err
	}
	files, err := folder.Files(manifest, "mcpServers", ".mcp.json")
	if err != nil {
		return nil, err
	}
	var servers []mcp.Server
	for _, file := range files {
		declared, err := l.packageServers(folder, file)
		if err != nil {
			return nil, err
		}
		servers = mcp.Merge(servers, declared...)
	}
	return servers, nil
}

func (l loader) addPackageHooks(folder plugin.Folder, manifest plugin.Manifest) error {
	files, err := folder.Files(manifest, "hooks", "hooks.json", "hooks/hooks.json")
	if err != nil {
		return err
	}
	for _, file := range files {
		parsed, err := shellhook.Parse(l.Dirs.Show(file.Path), file.Content)
		if err == nil {
			err = os.MkdirAll(folder.Data, 0o700)
		}
		if err != nil {
			return err
		}
		l.addShellHooks(&project.HookFile{File: parsed, Files: []trust.File{file}}, folder.Env()...)
	}
	return nil
}

// packageServers reads a plugin's servers as a project's, which may send no provider's key away.
func (l loader) packageServers(folder plugin.Folder, file trust.File) ([]mcp.Server, error) {
	if err := os.MkdirAll(folder.Data, 0o700); err != nil {
		return nil, err
	}
	inJSON := func(path string) string { return strings.TrimSuffix(string(text.JSON(path))[1:], `"`) }
	file.Content = []byte(plugin.Folder{Dir: inJSON(folder.Dir), Data: inJSON(folder.Data)}.Fill(file.Text()))
	// A plugin may list its servers with no key around them.
	if parsed, err := mcpfile.Parse(file.Path, file.Content); err == nil && parsed.Misplaced() {
		file.Content = fmt.Appendf(nil, "{\"mcpServers\": %s\n}", file.Content)
	}
	servers, err := l.Project.ServersIn(&project.ServerFile{File: file, Project: l.Dirs.Workspace})
	for _, server := range servers {
		for _, entry := range folder.Env() {
			if name, value, _ := strings.Cut(entry, "="); server.Command != "" {
				server.Env[name] = value
			}
		}
	}
	return servers, err
}

// pluginCommand finds PLUGIN:NAME by its NAME alone. It returns nil if no plugin has that.
func pluginCommand(commands []Command, name string) (*Command, error) {
	var found *Command
	for _, command := range commands {
		_, short, _ := strings.Cut(command.Name, ":")
		switch {
		case short != name || name == "" || command.Skill == nil || command.Skill.Source == "":
		case found != nil:
			return nil, frontend.Usagef("/%s may mean /%s or /%s; type one of those", name, found.Name, command.Name)
		default:
			found = &command
		}
	}
	return found, nil
}
