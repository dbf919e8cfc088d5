package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools/web"
)

// Options are the settings that have one value each. OptionTable describes them.
type Options struct {
	Provider, Model  string
	DefaultModels    []string
	CustomBaseURL    string
	ReasoningEffort  string
	SubagentModel    string
	Fallback         []string
	SearchWith       []string
	Mode             permissions.Mode
	PlanMode         bool
	ReadOnlyCommands bool
	Approval         string
	MaxSteps         int
	MaxCost          float64
	Retries          int
	StallTimeout     float64
	AutoClear        bool
	AutoCompact      bool
	KeepCacheWarm    bool
	EvaluatorModel   string
	GoalTurns        int
	Attribution      bool
	ProactiveWake    bool
	KeepSessions     int
	MemoryTitles     int
	RecallLimit      int
	MemorySoftCap    int
	Send             string
	Bell             bool
	Import           []string
}

// The agents whose files can be imported.
const (
	Claude   = "claude"
	Codex    = "codex"
	Opencode = "opencode"
	Cursor   = "cursor"
	Copilot  = "copilot"
)

func importable() []string { return []string{Claude, Codex, Opencode, Cursor, Copilot} }

// Imports reports whether another agent's files are read.
func (o *Options) Imports(agent string) bool { return slices.Contains(o.Import, agent) }

// SendDoubleEnter is the value of Options.Send with which an empty line sends.
const SendDoubleEnter = "double_enter"

// DefaultEffort chooses no reasoning effort, so that each API uses its usual one.
const DefaultEffort = "default"

// Efforts lists the values of reasoning_effort.
func Efforts() []string { return append([]string{DefaultEffort}, llm.Efforts()...) }

// Option describes one setting, for every place that reads, writes or documents it.
type Option struct {
	Name string
	// Type says in words what a value must be.
	Type        string
	Description string
	// Kind is that of the value in Go, and Choices, if set, lists the only values that it may have.
	Kind    reflect.Kind
	Choices []string
	// Default is in JSON, as all values are on their way in and out.
	Default json.RawMessage

	set func(*Options, json.RawMessage) error
	get func(*Options) json.RawMessage
}

// OptionTable lists every option.
func OptionTable() []Option {
	return []Option{
		option("provider", anyString(), "", func(o *Options) *string { return &o.Provider },
			"The provider. Empty picks the first that has credentials."),
		option("model", anyString(), "", func(o *Options) *string { return &o.Model },
			"The model, or `PROVIDER/MODEL`. Empty picks the provider's default."),
		option("default_models", pairs(), []string{}, func(o *Options) *[]string { return &o.DefaultModels },
			"Each `PROVIDER/MODEL` replaces that provider's default model. `/setup` keeps your picks here."),
		option("custom_base_url", anyString(), "", func(o *Options) *string { return &o.CustomBaseURL },
			"The address of the `custom` provider, unless `CUSTOM_BASE_URL` is set."),
		option("reasoning_effort", oneOf(Efforts()...), DefaultEffort, func(o *Options) *string { return &o.ReasoningEffort },
			"How hard the model reasons."),
		option("subagent_model", anyString(), "", func(o *Options) *string { return &o.SubagentModel },
			"The model for `task`. Empty uses the main one."),
		option("fallback", kind[[]string]{name: "a list of strings"}, []string{},
			func(o *Options) *[]string { return &o.Fallback },
			"Models to try in turn when a request has failed for good."),
		option("search_with", someOf(web.ServiceNames()...), []string{}, func(o *Options) *[]string { return &o.SearchWith },
			"The services that `web_search` tries in turn. Empty tries all that are set up."),
		option("mode", oneOf(permissions.Modes()...), permissions.ModeAsk,
			func(o *Options) *permissions.Mode { return &o.Mode },
			"What runs without a prompt."),
		option("plan_mode", flag(), false, func(o *Options) *bool { return &o.PlanMode },
			"Start in plan mode, and go on in `mode` once a plan is approved."),
		option("read_only_commands", flag(), true, func(o *Options) *bool { return &o.ReadOnlyCommands },
			"Run well-known read-only commands unasked, in a sandbox with no writes."),
		option("approval", oneOf("protective", "normal", "off"), "normal", func(o *Options) *string { return &o.Approval },
			"When the model should ask in chat first: before any change, before a destructive or outward-facing one, or never."),
		option("max_steps", atLeast(1, "a whole number"), 250, func(o *Options) *int { return &o.MaxSteps },
			"The most requests in one turn."),
		option("max_cost", atLeast(0.0, "a number"), 0, func(o *Options) *float64 { return &o.MaxCost },
			"Stop once this run has spent so many dollars, subagents included. 0 is no limit."),
		option("retries", atLeast(0, "a whole number"), 5, func(o *Options) *int { return &o.Retries },
			"How often a request is tried again after a passing fault."),
		option("stall_timeout", atLeast(0.0, "a number"), 0, func(o *Options) *float64 { return &o.StallTimeout },
			"Seconds of silence after which a reply counts as stalled. 0 suits the provider."),
		option("auto_clear", flag(), true, func(o *Options) *bool { return &o.AutoClear },
			"Replace old calls and results by a list of them, whenever that is expected to save money."),
		option("auto_compact", flag(), true, func(o *Options) *bool { return &o.AutoCompact },
			"Summarise older messages when the context window is nearly full."),
		option("keep_cache_warm", flag(), true, func(o *Options) *bool { return &o.KeepCacheWarm },
			"Refresh the provider's cache for up to 15 idle minutes, while that is expected to save money."),
		option("evaluator_model", anyString(), "", func(o *Options) *string { return &o.EvaluatorModel },
			"The model that judges a `/goal`. Empty uses the main one."),
		option("goal_turns", atLeast(1, "a whole number"), 20, func(o *Options) *int { return &o.GoalTurns },
			"The most turns for a `/goal`."),
		option("attribution", flag(), true, func(o *Options) *bool { return &o.Attribution },
			"Tell the model to mark its commits and pull requests."),
		option("proactive_wake", flag(), true, func(o *Options) *bool { return &o.ProactiveWake },
			"Start a turn when a background task ends while the agent is idle."),
		option("keep_sessions", atLeast(0, "a whole number"), 0, func(o *Options) *int { return &o.KeepSessions },
			"Delete all but so many of a workspace's last sessions. 0 keeps them all."),
		option("memory_titles", atLeast(0, "a whole number"), 15, func(o *Options) *int { return &o.MemoryTitles },
			"How many of the newest memories the prompt names."),
		option("recall_limit", atLeast(1, "a whole number"), 5, func(o *Options) *int { return &o.RecallLimit },
			"The most memories that one `recall` gives in full."),
		option("memory_soft_cap", atLeast(0, "a whole number"), 200, func(o *Options) *int { return &o.MemorySoftCap },
			"Past so many memories the model is told to suggest a tidy-up. None is deleted. 0 is no cap."),
		option("send", oneOf("enter", SendDoubleEnter), "enter", func(o *Options) *string { return &o.Send },
			"Whether Enter sends a message, or an empty line does."),
		option("import", someOf(importable()...), importable(), func(o *Options) *[]string { return &o.Import },
			"The other agents whose rules, hooks, instructions and commands are read."),
		option("bell", flag(), true, func(o *Options) *bool { return &o.Bell },
			"Ring the bell, and ask for a desktop notification, when a long turn ends or waits for an answer."),
	}
}

