package agent

import (
	"bytes"
	"slices"

	"agentrc/agent/config"
)

// Options returns the options in force: the configured ones, with what the user has changed since.
func (a *Agent) Options() config.Options {
	a.root.mu.Lock()
	defer a.root.mu.Unlock()
	return a.root.options
}

// Change sets an option for the rest of this run. The mode and the model have setters of their own.
func (a *Agent) Change(setting config.Setting) error {
	root := a.root
	root.mu.Lock()
	defer root.mu.Unlock()
	changed := config.Config{Options: root.options, Sources: map[string]string{}}
	if err := changed.Set(setting); err != nil {
		return err
	}
	root.options, root.changes = changed.Options, append(root.changes, setting)
	return nil
}

// inheritChanges repeats what was changed under previous, unless the
// configuration has since come to say something else.
func (a *Agent) inheritChanges(previous *Agent) {
	previous.mu.Lock()
	changes := previous.changes
	previous.mu.Unlock()
	table := config.OptionTable()
	for _, setting := range changes {
		option := table[slices.IndexFunc(table, func(option config.Option) bool { return option.Name == setting.Name })]
		if bytes.Equal(option.Value(&a.cfg.Options), option.Value(&previous.cfg.Options)) {
			_ = a.Change(setting) // it was accepted before
		}
	}
}
