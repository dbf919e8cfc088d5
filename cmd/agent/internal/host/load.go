package host

import (
	"context"
	"fmt"
	"slices"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/settings"
	"agentrc/cmd/agent/internal/setup"
	"agentrc/internal/pathglob"
	"agentrc/internal/proc"
	"agentrc/lua"
	"agentrc/permissions"
	"agentrc/tools/mcp"
)

// Load reads the configuration, unless that has been done. It needs no key and starts no server.
func (h *Host) Load(ctx context.Context) error {
	if h.Config() != nil {
		return nil
	}
	cfg, err := h.load(ctx, h.launcher)
	if err != nil {
		return frontend.Usage(err)
	}
	h.useSandbox(cfg.Sandbox)
	h.config.Store(cfg)
	return nil
}

// loader builds a Config, which nothing else sees until it is whole.
type loader struct {
	*Host
	cfg *Config
	// broken names the plugins that safe mode goes on without.
	broken []string
}

func (h *Host) load(ctx context.Context, launcher *proc.Launcher, broken ...string) (*Config, error) {
	defer h.User.Progress("loading the configuration")()
	cfg := &Config{Loaded: agent.Loaded{
		Config:        config.New(),
		Launcher:      launcher,
		IgnoreProject: h.Options.SafeMode,
		Unattended:    h.Options.Unattended,
		ReservedPort:  h.reservesPort,
	}}
	l := loader{h, cfg, broken}
	err := l.readSources(ctx)
	if err == nil {
		err = l.build(ctx)
	}
	if err == nil {
		return cfg, nil
	}
	cfg.close()
	if cfg.packages == nil || cfg.packages.Broken == "" || h.Project.Trial != nil {
		return nil, err
	}
	name := cfg.packages.Broken
	if !h.Options.SafeMode || slices.Contains(broken, name) || ctx.Err() != nil {
		return nil, fmt.Errorf("%w\n--safe-mode starts without the plugin %s", err, name)
	}
	h.User.Warnf("Skipped the plugin %s: %v", name, err)
	return h.load(ctx, launcher, append(broken, name)...)
}

// readSources applies, weakest first, settings.json, the code, the environment and the flags.
func (l loader) readSources(ctx context.Context) error {
	saved, err := settings.Load(l.Dirs, l.User, l.cfg.Config)
	if err != nil {
		return err
	}
	l.cfg.Settings = saved
	if saved.Exists {
		l.cfg.Files = append(l.cfg.Files, saved.Path)
	}
	if err := l.runCode(ctx); err != nil {
		return err
	}
	for _, layer := range l.Options.Layers {
		if err := l.cfg.Set(layer...); err != nil {
			return err
		}
	}
	l.addFlagRules()
	if l.Options.Restricted {
		l.restrict()
	}
	return nil
}

// build makes all that follows from what was read.
func (l loader) build(ctx context.Context) (err error) {
	cfg := l.cfg
	l.addPlugins()
	for _, warning := range cfg.RemoveNamesakes(cfg.builtin) {
		l.User.Warnf("%s", warning)
	}
	if err := cfg.CheckToolNames(cfg.builtin); err != nil {
		return err
	}
	if err := permissions.CheckDenyDirs(l.Dirs.Workspace, cfg.Rules.DenyDirs); err != nil {
		return err
	}
	l.warnOfMisshapenRules()
	// These come after the checks, since they may well name tools and folders that only another agent has.
	l.addPackageAgents()
	if err := l.addImports(ctx); err != nil {
		return err
	}
	cfg.Rules.Environ = cfg.Launcher.Environ()
	cfg.Policy, err = permissions.NewPolicy(l.Dirs, cfg.Rules)
	if err != nil {
		return err
	}
	account := l.Account()
	account.Launcher = cfg.Launcher
	options := setup.Options{
		Unattended: l.Options.Unattended,
		ReadOnly:   l.Options.NoSession || l.Options.SessionDir != "",
	}
	cfg.Models, err = setup.Load(account, cfg.Config, cfg.Settings, options)
	if err != nil {
		return err
	}
	cfg.ProviderRegistry = cfg.Models.Registry
	// Only now is every key known that a project's file must not send away.
	cfg.MCP = mcp.NewSet(cfg.Servers, l.ServerOptions(cfg))
	cfg.Remote = cfg.MCP.Tools
	// And only now every secret that must be kept from the sandbox.
	if !l.Options.NoSandbox {
		cfg.Sandbox = l.sandboxFor(cfg.Policy, cfg.Launcher)
	}
	return nil
}

func (l loader) runCode(ctx context.Context) error {
	found, err := l.Project.Load(ctx, l.Options.RCs)
	if err != nil {
		return err
	}
	cfg := l.cfg
	cfg.packages, err = l.Project.Plugins(ctx, found.Pins, l.broken)
	if err != nil {
		return err
	}
	for _, file := range found.Pins {
		if len(file.Pins) > 0 && !file.Untrusted {
			cfg.Files = append(cfg.Files, file.Path)
		}
	}
	for _, source := range found.Lua {
		if !source.Untrusted && source.Role != lua.Module {
			cfg.Files = append(cfg.Files, source.Path)
		}
	}
	cfg.printed = l.User.LuaOutput()
	defer cfg.printed.Flush()
	options := lua.Options{
		Dirs: l.Dirs, Launcher: cfg.Launcher, Exit: l.Options.Exit, Environ: l.Options.Environ, Output: cfg.printed,
		Version: l.Options.Version, Command: l.commandForScript, Prompt: l.User.Prompt(),
	}
	options.Plugins = cfg.packages
	cfg.Lua, err = lua.Load(ctx, found.Lua, options, cfg.Config)
	if err != nil {
		return err
	}
	cfg.hookFiles = found.Hooks
	for _, file := range found.Hooks {
		if !file.Untrusted {
			l.addShellHooks(file)
		}
	}
	servers, err := l.addPackages()
	if err != nil {
		return err
	}
	return l.declareServers(servers, found.Servers)
}

func (l loader) addFlagRules() {
	add := func(list *[]permissions.Rule, flag string, patterns ...string) {
		for _, pattern := range patterns {
			*list = append(*list, permissions.Rule{Pattern: pattern, Source: flag})
		}
	}
	rules := &l.cfg.Rules
	rules.AskReadOnly = !l.cfg.ReadOnlyCommands
	add(&rules.AllowDirs, "--allow-dir", l.Options.AllowDirs...)
	add(&rules.DenyDirs, "--deny-dir", l.Options.DenyDirs...)
	add(&l.cfg.ToolRules.Deny, "--disallowed-tools", l.Options.DisallowedTools...)
	// A session holds grants and schedules, and an rc named by --rc needs no trust: the model must write neither.
	if l.Options.SessionDir != "" {
		dir := pathglob.Quote(l.Options.SessionDir)
		add(&rules.Protect, "--session-dir", dir+"/*/events.jsonl", dir+"/*/output/background")
	}
	for _, path := range l.Options.RCs {
		add(&rules.Protect, "--rc", pathglob.Quote(path))
	}
}

// warnOfMisshapenRules speaks up unasked, since such a rule is meant for a server that is here, and guards nothing.
func (l loader) warnOfMisshapenRules() {
	cfg := l.cfg
	for _, rule := range slices.Concat(cfg.ToolRules.Deny, cfg.Rules.ApproveTools, cfg.HookedTools, cfg.WrappedTools()) {
		if why, misshapen := config.IdleRule(l.cfg.Declared, rule.Pattern); misshapen {
			l.User.Warnf("%s: %q %s.", rule.Source, rule.Pattern, why)
		}
	}
}
