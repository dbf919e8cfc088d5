// Package backtest replays the calls of saved sessions against today's rules and hooks.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"sync"

	"agentrc/agent"
	"agentrc/agent/dryrun"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/lua/vm"
)

// Job is a backtest to run.
type Job struct {
	Store session.Store
	Dirs  paths.Dirs
	// Configure gives the configuration of a launch folder. It is called once for each.
	Configure func(ctx context.Context, dir string) (paths.Dirs, agent.Loaded, error)
}

// Unknown stands for a verdict that rests on what a hook was not let do.
const Unknown = "unknown"

// Change is a call whose verdict is no longer the same.
type Change struct {
	From, To       string
	Tool, Subject  string
	Reason, Source string
}

// Report is what a backtest found. Its texts are not masked.
type Report struct {
	Sessions, Calls int
	// Unknown counts the calls whose verdict rests on what a hook was not let do.
	Unknown int
	// Changes and Stubbed count how often each occurred.
	Changes   map[Change]int
	Stubbed   map[string]int
	Proposals []Proposal
	// Problems says what was left out.
	Problems []string
}

type run struct {
	Job
	Report
	// evaluators is keyed by launch folder, with nil where the configuration does not load.
	evaluators map[string]*evaluator
	effects    dryrun.Effects
	answers    answers
}

// Run replays the workspace's sessions. It changes nothing on disk.
func Run(ctx context.Context, job Job) (report Report, err error) {
	inWorkspace := func(s session.Summary) bool { return s.Workspace == job.Dirs.Workspace }
	summaries, err := job.Store.Where(math.MaxInt, inWorkspace)
	if err != nil {
		return report, err
	}
	oldestFirst(summaries)
	r := &run{Job: job, evaluators: map[string]*evaluator{}}
	r.Changes, r.Stubbed = map[Change]int{}, map[string]int{}
	defer func() {
		for _, e := range r.evaluators {
			if e != nil {
				err = errors.Join(err, e.close())
			}
		}
	}()

	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Hooks must hear the calls in order, but the next logs can be read meanwhile.
	sessions := make(chan pastSession, 4)
	reading.Go(func() {
		defer close(sessions)
		history := newHistory(job.Store)
		for i := 0; i < len(summaries) && ctx.Err() == nil; i++ {
			select {
			case sessions <- history.read(&summaries[i]):
			case <-ctx.Done():
			}
		}
	})
	for past := range sessions {
		if err := r.replay(ctx, past); err != nil {
			return report, err
		}
	}
	r.Proposals, err = r.answers.propose(withDryRun(ctx, func(string) {}))
	return r.Report, cmp.Or(ctx.Err(), err)
}

func withDryRun(ctx context.Context, report func(effect string)) context.Context {
	return vm.WithScope(vm.DryRun(ctx, report), func(scope *vm.Scope) { scope.Stdout = io.Discard })
}

func (r *run) evaluatorFor(ctx context.Context, dir string) (*evaluator, error) {
	e, known := r.evaluators[dir]
	if known {
		return e, nil
	}
	dirs, cfg, err := r.Configure(ctx, dir)
	if err != nil {
		problem := fmt.Sprintf("Skipped the sessions that began in %s: %v", r.Dirs.Show(dir), err)
		r.Problems = append(r.Problems, problem)
		r.evaluators[dir] = nil
		return nil, nil
	}
	e, err = newEvaluator(dirs, cfg, r.Store, r.effects.Add)
	if err != nil {
		return nil, err
	}
	r.evaluators[dir] = e
	return e, nil
}

func (r *run) replay(ctx context.Context, past pastSession) error {
	if past.problem != "" {
		r.Problems = append(r.Problems, past.problem)
	}
	if len(past.calls) == 0 {
		return nil
	}
	e, err := r.evaluatorFor(ctx, past.summary.Dir)
	if e == nil {
		return err
	}
	r.Sessions++
	ctx = withDryRun(ctx, r.effects.Add)
	e.begin(ctx, past.calls[0])
	madeUpAtStart := r.takeEffects()
	masked := 0
	for _, call := range past.calls {
		// The log holds a placeholder for each secret, and the gate refuses a call that has one.
		if call.logged.Args != "" && e.Env().Launcher.Secrets.MarkIn(call.Args) != "" {
			masked++
			continue
		}
		now, err := e.replay(ctx, call)
		err = cmp.Or(ctx.Err(), err)
		if err != nil {
			return err
		}
		if errors.Is(now.HookFailure, hook.ErrTimeout) {
			return fmt.Errorf("the backtest stops, rather than wait as long for each call: %s", now.Explain())
		}
		r.Calls++
		r.compare(e, call, now, e.RestsOn(now, madeUpAtStart, r.takeEffects()))
		r.answers.note(e, call, now)
	}
	if masked > 0 {
		problem := fmt.Sprintf("Left out %d of the calls in session %s, since the log masks their secrets.",
			masked, past.summary.ID)
		r.Problems = append(r.Problems, problem)
	}
	return nil
}

// takeEffects counts what was stubbed, and returns that by which a hook got a made-up answer.
func (r *run) takeEffects() []string {
	effects := r.effects.Take()
	for _, effect := range effects {
		r.Stubbed[effect]++
	}
	return dryrun.MadeUp(effects)
}

// compare notes a change. restsOn is the made-up answer that leaves the verdict unknown, if there is one.
func (r *run) compare(e *evaluator, call pastCall, now gate.Evaluation, restsOn string) {
	if restsOn != "" {
		r.Unknown++
	}
	if now.Verdict.String() == call.logged.Verdict {
		return
	}
	source := now.Source
	// A rule's place is relative to the folder for which it was loaded.
	if strings.Contains(source, ":") && !strings.ContainsAny(source[:1], "~/-") {
		source = r.Dirs.Show(filepath.Join(e.Env().Dir, source))
	}
	change := Change{
		From: call.logged.Verdict, To: now.Verdict.String(),
		Tool: now.Call.Name, Subject: cmp.Or(call.subject, call.Args),
		Reason: now.Reason, Source: source,
	}
	if restsOn != "" {
		change.Reason = fmt.Sprintf("a hook would %s; with an empty answer: %s %s", restsOn, change.To, change.Reason)
		change.To = Unknown
	}
	r.Changes[change]++
}
