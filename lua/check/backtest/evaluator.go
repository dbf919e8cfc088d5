package backtest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"agentrc/agent"
	"agentrc/agent/dryrun"
	"agentrc/agent/gate"
	"agentrc/agent/session"
	"agentrc/agent/subagent"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/patch"
)

// evaluator takes past calls through the gate of one configuration, one at a time.
type evaluator struct {
	*dryrun.Agent
	cfg   agent.Loaded
	store session.Store
	// children holds, by folder, a subagent with which to evaluate the calls made there.
	children map[string]*agent.Agent
	// current is the call being evaluated.
	current pastCall
	// tracked remembers what git has said of each folder.
	tracked sync.Map
}

func newEvaluator(dirs paths.Dirs, cfg agent.Loaded, store session.Store, report func(string)) (*evaluator, error) {
	e := &evaluator{cfg: cfg, store: store, children: map[string]*agent.Agent{}}
	fakes := dryrun.Inert(report)
	fakes.Assume = e.assume
	cfg.Sandbox = nil
	var err error
	e.Agent, err = dryrun.Open(dirs, cfg, fakes)
	return e, err
}

// assume gives the query the grants, sandbox and undo that the call had, so that only rules and hooks differ.
func (e *evaluator) assume(q *permissions.Query) {
	q.Grants = append(q.Grants, e.current.grants...)
	q.Sandbox = func() bool { return !e.current.logged.NoSandbox }
	q.Held = func() bool { return e.current.logged.Held }
	q.Uncovered = func([]string) string { return e.current.logged.Uncovered }
	firstRead := ""
	if len(q.Effects.Reads) > 0 {
		firstRead = q.Effects.Reads[0]
	}
	q.OutputDir = e.store.OutputDirFor(*e.current.session, firstRead)
	askGit := q.Tracked
	q.Tracked = func(path string) bool {
		tracked, known := e.tracked.Load(path)
		if !known {
			tracked = askGit(path)
			e.tracked.Store(path, tracked)
		}
		return tracked.(bool)
	}
}

func (e *evaluator) begin(ctx context.Context, first pastCall) {
	e.current = first
	e.Live().SetMode(first.logged.Mode)
	e.Begin(ctx, first.session.ID)
}

func (e *evaluator) replay(ctx context.Context, past pastCall) (gate.Evaluation, error) {
	e.current = past
	e.Live().SetMode(past.logged.Mode)
	call, dir := past.Call, past.logged.Dir
	if dir == "" {
		dir = past.session.Dir
	}
	// A script's agent.apply calls this tool even where it is not in the registry.
	if call.Name == patch.Name && call.Origin == tools.FromScript && !e.Tools(ctx).Has(call.Name) {
		call.Tool = patch.Tool()
	}
	if dir == e.Env().Dir {
		return e.Evaluate(ctx, call), nil
	}
	child, known := e.children[dir]
	if !known {
		var err error
		params, _ := subagent.ParamsIn(e.Agent.Agent, dir) // the folder may be gone
		child, err = e.Child(params)
		if err != nil {
			return gate.Evaluation{}, err
		}
		e.children[dir] = child
	}
	// The main agent works elsewhere too, in a session that is resumed there, and it has more tools.
	e.AssumeTool(call.Name)
	if !child.Tools(ctx).Has(call.Name) && e.Tools(ctx).Has(call.Name) {
		all := e.Tools(ctx).All()
		call.Tool = all[slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Spec().Name == call.Name })]
	}
	return e.Clarify(child.Gate().Evaluate(ctx, call)), nil
}

// withRules returns an evaluator that has more rules.
func (e *evaluator) withRules(more permissions.Rules) (*evaluator, error) {
	configured := *e.cfg.Config
	configured.Rules.AllowCommands = slices.Concat(configured.Rules.AllowCommands, more.AllowCommands)
	configured.Rules.ApproveTools = slices.Concat(configured.Rules.ApproveTools, more.ApproveTools)
	policy, err := permissions.NewPolicy(e.Env().Dirs, configured.Rules)
	if err != nil {
		return nil, err
	}
	cfg := e.cfg
	cfg.Config, cfg.Policy = &configured, policy
	return newEvaluator(e.Env().Dirs, cfg, e.store, func(string) {})
}

func (e *evaluator) close() error {
	var errs []error
	for _, child := range e.children {
		errs = append(errs, child.Close())
	}
	return errors.Join(append(errs, e.Close())...)
}
