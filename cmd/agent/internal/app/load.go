package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/goal"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/agent/verify"
	"agentrc/internal/pathglob"
	"agentrc/internal/sandbox"
	"agentrc/internal/suggest"
	"agentrc/lua"
	"agentrc/permissions"
	"agentrc/tools/mcp"
	"agentrc/tools/skills"
)

// Locate finds where the agent works, and reads no configuration. A session
// that is resumed by its id takes the agent back to its own folder.
func Locate(options Options, ui UI) (*App, error) {
	dirs, err := findPlace(options.Dir, options.Getenv)
	if err != nil {
		return nil, Usage(err)
	}
	a := &App{Dirs: dirs, options: options, ui: ui, tasksChanged: make(chan struct{}, 1)}
	a.sessions = session.Store{Dir: cmp.Or(options.SessionDir, filepath.Join(dirs.DataDir, "sessions"))}
	if err := a.followSession(); err != nil {
		return nil, Usage(err)
	}
	a.newLauncher()
	a.skills = skills.New(a.Dirs, !options.SafeMode)
	a.skills.Hidden = func(path string) bool { return a.lastPolicy.Load().Hidden(path) }
	return a, nil
}

// Load reads the configuration. It needs no key and starts no server.
func (a *App) Load(ctx context.Context) error { return Usage(a.load(ctx)) }

func (a *App) load(ctx context.Context) error {
	defer a.Doing("loading the configuration")()
	a.Config = config.New()
	if a.launcher == nil {
		a.newLauncher()
	}
	if err := a.loadSettings(); err != nil {
		return err
	}
	a.savedOptions, a.savedCustomURL = a.Config.Options, a.Config.CustomBaseURL
	if err := a.loadCode(ctx); err != nil {
		return err
	}
	for _, layer := range a.options.Layers {
		if err := a.Config.Set(layer...); err != nil {
			return err
		}
	}
	a.addFlagRules()
	if a.options.Restricted {
		a.restrict()
	}
	if a.Config.Verify != nil {
		a.Config.Hooks = append(a.Config.Hooks, verify.Hooks(*a.Config.Verify)...)
	}
	a.Config.Hooks = append(a.Config.Hooks, goal.Hooks()...)
	a.languages = a.newLanguageServers()
	a.builtin = a.builtinTools()
	if err := a.Config.CheckToolNames(a.builtin); err != nil {
		return err
	}
	a.warnOfMisshapenRules()
	var err error
	if a.policy, err = permissions.NewPolicy(a.Dirs, a.Config.Rules); err != nil {
		return err
	}
	a.lastPolicy.Store(a.policy)
	a.sandbox = sandbox.New(a.Dirs, a.policy.Bounds, a.launcher)
	a.closers = append(a.closers, a.sandbox.Close)
	a.providers, a.customURL = &providers.Registry{}, a.Config.CustomBaseURL
	if err := a.loadProviders(nil); err != nil {
		return err
	}
	// Only now is every key known that a project's file must not send away.
	a.servers = mcp.NewSet(a.Config.Servers, a.serverWorld())
	a.lastServers.Store(a.servers)
	return a.checkProviderNames()
}

func (a *App) loadCode(ctx context.Context) error {
	found, err := a.discover(!a.options.SafeMode, a.options.RCs)
	if err != nil {
		return err
	}
	if a.options.SafeMode {
		a.notice("Safe mode: the project's rc files, instructions, skills, Lua modules, hooks and MCP servers are not loaded.")
	}
	if !a.options.Trust {
		if err := a.requireTrust(ctx, found.claims()); err != nil {
			return err
		}
	}
	for _, source := range found.lua {
		if !source.Untrusted && source.Role != lua.Module {
			a.loaded = append(a.loaded, source.Path)
		}
	}
	a.printed = a.luaOutput()
	defer a.FlushOutput()
	world := lua.Options{Dirs: a.Dirs, Launcher: a.launcher, Exit: a.options.Exit, Environ: a.options.Environ, Output: a.printed}
	a.lua, err = lua.Load(ctx, found.lua, world, a.Config)
	for _, file := range found.hooks {
		if !file.untrusted {
			a.addShellHooks(file)
		}
	}
	if err != nil {
		return err
	}
	return a.declareServers(found.servers)
}

