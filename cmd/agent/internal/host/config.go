package host

import (
	"slices"
	"sync"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/agent/verify"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/imports"
	"agentrc/cmd/agent/internal/project"
	"agentrc/cmd/agent/internal/settings"
	"agentrc/cmd/agent/internal/setup"
	"agentrc/internal/paths"
	"agentrc/lua"
	"agentrc/lua/caller"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/lsp"
	"agentrc/tools/mcp"
)

// Config is what one loading of the configuration gives. A reload makes another, and swaps it in.
type Config struct {
	agent.Loaded
	Lua      *lua.Runtime
	Models   *setup.Models
	Settings *settings.File
	MCP      *mcp.Set
	// Declared lists the MCP servers, with those that are turned off.
	Declared []mcp.Server
	// Files lists the configuration files that were read.
	Files []string
	// Imported lists other agents' files of rules, hooks and subagents, and Guard has the rules that Policy cannot hold.
	Imported []*Imported
	Guard    imports.Guard
	// HookScripts lists the project's scripts that shell hooks run.
	HookScripts []string

	packages  *project.Plugins
	printed   *frontend.LineWriter
	languages *lsp.Set
	// shellHooks gives an agent the hooks of each hooks.json.
	shellHooks []func(*agent.Agent) []hook.Hook
	// hookFiles are the files of hooks for all agents, with the hooks.json files that are not trusted.
	hookFiles []*project.HookFile
	// skillHooks holds skillHooks by the skill's path. It alone grows after the loading.
	skillHooks      sync.Map
	hasClaudePlugin bool
	// builtin is for looking at, since its tools act for no agent.
	builtin []tools.Tool
}

func (c *Config) close() {
	if c.MCP != nil {
		c.MCP.Close()
	}
	if c.languages != nil {
		c.languages.Close()
	}
	if c.Lua != nil {
		c.Lua.Close()
	}
}

// FlushOutput shows a line that Lua has printed and not ended.
func (c *Config) FlushOutput() { c.printed.Flush() }

// CheckMode refuses auto where commands would run with no sandbox, unless that was asked for.
func (c *Config) CheckMode(mode permissions.Mode) error {
	if mode != permissions.ModeAuto || c.Sandbox == nil {
		return nil
	}
	if err := c.Sandbox.Check(); err != nil {
		return frontend.Usagef("auto mode needs the sandbox: %w", err)
	}
	return nil
}

// ToolState says whether a built-in or configured tool exists.
type ToolState struct {
	tools.Spec
	Off bool
	// OffBy is the place of the rule that removes it, if a rule does.
	OffBy string
}

// ToolStates lists the built-in and the configured tools.
func (c *Config) ToolStates() []ToolState {
	var states []ToolState
	for _, spec := range tools.NewRegistry(slices.Concat(c.builtin, c.Tools)...).Specs() {
		removal, removed := c.ToolRules.Removal(spec)
		states = append(states, ToolState{Spec: spec, Off: removed, OffBy: removal.Source})
	}
	return states
}

// KindOf returns the kind of work that a call does, by the name under which the log has it.
func (c *Config) KindOf(name string) tools.Kind {
	switch name {
	case verify.CallName:
		return tools.KindExecute
	case tools.ExitPlanTool:
		return tools.KindMode
	case tools.SearchTool:
		return tools.KindSearch
	}
	if i := slices.Index(tools.Names(c.builtin), name); i >= 0 {
		return c.builtin[i].Spec().Kind
	}
	return ""
}

// ImportOf finds what became of a file, under any of its names. It is nil if that was not imported.
func (c *Config) ImportOf(path string) *Imported {
	for _, file := range c.Imported {
		if paths.Resolve(file.Path) == paths.Resolve(path) {
			return file
		}
	}
	return nil
}

// UserHooks lists the hooks that the user configured, for looking at.
func (c *Config) UserHooks() []hook.Hook { return c.userHooks(nil) }

func (c *Config) userHooks(a *agent.Agent) []hook.Hook {
	hooks := caller.BindHooks(a, c.Hooks)
	for _, bind := range c.shellHooks {
		hooks = append(hooks, bind(a)...)
	}
	for _, value := range c.skillHooks.Range {
		if skill := value.(skillHooks); a != nil && skill.owner == a.Main() {
			hooks = append(hooks, skill.file.Hooks(a, skill.options)...)
		}
	}
	return hooks
}
