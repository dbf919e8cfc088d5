// Package backtest judges the calls of saved sessions by today's rules and hooks.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentrc/agent"
	"agentrc/agent/dryrun"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/lua/vm"
	"agentrc/permissions"
)

// Job is a backtest to run.
type Job struct {
	Store session.Store
	Dirs  paths.Dirs
	// Configure gives the configuration of a launch folder. It is called once for each.
	Configure func(ctx context.Context, dir string) (paths.Dirs, agent.Loaded, error)
}

// Change is a call whose verdict is no longer the same.
type Change struct {
	From, To       string
	Tool, Subject  string
	Reason, Source string
	// Doubtful is set if the change may be due only to a hook's command or request being stubbed.
	Doubtful bool
}

// Report is what a backtest found. Its texts are not masked.
type Report struct {
	Sessions, Calls int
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
	// judges is keyed by launch folder, with nil where the configuration does not load.
	judges  map[string]*judge
	effects dryrun.Effects
	answers answers
}

// Run replays the workspace's sessions. It changes nothing on disk.
func Run(ctx context.Context, job Job) (report Report, err error) {
	inWorkspace := func(s session.Summary) bool { return s.Workspace == job.Dirs.Workspace }
	summaries, err := job.Store.Where(math.MaxInt, inWorkspace)
	if err != nil {
		return report, err
	}
	oldestFirst(summaries)
	r := &run{Job: job, judges: map[string]*judge{}, Report: Report{Changes: map[Change]int{}, Stubbed: map[string]int{}}}
	defer func() {
		for _, j := range r.judges {
			if j != nil {
				err = errors.Join(err, j.close())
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
	r.Proposals, err = r.answers.propose(dry(ctx, func(string) {}))
	return r.Report, cmp.Or(ctx.Err(), err)
}

func dry(ctx context.Context, report func(effect string)) context.Context {
	return vm.WithScope(vm.DryRun(ctx, report), func(scope *vm.Scope) { scope.Stdout = io.Discard })
}

func (r *run) judgeFor(ctx context.Context, dir string) (*judge, error) {
	j, known := r.judges[dir]
	if known {
		return j, nil
	}
	dirs, cfg, err := r.Configure(ctx, dir)
	if err != nil {
		problem := fmt.Sprintf("Skipped the sessions that began in %s: %v", r.Dirs.Show(dir), err)
		r.Problems = append(r.Problems, problem)
		r.judges[dir] = nil
		return nil, nil
	}
	j, err = newJudge(dirs, cfg, r.Store, r.effects.Add)
	if err != nil {
		return nil, err
	}
	r.judges[dir] = j
	return j, nil
}

func (r *run) replay(ctx context.Context, past pastSession) error {
	if past.problem != "" {
		r.Problems = append(r.Problems, past.problem)
	}
	if len(past.calls) == 0 {
		return nil
	}
	j, err := r.judgeFor(ctx, past.summary.Dir)
	if j == nil {
		return err
	}
	r.Sessions++
	ctx = dry(ctx, r.effects.Add)
	j.begin(ctx, past.calls[0])
	beganBlind, masked := r.takeEffects(), 0
	for _, call := range past.calls {
		// The log holds a placeholder for each secret, and the gate refuses a call that has one.
		if call.judged.Args != "" && j.Env().Launcher.Secrets.MarkIn(call.Args) != "" {
			masked++
			continue
		}
		now, err := j.judge(ctx, call)
		err = cmp.Or(ctx.Err(), err)
		if err != nil {
			return err
		}
		if errors.Is(now.HookFailure, hook.ErrTimeout) {
			return fmt.Errorf("the backtest stops, rather than wait as long for each call: %s", now.Explain())
		}
		r.Calls++
		r.compare(j, call, now, r.takeEffects() || beganBlind)
		r.answers.note(j, call, now)
	}
	if masked > 0 {
		problem := fmt.Sprintf("Left out %d of the calls in session %s, since the log masks their secrets.",
			masked, past.summary.ID)
		r.Problems = append(r.Problems, problem)
	}
	return nil
}

// takeEffects counts what was stubbed, and reports whether a hook got a made-up answer by it.
func (r *run) takeEffects() (blind bool) {
	for _, effect := range r.effects.Take() {
		r.Stubbed[effect]++
		verb, _, _ := strings.Cut(effect, " ")
		blind = blind || !slices.Contains([]string{"write", "remove", "rename", "exit"}, verb)
	}
	return blind
}

func (r *run) compare(j *judge, call pastCall, now gate.Evaluation, blind bool) {
	if now.Verdict.String() == call.judged.Verdict {
		return
	}
	byHook := slices.ContainsFunc(j.Hooks().Hooks, func(h hook.Hook) bool { return h.Source == now.Source })
	source := now.Source
	// A rule's place is relative to the folder for which it was loaded.
	if strings.Contains(source, ":") && !strings.ContainsAny(source[:1], "~/-") {
		source = r.Dirs.Show(filepath.Join(j.Env().Dir, source))
	}
	r.Changes[Change{
		From: call.judged.Verdict, To: now.Verdict.String(), Tool: now.Call.Name, Subject: cmp.Or(call.subject, call.Args),
		Reason: now.Reason, Source: source, Doubtful: blind && (byHook || now.Verdict != permissions.Deny),
	}]++
}
