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

func (l loader) addShellHooks(file *project.HookFile, env ...string) {
	options := shellhook.Options{Dirs: l.Dirs, ProjectDir: l.Dirs.Workspace, Launcher: l.cfg.Launcher, Env: env}
	if !l.Options.RunHooks {
		options.Pretend = pretend
	}
	if file.Project != "" {
		options.ProjectDir, options.Pinned = file.Project, map[string][]byte{}
		for _, script := range file.Files[1:] {
			options.Pinned[script.Path] = script.Content
			// It runs outside the sandbox, so the model must not swap it between the check and the run.
			rule := permissions.Rule{Pattern: pathglob.Quote(script.Path), Source: l.Dirs.Show(file.Files[0].Path)}
			l.cfg.Rules.Protect = append(l.cfg.Rules.Protect, rule)
		}
	}
	for _, note := range file.Notes() {
		l.User.Notifyf("%s", note)
	}
	l.cfg.Files = append(l.cfg.Files, file.Files[0].Path)
	l.cfg.shellHooks = append(l.cfg.shellHooks, func(a *agent.Agent) []hook.Hook { return file.Hooks(a, options) })
}

// pretend holds a shell hook back in a dry run, as the commands of Lua hooks are.
func pretend(ctx context.Context, command string) bool {
	report := vm.ScopeOf(ctx).Change
	if report != nil {
		report("run " + command)
	}
	return report != nil
}
