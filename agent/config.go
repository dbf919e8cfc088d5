package agent

import (
	"context"
	"sync"

	"agentrc/agent/config"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/inference"
	"agentrc/agent/llm/providers"
	"agentrc/agent/prompt"
	"agentrc/agent/toolset"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/permissions"
	"agentrc/tools"
)

// Loaded is what the user configured, ready for use. It is never changed: a reload makes another.
type Loaded struct {
	*config.Config
	Policy   *permissions.Policy
	Launcher *proc.Launcher
	// Sandbox is nil if none is to be used.
	Sandbox          *sandbox.Sandbox
	ProviderRegistry *providers.Registry
	// ReservedPort reports whether the agent itself is set to send to a port of the loopback.
	ReservedPort func(port uint16) bool
	// Remote waits for the tools that come from servers. While they are the same, so are the values that it returns.
	Remote func(context.Context) ([]tools.Tool, []error)
	// Plugins is called once for each agent, subagents included, before that can be used.
	Plugins func(*Agent) Plugins
	// IgnoreProject keeps the project's instructions from being read.
	IgnoreProject bool
	// Unattended says that nobody reads along, or can answer a question.
	Unattended bool
}

// Plugins is all the code that extends one agent, the user's and the built-in.
type Plugins struct {
	Hooks    []hook.Hook
	Wrappers []hook.Wrapper
	// Tools gives the tools as a model should be offered them.
	Tools func(providers.ModelRef) []tools.Tool
	// Sections add to the main agent's system prompt.
	Sections []prompt.Source
	// Compact, if set, summarises older messages, and reports whether there were any.
	Compact func(context.Context) (bool, error)
}

// parts is what an agent is made of under one configuration.
type parts struct {
	config   *Loaded
	guards   guards
	hooks    *hook.Runner
	tools    *toolset.Set
	gate     *gate.Gate
	model    *inference.Client
	sections *prompt.Sections
	compact  func(context.Context) (bool, error)
}

// guards are the rules and the sandbox for the folder in which an agent works.
type guards struct {
	rules    *permissions.Policy
	sandbox  *sandbox.Sandbox
	location gate.Location
}

func mainGuards(cfg *Loaded) guards { return guards{rules: cfg.Policy, sandbox: cfg.Sandbox} }

func (a *Agent) newWarmer() *inference.Warmer {
	return &inference.Warmer{Live: a.live, Recorder: a.recorder, Logger: a.logger}
}

// assemble wires the parts together.
func (a *Agent) assemble(cfg *Loaded, at guards) *parts {
	plugins := cfg.Plugins(a)
	p := &parts{config: cfg, guards: at, compact: plugins.Compact}
	p.hooks = &hook.Runner{Hooks: plugins.Hooks, Recorder: a.recorder, Logger: a.logger, Halt: a.halt}
	p.tools = &toolset.Set{
		Rules:    cfg.ToolRules,
		Env:      a.Env,
		Live:     a.live,
		Local:    plugins.Tools,
		Remote:   cfg.Remote,
		Fixed:    []tools.Tool{a.exitPlanTool()},
		Notifier: a.recorder.Notifier,
	}
	policy := &gate.Policy{
		Rules:    at.rules,
		Sandbox:  at.sandbox,
		Live:     a.live,
		Grants:   a.grants,
		Env:      a.Env,
		Recorder: a.recorder,
		DryRun:   a.dryRun,

		Checkpoints:  a.checkpoints,
		Location:     at.location,
		ReservedPort: cfg.ReservedPort,
	}
	if at.location != gate.InWorktree {
		policy.Keeper = a.checkpoints.Keeper()
	}
	p.gate = &gate.Gate{
		Env:         a.Env,
		Tools:       p.tools.Registry,
		Policy:      policy,
		Hooks:       p.hooks,
		Wrappers:    plugins.Wrappers,
		Recorder:    a.recorder,
		Prompter:    a.prompter,
		Checkpoints: a.checkpoints,
		Logger:      a.logger,
		Writing:     &a.writing,
		Location:    at.location,
	}
	p.model = &inference.Client{
		Providers: cfg.ProviderRegistry,
		Config:    cfg.Config,
		Live:      a.live,
		Hooks:     p.hooks,
		Recorder:  a.recorder,
		Secrets:   &cfg.Launcher.Secrets,
		Logger:    a.logger,
		Origin:    tools.FromModel,
		Windows:   &sync.Map{},
		Warmer:    a.warmer,
	}
	p.sections = &prompt.Sections{
		StatesMode:    true,
		Unattended:    cfg.Unattended,
		IgnoreProject: cfg.IgnoreProject,
		Sources:       plugins.Sections,
		Config:        cfg.Config,
		Env:           a.Env,
		Tools:         p.tools,
		Policy:        policy,
		Recorder:      a.recorder,
	}
	p.sections.Instructions, p.sections.Scope = prompt.MainInstructions(cfg.Prompts)
	return p
}
