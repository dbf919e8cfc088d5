package background

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrc/internal/proc"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
)

const (
	maxRunning   = 5
	maxScheduled = 20
	maxRunTime   = 24 * time.Hour
	// clockCheck bounds how late a run is after a sleep, during which timers stand still.
	clockCheck = 15 * time.Second
)

type runner = func(context.Context, proc.Job) (proc.Exit, error)

// admission gives a run its environment and its sandbox, if any, or refuses it.
type admission func() (*tools.Env, runner, error)

// spawn adds a task that the gate has let through. It also reports whether schedules are armed.
func (m *Manager) spawn(env *tools.Env, line, dir string, when timing, execCtx tools.ExecContext) (Task, bool, error) {
	defer m.options.Changed()
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	r := &taskState{
		Task:     Task{Command: env.Launcher.Secrets.Mask(line), State: Scheduled, Every: when.every, Next: when.first(now)},
		Approved: approved{line, dir, execCtx.Confinement},
		number:   1, ended: make(chan struct{}),
	}
	if len(m.records) > 0 {
		r.number += m.records[len(m.records)-1].number
	}
	r.ID = idPrefix + strconv.Itoa(r.number)
	due := !r.Next.After(now)
	var err error
	switch {
	case m.closed:
		err = errors.New("the session is closed")
	case due && m.count(Running) >= maxRunning:
		err = fmt.Errorf("%d tasks are running, which is the most; "+
			"wait for one with get_task, or end one with cancel_task", maxRunning)
	case (!due || r.Every != "") && m.schedules() >= maxScheduled:
		err = fmt.Errorf("%d tasks are scheduled, which is the most; drop one with cancel_task", maxScheduled)
	case due:
		err = m.begin(r, func() (*tools.Env, runner, error) { return env, execCtx.Sandbox, nil })
	default:
		err = m.save(r)
	}
	if err != nil {
		return Task{}, false, err
	}
	m.records = append(m.records, r)
	m.dispatch()
	return r.Task, m.armed, nil
}

func (m *Manager) schedules() int {
	return len(slices.DeleteFunc(slices.Clone(m.records), func(r *taskState) bool { return r.Next.IsZero() }))
}

// dispatch begins the runs that are due, as far as there is room, and sets the timer for the rest.
func (m *Manager) dispatch() {
	if m.timer != nil {
		m.timer.Stop()
	}
	if !m.armed || m.closed {
		return
	}
	waiting := slices.DeleteFunc(slices.Clone(m.records), func(r *taskState) bool { return r.State != Scheduled })
	slices.SortStableFunc(waiting, func(a, b *taskState) int { return a.Next.Compare(b.Next) })
	for _, r := range waiting {
		if left := r.Next.Sub(m.now()); left > 0 {
			m.timer = time.AfterFunc(min(left, clockCheck), func() {
				m.mu.Lock()
				defer m.mu.Unlock()
				m.dispatch()
			})
			return
		}
		if m.count(Running) >= maxRunning {
			return // the next run to end dispatches again
		}
		if err := m.begin(r, m.reauthorize(r.Approved)); err != nil {
			r.Note, r.Log = "not run: "+err.Error(), ""
			run := r.conclude(Failed, m.now())
			m.runs.Go(func() { m.notify(run) })
			defer m.dispatch() // for its next run
		}
	}
}

func (m *Manager) reauthorize(what approved) admission {
	return func() (*tools.Env, runner, error) {
		sandbox, err := m.options.Reauthorize(permissions.Effects{Command: what.Line, Dir: what.Dir}, what.Confinement)
		return m.options.Env(), sandbox, err
	}
}

// begin saves that a run has started and then starts it, so that a kill cannot make it happen twice.
func (m *Manager) begin(r *taskState, admit admission) error {
	what, now := r.Approved, m.now()
	r.advance(now)
	r.Task = Task{
		ID: r.ID, Command: r.Command, State: Running, Every: r.Every, Next: r.Next,
		Runs: r.Runs + 1, Failures: r.Failures, Started: now, Log: m.logPath(r.ID, r.Runs+1),
	}
	if err := m.save(r); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	r.stop = stop
	run := r.Task
	m.runs.Go(func() {
		defer stop(nil)
		m.options.Changed()
		_ = os.Remove(m.logPath(run.ID, run.Runs-keptRuns)) // there is none for the first few
		m.notify(m.finish(r, execute(ctx, what, admit, run.Log)))
	})
	return nil
}

func (m *Manager) notify(run Task) {
	m.options.Changed()
	if run.endedByItself() {
		m.options.Done(run)
	}
}

// outcome is how a run ended.
type outcome struct {
	state  string
	code   *int
	notes  []string
	output string
}

func execute(ctx context.Context, what approved, admit admission, logPath string) outcome {
	log, err := createLog(logPath, maxLog)
	if err != nil {
		return outcome{state: Failed, notes: []string{"not run: " + err.Error()}}
	}
	var exit proc.Exit
	env, launch, err := admit()
	if err == nil {
		if launch == nil {
			launch = env.Launcher.Run
		}
		capture := env.NewCapture(log, nil)
		job := command.Job(env, what.Line, maxRunTime, capture)
		job.Dir = what.Dir
		exit, err = launch(ctx, job)
		capture.Flush()
	}
	o := outcomeOf(exit, err, context.Cause(ctx))
	if o.code != nil && o.state == Failed && what.Confinement != permissions.Unconfined {
		o.notes = append(o.notes, "it ran in the sandbox")
	}
	if err := log.Close(); err != nil {
		o.notes = append(o.notes, err.Error())
	}
	for i, note := range o.notes {
		o.notes[i] = env.Launcher.Secrets.Mask(note)
	}
	o.output = readEnd(logPath, keptOutput)
	return o
}

// outcomeOf reads what a runner returned. A command that ended by itself keeps its result,
// even if it was being stopped.
func outcomeOf(exit proc.Exit, err, stopped error) outcome {
	o := outcome{state: Failed}
	switch {
	case err != nil && errors.Is(stopped, errCanceled):
		o.state = Canceled
	case err != nil && stopped != nil:
		o.state, o.notes = Interrupted, []string{stopped.Error()}
	case err != nil:
		o.notes = []string{"not run: " + err.Error()}
	case exit.TimedOut:
		o.notes = []string{fmt.Sprintf("ended at the limit of %g hours", maxRunTime.Hours())}
	case exit.Code == 0:
		o.state, o.code = Succeeded, &exit.Code
	default:
		o.code = &exit.Code
	}
	if exit.Note != "" {
		o.notes = append(o.notes, exit.Note)
	}
	return o
}

func (m *Manager) finish(r *taskState, o outcome) Task {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	if !r.Next.IsZero() && !r.Next.After(now) {
		r.advance(now) // runs that fell due during this one are left out
	}
	r.ExitCode, r.Note, r.Output = o.code, strings.Join(o.notes, "; "), o.output
	run := r.conclude(o.state, now)
	if err := m.save(r); err != nil {
		r.Note = strings.Join(append(o.notes, err.Error()), "; ")
		run.Note, r.Untold[len(r.Untold)-1].Note = r.Note, r.Note
	}
	m.dispatch()
	return run
}
