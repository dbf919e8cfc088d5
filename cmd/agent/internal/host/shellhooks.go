package host

import (
	"context"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/agent/shellhook"
	"agentrc/cmd/agent/internal/project"
	"agentrc/internal/pathglob"
	"agentrc/lua/vm"
	"agentrc/permissions"
)

// addShellHooks adds a hooks.json.
func (l loader) addShellHooks(file *project.HookFile, env ...string) {
	for _, note := range file.Notes() {
		l.User.Notifyf("%s", note)
	}
	l.cfg.Files = append(l.cfg.Files, file.Files[0].Path)
	l.bindShellHooks(file, func(*agent.Agent) bool { return true }, env...)
}

// bindShellHooks gives a file's hooks to the agents that it is for.
func (l loader) bindShellHooks(file *project.HookFile, isFor func(*agent.Agent) bool, env ...string) {
	for _, script := range file.Files[1:] {
		// It runs outside the sandbox, so the model must not swap it between the check and the run.
		rule := permissions.Rule{Pattern: pathglob.Quote(script.Path), Source: l.Dirs.Show(file.Files[0].Path)}
		l.cfg.Rules.Protect = append(l.cfg.Rules.Protect, rule)
		l.cfg.HookScripts = append(l.cfg.HookScripts, script.Path)
	}
	options := l.shellHookOptions(l.cfg, file)
	options.Env = env
	l.cfg.shellHooks = append(l.cfg.shellHooks, func(a *agent.Agent) []hook.Hook {
		if !isFor(a) {
			return nil
		}
		return file.Hooks(a, options)
	})
}

func (h *Host) shellHookOptions(cfg *Config, file *project.HookFile) shellhook.Options {
	options := shellhook.Options{Dirs: h.Dirs, ProjectDir: h.Dirs.Workspace, Launcher: cfg.Launcher}
	if !h.Options.RunHooks {
		options.Pretend = pretend
	}
	if file.Project != "" {
		options.ProjectDir, options.Pinned = file.Project, map[string][]byte{}
		for _, script := range file.Files[1:] {
			options.Pinned[script.Path] = script.Content
		}
	}
	return options
}

// pretend holds a shell hook back in a dry run, as the commands of Lua hooks are.
func pretend(ctx context.Context, command string) bool {
	report := vm.ScopeOf(ctx).Change
	if report != nil {
		report("run " + command)
	}
	return report != nil
}
