// Package config holds what the user configured.
package config

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/internal/suggest"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/lsp"
	"agentrc/tools/mcp"
)

// Config is everything that the user configured. It is built up source by
// source, and never changed once an Agent has it.
type Config struct {
	Options
	// Sources gives the file:line, variable or flag that last set each option.
	Sources map[string]string

	Providers       []llm.Endpoint
	Prompts         []SystemPrompt
	Rules           permissions.Rules
	ToolRules       ToolRules
	Tools           []tools.Tool
	Servers         []mcp.Server
	LanguageServers []lsp.Server
	Subagents       []Subagent
	Skills          []Skill
	Hooks           []hook.Hook
	Wrappers        []hook.Wrapper
	Verify          *Verify
	// HookedTools holds the globs to which hooks are limited, so that they can be checked.
	HookedTools []permissions.Rule
	// StatusLine, if set, replaces the built-in status line.
	StatusLine *StatusLine
	Terminal   Terminal
	// PassEnv names the credentials that child processes may have.
	PassEnv []permissions.Rule
	// Redact holds regular expressions for text to mask.
	Redact []permissions.Rule

	// modelPaired: the model was given together with the provider.
	// modelAlone: it was given after it, and so may name a provider itself.
	modelPaired, modelAlone bool
}

// SystemPrompt is text for the system prompt.
type SystemPrompt struct {
	Text string
	// Replace drops the built-in prompt.
	Replace bool
	Source  string
}

// Verify is the command that the model's work must pass.
type Verify struct {
	Command string
	Timeout time.Duration
	// Attempts is how often a failure goes back to the model.
	Attempts          int
	Revert, KeepTests bool
	Source            string
}

// Subagent is a kind of subagent that the model can name to the task tool.
type Subagent struct {
	Name, Description, Source string
	Model, System             string
	// Tools holds globs. If it is nil, the subagent gets the tools that read.
	Tools    []string
	MaxSteps int
	// DenyTools holds globs of the tools that it lacks even so.
	DenyTools []string
	// Mode, if set, narrows the session's.
	Mode permissions.Mode
	// ClaudeModel stands for Model in a file that was written for Claude Code.
	ClaudeModel string
}

// Skill is a slash command that the user wrote.
type Skill struct {
	Name, Description, Source string
	// Hint says what to type after the name.
	Hint string
	// Run gets the text after the skill's name.
	Run func(ctx context.Context, args string) (SkillResult, error)
}

// SkillResult is text to print or, with Prompt set, to send as the user's message.
type SkillResult struct {
	Text   string
	Prompt bool
	// Pin, if set, is the topic under which that message outlasts a compaction.
	Pin string
	// Settings, if set, hold for that message's turn.
	Settings *TurnSettings
}

// New returns the built-in defaults.
func New() *Config {
	c := &Config{Sources: map[string]string{}}
	for _, option := range OptionTable() {
		if err := option.set(&c.Options, option.Default); err != nil {
			panic(err)
		}
	}
	return c
}

// Setting is a value for one option.
type Setting struct {
	Name   string
	Value  json.RawMessage
	Source string
}

// SettingError is an unknown option, or a value that its option does not take.
type SettingError struct {
	Setting
	Err error
}

func (e *SettingError) Error() string { return e.Source + ": " + e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

// Set applies settings that were given together. Its error is a *SettingError.
func (c *Config) Set(settings ...Setting) error {
	table, before := OptionTable(), c.Provider
	names := make([]string, len(table))
	for i, option := range table {
		names[i] = option.Name
	}
	var hasProvider, hasModel bool
	for _, setting := range settings {
		i := slices.Index(names, setting.Name)
		if i < 0 {
			return &SettingError{setting, suggest.Unknown("key", setting.Name, names)}
		}
		if err := table[i].set(&c.Options, setting.Value); err != nil {
			return &SettingError{setting, err}
		}
		c.Sources[setting.Name] = setting.Source
		hasProvider, hasModel = hasProvider || setting.Name == "provider", hasModel || setting.Name == "model"
	}

	switch {
	case hasModel:
		c.modelPaired, c.modelAlone = hasProvider, !hasProvider
	case hasProvider:
		c.modelAlone = false
		// A model that was chosen for one provider means nothing to another.
		if c.modelPaired && providers.Canonical(c.Provider) != providers.Canonical(before) {
			c.Model, c.modelPaired = "", false
			delete(c.Sources, "model")
		}
	}
	return nil
}

// ModelRef returns the provider and model as configured. Either may be empty.
func (c *Config) ModelRef(registry *providers.Registry) providers.ModelRef {
	ref := providers.ModelRef{Provider: providers.Canonical(c.Provider), Model: c.Model}
	if c.modelAlone {
		return registry.Parse(c.Model, ref.Provider)
	}
	return ref
}

// StatusLine is the user's own way of drawing the status.
type StatusLine struct {
	Source string
	Run    func(context.Context, event.Status) (string, error)
}

func (s *StatusLine) String() string { return s.Source + ": status_line" }

// CheckPrice refuses a model whose cost cannot be counted while max_cost is set.
func (c *Config) CheckPrice(registry *providers.Registry, ref providers.ModelRef) error {
	if c.MaxCost == 0 || registry.Info(ref).Price != nil {
		return nil
	}
	example := fmt.Sprintf("provider %q { price = { input = ..., output = ... } }", ref.Provider)
	return fmt.Errorf("%s: max_cost cannot be kept, since the price of %s is unknown; give it as %s",
		c.Sources["max_cost"], ref, example)
}
