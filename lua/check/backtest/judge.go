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

// judge judges past calls, one at a time, by one configuration.
type judge struct {
	*dryrun.Agent
	cfg   agent.Loaded
	store session.Store
	// away holds, by folder, a subagent with which to judge the calls made there.
	away map[string]*agent.Agent
	// current is the call being judged.
	current pastCall
	// tracked remembers what git has said of each folder.
	tracked sync.Map
}

func newJudge(dirs paths.Dirs, cfg agent.Loaded, store session.Store, report func(effect string)) (*judge, error) {
	j := &judge{cfg: cfg, store: store, away: map[string]*agent.Agent{}}
	fakes := dryrun.Inert(report)
	fakes.Assume, cfg.Sandbox = j.assume, nil
	var err error
	j.Agent, err = dryrun.Open(dirs, cfg, fakes)
	return j, err
}

// assume gives the query the grants and sandbox that the call had, so that only rules and hooks differ.
func (j *judge) assume(q *permissions.Query) {
	q.Grants = append(q.Grants, j.current.grants...)
	q.Sandbox = func() bool { return !j.current.judged.NoSandbox }
	q.OutputDir = j.store.OutputDirFor(*j.current.session, append(slices.Clip(q.Effects.Reads), "")[0])
	askGit := q.Tracked
	q.Tracked = func(path string) bool {
		tracked, known := j.tracked.Load(path)
		if !known {
			tracked = askGit(path)
			j.tracked.Store(path, tracked)
		}
		return tracked.(bool)
	}
}

func (j *judge) begin(ctx context.Context, first pastCall) {
	j.current = first
	j.Live().SetMode(first.judged.Mode)
	j.Begin(ctx, first.session.ID)
}

func (j *judge) judge(ctx context.Context, past pastCall) (gate.Evaluation, error) {
	j.current = past
	j.Live().SetMode(past.judged.Mode)
	call, dir := past.Call, past.judged.Dir
	if dir == "" {
		dir = past.session.Dir
	}
	// agent.apply brings its tool along.
	if call.Name == patch.Name && call.Origin == tools.FromScript && !j.Tools(ctx).Has(call.Name) {
		call.Tool = patch.Tool()
	}
	if dir == j.Env().Dir {
		return j.Evaluate(ctx, call), nil
	}
	child, known := j.away[dir]
	if !known {
		var err error
		params, _ := subagent.In(j.Agent.Agent, dir) // the folder may be gone
		child, err = j.Child(params)
		if err != nil {
			return gate.Evaluation{}, err
		}
		j.away[dir] = child
	}
	// The main agent works elsewhere too, in a session that is resumed there, and it has more tools.
	j.AssumeTool(call.Name)
	if !child.Tools(ctx).Has(call.Name) && j.Tools(ctx).Has(call.Name) {
		all := j.Tools(ctx).All()
		call.Tool = all[slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Spec().Name == call.Name })]
	}
	return j.Clarify(child.Gate().Evaluate(ctx, call)), nil
}

// with returns a judge that has more rules.
func (j *judge) with(more permissions.Rules) (*judge, error) {
	configured := *j.cfg.Config
	configured.Rules.AllowCommands = slices.Concat(configured.Rules.AllowCommands, more.AllowCommands)
	configured.Rules.ApproveTools = slices.Concat(configured.Rules.ApproveTools, more.ApproveTools)
	policy, err := permissions.NewPolicy(j.Env().Dirs, configured.Rules)
	if err != nil {
		return nil, err
	}
	cfg := j.cfg
	cfg.Config, cfg.Policy = &configured, policy
	return newJudge(j.Env().Dirs, cfg, j.store, func(string) {})
}

func (j *judge) close() error {
	var errs []error
	for _, child := range j.away {
		errs = append(errs, child.Close())
	}
	return errors.Join(append(errs, j.Close())...)
}
