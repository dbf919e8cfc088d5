package backtest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"agentrc/agent"
	"agentrc/agent/session"
	"agentrc/agent/subagent"
	"agentrc/lua/check/stage"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/patch"
)

// judge judges past calls, one at a time, by one configuration.
type judge struct {
	*stage.Stage
	setup agent.Setup
	store session.Store
	// away holds, by folder, a subagent with which to judge the calls made there.
	away map[string]*agent.Agent
	// current is the call being judged.
	current pastCall
	// tracked remembers what git has said of each folder.
	tracked sync.Map
}

func newJudge(setup agent.Setup, store session.Store, report func(effect string)) (*judge, error) {
	j := &judge{setup: setup, store: store, away: map[string]*agent.Agent{}}
	cast := stage.Extras(report)
	cast.Assume, setup.Sandbox = j.assume, nil
	var err error
	j.Stage, err = stage.Open(setup, cast)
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
	j.SetMode(first.judged.Mode)
	j.Begin(ctx, first.session.ID)
}

func (j *judge) judge(ctx context.Context, past pastCall) (agent.Judgement, error) {
	j.current = past
	j.SetMode(past.judged.Mode)
	call, dir := past.Call, past.judged.Dir
	if dir == "" {
		dir = past.session.Dir
	}
	// agent.apply brings its tool along.
	if call.Name == patch.Name && call.Origin == tools.FromScript && !j.Tools(ctx).Has(call.Name) {
		call.Tool = patch.Tool()
	}
	if dir == j.Env().Dir {
		return j.Judge(ctx, call), nil
	}
	child, known := j.away[dir]
	if !known {
		var err error
		setup, _ := subagent.In(j.Agent, dir) // the folder may be gone
		child, err = j.Child(setup)
		if err != nil {
			return agent.Judgement{}, err
		}
		j.away[dir] = child
	}
	// The main agent works elsewhere too, in a session that is resumed there, and it has more tools.
	j.Introduce(call.Name)
	if !child.Tools(ctx).Has(call.Name) && j.Tools(ctx).Has(call.Name) {
		all := j.Tools(ctx).All()
		call.Tool = all[slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Spec().Name == call.Name })]
	}
	return j.Clarify(child.Judge(ctx, call)), nil
}

// with returns a judge that has more rules.
func (j *judge) with(more permissions.Rules) (*judge, error) {
	setup, cfg := j.setup, *j.setup.Config
	cfg.Rules.AllowCommands = slices.Concat(cfg.Rules.AllowCommands, more.AllowCommands)
	cfg.Rules.ApproveTools = slices.Concat(cfg.Rules.ApproveTools, more.ApproveTools)
	var err error
	setup.Policy, err = permissions.NewPolicy(setup.Dirs, cfg.Rules)
	if err != nil {
		return nil, err
	}
	setup.Config = &cfg
	return newJudge(setup, j.store, func(string) {})
}

func (j *judge) close() error {
	var errs []error
	for _, child := range j.away {
		errs = append(errs, child.Close())
	}
	return errors.Join(append(errs, j.Close())...)
}
