package imports

import (
	"errors"
	"fmt"
	"path/filepath"

	"agentrc/agent/config"
	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
)

// errNoVerb is for a target that none of the lists of rules can hold.
var errNoVerb = errors.New("no rule here allows just that")

// Apply adds a rule to the configuration. What forbids or asks, and fits none of its lists, goes to the guard.
func (r Rule) Apply(dirs paths.Dirs, cfg *config.Config, guard *Guard) error {
	if r.Problem != "" {
		return errors.New(r.Problem)
	}
	if r.Verdict != "deny" && r.Verdict != "ask" && !r.Allows() {
		return fmt.Errorf("its importer gave the verdict %q", r.Verdict)
	}
	var failures []error
	for _, target := range r.Targets {
		err := r.addToList(dirs, cfg, target)
		if !r.Allows() && (err != nil || target.Loose) {
			err = guard.add(r, target)
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	// A rule that allows much may do so in part.
	if len(failures) == 0 || r.Allows() && len(failures) < len(r.Targets) {
		return nil
	}
	return failures[0]
}

func (r Rule) addToList(dirs paths.Dirs, cfg *config.Config, target Target) error {
	list, prepare := r.listFor(dirs, cfg, target)
	if list == nil || len(target.Patterns) == 0 {
		return errNoVerb
	}
	for _, written := range target.Patterns {
		pattern, err := prepare(written)
		if err != nil {
			return err
		}
		// The others judge each command of a chain by itself.
		chains := r.Allows() && target.On == "command"
		*list = append(*list, permissions.Rule{Pattern: pattern, Source: r.Source, Reason: r.Reason, Chains: chains})
	}
	return nil
}

// listFor returns the list that takes such a target, if one does, and what makes a pattern ready for it.
func (r Rule) listFor(
	dirs paths.Dirs, cfg *config.Config, target Target,
) (*[]permissions.Rule, func(string) (string, error)) {
	command := func(pattern string) (string, error) { return pattern, permissions.CheckCommandPattern(pattern) }
	protected := func(glob string) (string, error) {
		pattern := filepath.Join(pathglob.Quote(target.Base), glob)
		_, err := pathglob.Compile(pattern)
		return pattern, err
	}
	switch r.Verdict + " " + target.On {
	case "deny command":
		return &cfg.Rules.DenyCommands, command
	case "ask command":
		return &cfg.Rules.AskCommands, command
	case "allow command":
		return &cfg.Rules.AllowCommands, command
	case "deny write":
		return &cfg.Rules.Protect, protected
	case "deny read":
		return &cfg.Rules.DenyDirs, func(glob string) (string, error) {
			_, err := protected(glob)
			rule := permissions.Rule{Pattern: filepath.Join(target.Base, glob)}
			return rule.Pattern, errors.Join(err, permissions.CheckDenyDirs(dirs.Workspace, []permissions.Rule{rule}))
		}
	case "deny tool":
		return &cfg.ToolRules.Deny, toolGlob
	case "allow tool":
		return &cfg.Rules.ApproveTools, toolGlob
	case "allow host":
		return &cfg.Rules.AllowHosts, func(host string) (string, error) { return host, permissions.CheckHostPattern(host) }
	}
	return nil, nil
}

func toolGlob(name string) (string, error) {
	if name == tools.ExitPlanTool { // no rule removes it
		return "", errNoVerb
	}
	_, err := pathglob.CompileText(name)
	return name, err
}
