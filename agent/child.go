package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/internal/sandbox"
	"agentrc/permissions"
	"agentrc/tools"
)

// maxDepth ends a tool that starts a subagent that calls that tool.
const maxDepth = 4

// ChildSetup describes a subagent.
type ChildSetup struct {
	// ID tells its events from those of other agents in the log.
	ID           string
	Instructions string
	// Bare leaves the facts about the workspace out of its system prompt.
	Bare bool
	// Model and Mode, if set, replace the parent's. The mode never gives more than the parent's does.
	Model    string
	Mode     permissions.Mode
	MaxSteps int
	// Keep picks the parent's tools that it gets. With none, it gets no tools.
	Keep func(tools.Spec) bool
	// Place, if set, is where it works. Copy says that this is a disposable
	// copy of the parent's workspace, in which the same rules hold.
	Dirs *paths.Dirs
	Copy bool
	// Past holds its own events from an earlier run, which it goes on from.
	Past []event.Event
}

// site is what guards one workspace.
type site struct {
	policy  *permissions.Policy
	sandbox *sandbox.Sandbox
	// away: it is not the session's workspace, so checkpoints cannot watch it.
	// disposable: nothing in it needs undoing.
	away, disposable bool
}

// Child makes a subagent, which the caller closes. It has a context of its own,
// and shares the parent's gate, hooks, log and costs.
func (a *Agent) Child(setup ChildSetup) (*Agent, error) {
	if a.depth == maxDepth {
		return nil, fmt.Errorf("subagents are already nested %d deep", maxDepth)
	}
	child := &Agent{
		family: a.family, site: a.site, parent: a, depth: a.depth + 1, id: setup.ID,
		instructions: setup.Instructions, statesFacts: !setup.Bare, bare: setup.Bare, maxSteps: setup.MaxSteps,
		ref: a.choiceFor(setup.Model), mode: setup.Mode,
		findTools: func(ctx context.Context) []tools.Tool {
			if setup.Keep == nil {
				return nil
			}
			return slices.DeleteFunc(a.Tools(ctx).All(), func(tool tools.Tool) bool {
				return tool.Spec().MainOnly || !setup.Keep(tool.Spec())
			})
		},
	}
	env := *a.Env()
	env.Seen = &tools.Seen{}
	if setup.Dirs != nil {
		env.Dirs = *setup.Dirs
		if err := child.settleIn(env.Dirs, setup.Copy); err != nil {
			return nil, err
		}
	}
	child.env.Store(&env)
	for _, ev := range setup.Past {
		child.absorbOwn(ev)
	}
	return child, nil
}

// Reaches reports whether a folder, with its links resolved, lies where the user lets the session work.
func (a *Agent) Reaches(dir string) bool {
	return paths.Within(a.root.Env().Workspace, dir) || slices.ContainsFunc(a.cfg.Rules.AllowDirs, func(rule permissions.Rule) bool {
		return paths.Within(paths.Resolve(rule.Pattern), dir)
	})
}

// settleIn gives a subagent the guards of its own place.
func (a *Agent) settleIn(dirs paths.Dirs, isCopy bool) error {
	rules, home := a.cfg.Rules, a.root.Env().Workspace
	if isCopy {
		rules.Protect = alsoBelow(rules.Protect, pathglob.Quote(home), pathglob.Quote(dirs.Workspace))
		rules.DenyDirs = alsoBelow(rules.DenyDirs, home, dirs.Workspace)
	}
	policy, err := permissions.NewPolicy(dirs, rules)
	if err != nil {
		return err
	}
	own := &site{policy: policy, away: dirs.Workspace != home, disposable: isCopy || a.disposable && dirs.Workspace == a.parent.Env().Workspace}
	if a.sandbox != nil {
		own.sandbox = sandbox.New(dirs, policy.Bounds, a.parent.Env().Launcher).Follow(a.sandbox)
	}
	a.site = own
	return nil
}

// alsoBelow repeats, below the folder to, the rules for paths below from.
func alsoBelow(rules []permissions.Rule, from, to string) []permissions.Rule {
	all := slices.Clone(rules)
	for _, rule := range rules {
		if rest, found := strings.CutPrefix(rule.Pattern, from+"/"); found {
			rule.Pattern = to + "/" + rest
			all = append(all, rule)
		}
	}
	return all
}

// narrower returns the mode of a subagent that asked for own, below a parent in inherited.
func narrower(own, inherited permissions.Mode) permissions.Mode {
	byRights := []permissions.Mode{permissions.ModeRead, permissions.ModeAsk, permissions.ModeEdit, permissions.ModeAuto}
	switch {
	case own.ReadOnly() || inherited.ReadOnly():
		return permissions.ModeRead // a subagent has no plan to present
	case own == "" || slices.Index(byRights, inherited) < slices.Index(byRights, own):
		return inherited
	default:
		return own
	}
}
