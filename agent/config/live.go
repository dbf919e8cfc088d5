package config

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"agentrc/agent/llm/providers"
	"agentrc/permissions"
)

// Live holds what can be changed while the program runs: the mode, the model and the
// options. It outlasts a reload and a change of session. It is safe for concurrent use.
type Live struct {
	// parent is set for a subagent, which has only a mode, a model and an effort of its own.
	parent *Live

	mu                   sync.Mutex
	mode, modeBeforePlan permissions.Mode
	stepping             modeStepping
	model                providers.ModelRef
	options              Options
	changes              []Setting
	// effort, if set, is a subagent's own reasoning_effort.
	effort string
	turn   TurnRules
}

// NewLive starts from a configuration.
func NewLive(cfg *Config, model providers.ModelRef) *Live {
	live := &Live{mode: permissions.ModeAsk, model: model, options: cfg.Options}
	live.SetMode(cfg.Mode)
	if cfg.PlanMode {
		live.SetMode(permissions.ModePlan)
	}
	return live
}

// Child makes a subagent's. An empty mode follows the parent's, and no mode gives more than that does.
func (l *Live) Child(mode permissions.Mode, model providers.ModelRef, effort string) *Live {
	return &Live{parent: l, mode: mode, model: model, effort: cmp.Or(effort, l.effort)}
}

// Main returns the main agent's.
func (l *Live) Main() *Live {
	if l.parent == nil {
		return l
	}
	return l.parent.Main()
}

// Mode returns the permission mode.
func (l *Live) Mode() permissions.Mode {
	l.mu.Lock()
	own := l.mode
	l.mu.Unlock()
	if l.parent == nil {
		return own
	}
	inherited := l.parent.Mode()
	switch {
	case own.ReadOnly() || inherited.ReadOnly():
		return permissions.ModeRead // a subagent has no plan to present
	case own == "" || inherited.Rank() < own.Rank():
		return inherited
	default:
		return own
	}
}

// SetMode changes the permission mode, from the next call on.
func (l *Live) SetMode(mode permissions.Mode) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.mode != permissions.ModePlan {
		l.modeBeforePlan = l.mode
	}
	l.mode = mode
	l.endStepping()
}

// ModeAfterPlan is the mode that was on before plan mode, or ask if that could not carry a plan out.
func (l *Live) ModeAfterPlan() permissions.Mode {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.modeBeforePlan.ReadOnly() {
		return permissions.ModeAsk
	}
	return l.modeBeforePlan
}

// LeavePlan returns to the mode that was on before plan mode.
func (l *Live) LeavePlan() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.mode == permissions.ModePlan {
		l.mode = l.modeBeforePlan
		l.endStepping()
	}
}

// Model returns the provider and model in use. The model is empty until the provider has been asked for its default.
func (l *Live) Model() providers.ModelRef {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.model
}

// SetModel switches provider and model, from the next request on.
func (l *Live) SetModel(model providers.ModelRef) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.model = model
}

// ResolveModel replaces asked by its full name, unless the user has switched meanwhile.
func (l *Live) ResolveModel(asked, resolved providers.ModelRef) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.model == asked {
		l.model = resolved
	}
}

// Options returns the configured options, with what the user has changed since.
func (l *Live) Options() Options {
	main := l.Main()
	main.mu.Lock()
	defer main.mu.Unlock()
	options := main.options
	options.ReasoningEffort = cmp.Or(l.effort, options.ReasoningEffort)
	return options
}

// Change sets an option for the rest of this run. The mode and the model have setters of their own.
func (l *Live) Change(setting Setting) error {
	main := l.Main()
	main.mu.Lock()
	defer main.mu.Unlock()
	return main.change(setting)
}

func (l *Live) change(setting Setting) error {
	options, err := l.options.With(setting)
	if err != nil {
		return err
	}
	l.options = options
	l.changes = append(l.changes, setting)
	return nil
}

// Reload moves from one configuration to the next. What the user has changed stays,
// unless the configuration has come to say something else about it.
func (l *Live) Reload(previous, next *Config) {
	if next.Mode != previous.Mode {
		l.SetMode(next.Mode)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.changes
	l.options, l.changes = next.Options, nil
	for _, setting := range changes {
		option, _ := FindOption(setting.Name)
		if bytes.Equal(option.Value(&previous.Options), option.Value(&next.Options)) {
			_ = l.change(setting) // it was accepted before
		}
	}
}

// With returns the options with one setting applied.
func (o Options) With(setting Setting) (Options, error) {
	changed := Config{Options: o, Sources: map[string]string{}}
	err := changed.Set(setting)
	return changed.Options, err
}

// FindOption looks a name up in OptionTable.
func FindOption(name string) (Option, bool) {
	table := OptionTable()
	i := slices.IndexFunc(table, func(option Option) bool { return option.Name == name })
	if i < 0 {
		return Option{}, false
	}
	return table[i], true
}