// kind is the set of values that an option of Go type T takes.
type kind[T any] struct {
	name    string
	check   func(T) error
	choices []string
}

func anyString() kind[string] { return kind[string]{name: "a string"} }

func flag() kind[bool] { return kind[bool]{name: "true or false"} }

func pairs() kind[[]string] {
	return kind[[]string]{name: "a list of strings", check: func(names []string) error {
		for _, name := range names {
			if provider, model, _ := strings.Cut(name, "/"); provider == "" || model == "" {
				return fmt.Errorf("takes PROVIDER/MODEL, not %q", name)
			}
		}
		return nil
	}}
}

func atLeast[T int | float64](least T, name string) kind[T] {
	name = fmt.Sprintf("%s, %v or more", name, least)
	return kind[T]{name: name, check: func(value T) error {
		if value < least {
			return fmt.Errorf("must be %s, not %v", name, value)
		}
		return nil
	}}
}

func oneOf[T ~string](values ...T) kind[T] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	name := `one of "` + strings.Join(names, `", "`) + `"`
	return kind[T]{name: name, choices: names, check: func(value T) error {
		if !slices.Contains(values, value) {
			return fmt.Errorf("has an %w", suggest.Unknown("value", string(value), names))
		}
		return nil
	}}
}

func someOf(names ...string) kind[[]string] {
	one := oneOf(names...)
	return kind[[]string]{name: "a list of strings", check: func(values []string) (err error) {
		for _, value := range values {
			err = errors.Join(err, one.check(value))
		}
		return err
	}}
}

func option[T any](name string, kind kind[T], initial T, field func(*Options) *T, description string) Option {
	return Option{
		Name: name, Type: kind.name, Description: description, Default: text.JSON(initial),
		Kind: reflect.TypeFor[T]().Kind(), Choices: kind.choices,
		get: func(options *Options) json.RawMessage { return text.JSON(*field(options)) },
		set: func(options *Options, raw json.RawMessage) error {
			var value T
			if string(raw) == "null" || json.Unmarshal(raw, &value) != nil {
				return fmt.Errorf("%s must be %s, not %s", name, kind.name, raw)
			}
			if kind.check != nil {
				if err := kind.check(value); err != nil {
					return fmt.Errorf("%s %w", name, err)
				}
			}
			*field(options) = value
			return nil
		},
	}
}

// Value returns the option's value in options.
func (o Option) Value(options *Options) json.RawMessage { return o.get(options) }
