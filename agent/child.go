package agent

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/prompt"
	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/internal/sandbox"
	"agentrc/permissions"
	"agentrc/tools"
)

// maxDepth ends a tool that starts a subagent that calls that tool.
const maxDepth = 4

// ChildParams describes a subagent.
type ChildParams struct {
	// ID tells its events from those of other agents in the log.
	ID           string
	Instructions string
	// Kind is the name under which the configuration defines it, if it does.
	Kind string
	// Bare leaves the facts about the workspace out of its system prompt.
	Bare bool
	// Model and Mode, if set, replace the parent's. The mode never gives more than the parent's does.
	Model    string
	Mode     permissions.Mode
	MaxSteps int
	// Effort, if set, replaces the parent's reasoning_effort.
	Effort string
	// Keep picks the parent's tools that it gets. With none, it gets no tools.
	Keep func(tools.Spec) bool
	// Dirs, if set, is where it works. Copy says that this is a disposable
	// copy of the parent's workspace, in which the same rules hold.
	Dirs *paths.Dirs
	Copy bool
	// Past holds its own events from an earlier run, which it goes on from.
	Past []event.Event
}

// Child makes a subagent, which the caller closes. It has a conversation of its own,
// and shares the parent's rules, hooks, log and costs.
func (a *Agent) Child(params ChildParams) (*Agent, error) {
	if a.depth() == maxDepth {
		return nil, fmt.Errorf("subagents are already nested %d deep", maxDepth)
	}
	inherited := a.parts.Load()
	child := &Agent{
		shared:      a.shared,
		parent:      a,
		childParams: params,
		dirs:        a.dirs,
		live:        a.live.Child(params.Mode, inherited.model.Parse(params.Model), params.Effort),
		recorder:    a.recorder.Child(params.ID, params.Past),
		inbox:       &Inbox{},
	}
	child.warmer = child.newWarmer()
	child.outputLimit.Store(a.outputLimit.Load())
	at := inherited.guards
	if params.Dirs != nil {
		child.dirs = *params.Dirs
		var err error
		at, err = a.guardsFor(child.dirs, params.Copy)
		if err != nil {
			return nil, err
		}
	}

	p := child.assemble(inherited.config, at)
	p.tools.Parent, p.tools.Keep = inherited.tools, params.Keep
	p.model.Origin, p.model.Windows = tools.FromSubagent, inherited.model.Windows
	p.sections.Instructions, p.sections.Scope = params.Instructions, prompt.Workspace
	p.sections.StatesMode = !params.Bare && params.Mode != permissions.ModeRead
	if params.Bare {
		p.sections.Scope = prompt.Nothing
		// A lone completion has no tools for a hook to call, so its hooks act for the parent.
		p.hooks.Hooks = inherited.hooks.Hooks
	}
	child.parts.Store(p)
	return child, nil
}

// Kind is ChildParams.Kind, and empty for the main agent. a may be nil.
func (a *Agent) Kind() string {
	if a == nil {
		return ""
	}
	return a.childParams.Kind
}

func (a *Agent) depth() int {
	if a.parent == nil {
		return 0
	}
	return a.parent.depth() + 1
}

func (a *Agent) closeChild() {
	if own := a.parts.Load().guards.sandbox; own != nil && a.childParams.Dirs != nil {
		own.Close()
	}
}

// guardsFor makes the rules and the sandbox for a subagent that works in other folders.
func (a *Agent) guardsFor(dirs paths.Dirs, isCopy bool) (guards, error) {
	inherited := a.parts.Load()
	rules, root := inherited.config.Rules, a.main.dirs.Workspace
	if isCopy {
		rules.Protect = alsoBelow(rules.Protect, pathglob.Quote(root), pathglob.Quote(dirs.Workspace))
		rules.DenyDirs = alsoBelow(rules.DenyDirs, root, dirs.Workspace)
	}
	rules.OthersWrite = inherited.guards.rules.Written()
	policy, err := permissions.NewPolicy(dirs, rules)
	if err != nil {
		return guards{}, err
	}
	own := guards{rules: policy}
	switch {
	case isCopy || inherited.guards.location == gate.InWorktree && dirs.Workspace == a.dirs.Workspace:
		own.location = gate.InWorktree
	case dirs.Workspace != root:
		own.location = gate.Elsewhere
	}
	if inherited.guards.sandbox != nil {
		own.sandbox = sandbox.New(dirs, policy.Bounds, inherited.config.Launcher).Follow(inherited.guards.sandbox)
	}
	return own, nil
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