func (a *App) addFlagRules() {
	add := func(list *[]permissions.Rule, flag string, patterns ...string) {
		for _, pattern := range patterns {
			*list = append(*list, permissions.Rule{Pattern: pattern, Source: flag})
		}
	}
	rules := &a.Config.Rules
	rules.AskReadOnly = !a.Config.ReadOnlyCommands
	add(&rules.AllowDirs, "--allow-dir", a.options.AllowDirs...)
	add(&rules.DenyDirs, "--deny-dir", a.options.DenyDirs...)
	add(&a.Config.ToolRules.Deny, "--disallowed-tools", a.options.DisallowedTools...)
	// A session holds grants and schedules, and an rc named by --rc needs no trust: the model must write neither.
	if a.options.SessionDir != "" {
		add(&rules.Protect, "--session-dir", pathglob.Quote(a.options.SessionDir)+"/*/events.jsonl", pathglob.Quote(a.options.SessionDir)+"/*/output/background")
	}
	for _, path := range a.options.RCs {
		add(&rules.Protect, "--rc", pathglob.Quote(path))
	}
}

// loadProviders reads the stored credentials, at the start and after they
// change. Keys on trial take the place of stored ones.
func (a *App) loadProviders(trial map[string]string) error {
	stored, err := a.credentials().Read()
	if err != nil {
		return err
	}
	keys := map[string]string{}
	maps.Copy(keys, stored.Keys)
	maps.Copy(keys, trial)
	stored.Keys = keys
	for _, key := range keys {
		a.launcher.Withhold(key)
	}
	a.providers.Reset(providers.Sources{
		Getenv: a.options.Getenv, Configured: a.Config.Providers, DefaultModels: a.Config.DefaultModels, CustomURL: a.customURL, StoredCustomURL: a.savedCustomURL,
		Stored: stored, ChatGPT: a.chatGPT(),
	})
	return nil
}

func (a *App) checkProviderNames() error {
	var builtin []string
	for _, provider := range providers.Builtins() {
		builtin = append(builtin, provider.Name)
	}
	for _, endpoint := range a.Config.Providers {
		if endpoint.BaseURL == "" && !slices.Contains(builtin, endpoint.Name) {
			return fmt.Errorf("%s: %w (a new provider needs base_url)", endpoint.Source, suggest.Unknown("provider", endpoint.Name, builtin))
		}
	}
	if name := a.Config.Provider; name != "" {
		if err := a.providers.Check(name); err != nil {
			return fmt.Errorf("%s: %w", a.Config.Sources["provider"], err)
		}
	}
	return nil
}

// chooseModel settles the provider, by guided set-up if none is ready.
func (a *App) chooseModel(ctx context.Context) (providers.ModelRef, error) {
	ref, err := a.providers.Settle(a.Config.ModelRef(a.providers))
	if errors.Is(err, providers.ErrNoProvider) || errors.Is(err, providers.ErrNoKey) {
		title := "Welcome. No provider is set up yet; choose one"
		if ref.Provider != "" {
			title = ref.Provider + " has no key yet; choose a provider to set up"
		}
		guided, setupErr := a.guide(ctx, title)
		if !errors.Is(setupErr, event.ErrNobody) {
			ref, err = guided, setupErr
		}
	}
	if err != nil {
		return ref, err
	}
	others := slices.Clone(a.Config.Fallback)
	others = slices.DeleteFunc(append(others, a.Config.SubagentModel, a.Config.EvaluatorModel), func(name string) bool { return name == "" })
	for _, name := range append(others, a.Config.Model) {
		prefix, _, paired := strings.Cut(name, "/")
		if nearest, near := suggest.Nearest(prefix, a.providers.Names()); paired && near && a.providers.Check(prefix) != nil && ref.Provider != "openrouter" && len(prefix) <= len(nearest)+1 {
			a.warn("%q is taken for a model of %s; did you mean the provider %q?", name, ref.Provider, nearest)
		}
	}
	toPrice := []providers.ModelRef{ref}
	for _, name := range others {
		if other, err := a.providers.Settle(a.providers.Parse(name, ref.Provider)); err != nil {
			a.warn("%s cannot be used: %v", name, err)
		} else {
			toPrice = append(toPrice, other)
		}
	}
	for _, priced := range toPrice {
		if err := a.Config.CheckPrice(a.providers, priced); err != nil {
			return ref, err
		}
	}
	return ref, nil
}

func (a *App) loadOnce(ctx context.Context) error {
	if a.Config != nil {
		return nil
	}
	return a.Load(ctx)
}
