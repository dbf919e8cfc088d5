package host

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/llm/providers"
	"agentrc/agent/shellhook"
	"agentrc/cmd/agent/internal/imports"
	"agentrc/cmd/agent/internal/project"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/skills"
)

// invocation is a Markdown skill or command that the user has started, be it a plugin's, a project's or their own.
type invocation struct {
	*skills.Invocation
	allowed []permissions.Rule
	// hooks may be nil.
	hooks   *shellhook.File
	request *project.Request
}

// invoke gives the message for /NAME ARGS. What the file allows or runs needs trust, which a plugin has already.
func (h *Host) invoke(ctx context.Context, name, args string) (config.SkillResult, error) {
	in, err := h.readSkill(ctx, name, args)
	if err == nil {
		err = h.Project.Settle(ctx, in.request)
	}
	if err != nil {
		return config.SkillResult{}, err
	}
	settings := h.turnSettings(ctx, in)
	var outputs []string
	if in.request.Trusted {
		settings.AllowCommands = in.allowed
		h.addSkillHooks(in)
		outputs, err = h.runInline(ctx, in)
	} else {
		h.User.Warnf(`%s is not trusted, so its allowed-tools, inline commands and hooks are skipped; `+
			`"agent trust" accepts it.`, h.Dirs.Show(in.Path))
	}
	if err != nil {
		return config.SkillResult{}, err
	}
	result := config.SkillResult{Prompt: true, Pin: "skill:" + name}
	if settings.Model != "" || settings.Tools != nil || settings.AllowCommands != nil {
		result.Settings = settings
	}
	result.Text, err = in.Message(outputs)
	return result, err
}

func (h *Host) readSkill(ctx context.Context, name, args string) (in invocation, err error) {
	in.Invocation, err = h.Skills.Invoke(name, args)
	if err != nil {
		return in, err
	}
	file := imports.File{Agent: config.Claude, Path: in.Path}
	if in.Scope == skills.Project {
		file.Project = h.Dirs.Workspace
	}
	rules, err := file.TranslateAllowed(ctx, h.Config().Lua, h.Dirs, in.AllowedTools)
	if err != nil {
		return in, err
	}
	var lines []string
	var granted config.Config
	for _, rule := range rules {
		_ = rule.Apply(h.Dirs, &granted, nil) // what is not allowed asks
	}
	in.allowed = granted.Rules.AllowCommands
	for _, rule := range in.allowed {
		lines = append(lines, fmt.Sprintf("allow %q", rule.Pattern))
	}
	for _, command := range in.Commands {
		lines = append(lines, fmt.Sprintf("run %q", command.Written))
	}
	if in.Hooks != nil {
		if in.hooks, err = shellhook.ParseSettings(h.Dirs.Show(in.Path), in.Hooks); err != nil {
			return in, err
		}
	}
	in.request, err = h.Project.NewRequest(in.Path, file.Project, lines, in.hooks)
	if err == nil && in.Plugin.Name != "" {
		in.request.Trusted = true
	}
	return in, err
}

// turnSettings gives those that need no trust.
func (h *Host) turnSettings(ctx context.Context, in invocation) *config.TurnSettings {
	a := h.Agent()
	settings := &config.TurnSettings{Model: providers.ClaudeModel(a.Live().Model(), in.Model)}
	if len(in.DisallowedTools) == 0 {
		return settings
	}
	settings.Tools = []permissions.Rule{}
	removed := shellhook.ToolGlobs(in.DisallowedTools)
	for _, spec := range a.Tools(ctx).Specs() {
		if !config.Removes(removed, spec) {
			settings.Tools = append(settings.Tools, permissions.Rule{Pattern: spec.Name, Source: h.Dirs.Show(in.Path)})
		}
	}
	return settings
}

// runInline takes each command through the gate, so that deny rules, hooks and the sandbox hold for it.
func (h *Host) runInline(ctx context.Context, in invocation) (outputs []string, err error) {
	if len(in.Commands) == 0 {
		return nil, nil
	}
	a := h.Agent()
	earlier := a.Live().Turn()
	defer a.Live().SetTurn(earlier)
	for _, command := range in.Commands {
		rules := earlier
		rules.AllowCommands = slices.Concat(earlier.AllowCommands, in.allowed)
		if !command.TakesArguments && permissions.CheckCommandPattern(command.Line) == nil {
			exact := permissions.Rule{Pattern: command.Line, Source: h.Dirs.Show(in.Path)}
			rules.AllowCommands = append(rules.AllowCommands, exact)
		}
		a.Live().SetTurn(rules)
		args := text.JSON(map[string]string{"command": command.Line})
		result, err := a.Gate().Call(ctx, tools.Call{Name: tools.CommandTool, Args: string(args), Origin: tools.FromScript})
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, clipInline(result.Text))
	}
	return outputs, nil
}

// maxInline bounds the output of one inline command.
const maxInline = 64 << 10

func clipInline(output string) string {
	if len(output) <= maxInline {
		return output
	}
	return text.Clip([]byte(output), maxInline) + "\n[the rest of the output is left out]"
}

// addSkillHooks puts a skill's hooks in force until the session ends, or the configuration is reloaded.
func (h *Host) addSkillHooks(in invocation) {
	if in.hooks == nil {
		return
	}
	for _, problem := range in.hooks.Lost {
		h.User.Warnf("%v. That hook is skipped.", problem)
	}
	cfg, owner := h.Config(), h.Agent()
	options := h.shellHookOptions(cfg, &project.HookFile{Files: in.request.Files, Project: in.request.Project})
	for _, folder := range cfg.Packages() {
		if folder.Name == in.Plugin.Name {
			options.Env = folder.Env()
		}
	}
	cfg.skillHooks.Store(in.Path, skillHooks{owner, in.hooks, options})
	owner.RefreshPlugins()
}

// skillHooks are those of a skill that has been started in the session of owner.
type skillHooks struct {
	owner   *agent.Agent
	file    *shellhook.File
	options shellhook.Options
}

// Trust accepts what needs trust here, as it stands.
func (h *Host) Trust(ctx context.Context) error {
	return h.Project.Trust(ctx, h.mayImport(), func(ctx context.Context) error {
		if err := h.Load(ctx); err != nil {
			return err
		}
		found, _ := h.Skills.List() // a turn reports the problems
		for _, skill := range found {
			if in, err := h.readSkill(ctx, skill.Name, ""); err == nil {
				if err := h.Project.Settle(ctx, in.request); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// mayImport reports whether there are files whose need of trust only a loading of the configuration shows.
func (h *Host) mayImport() bool {
	found := len(imports.Find(h.Dirs, true)) > 0
	for _, dir := range append(h.Dirs.Folders(), h.Dirs.Home) {
		_, err := os.Lstat(filepath.Join(dir, ".claude"))
		skills, _ := filepath.Glob(filepath.Join(dir, ".agents", "skills", "*", "*"))
		found = found || err == nil || len(skills) > 0
	}
	return found
}
