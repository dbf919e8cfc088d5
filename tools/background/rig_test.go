package background

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

type args = tooltest.Args

// rig is a session with a Manager that can be restarted.
type rig struct {
	*tooltest.Bench
	*Manager
	t      testing.TB
	folder string
	// scheduled runs what Reauthorize lets through; nil is the real bash.
	scheduled runner
	// slept is how far the wall clock is ahead of the timers.
	slept   atomic.Int64
	changes atomic.Int64

	guard    sync.Mutex
	refusal  error
	admitted []permissions.Confinement
	jobs     []proc.Job
	done     []Task
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t}
	r.Bench = tooltest.New(t, Tools(func() *Manager { return r.Manager })...)
	r.folder = filepath.Join(r.OutputDir, "background")
	r.open()
	return r
}

func (r *rig) open() {
	r.t.Helper()
	m, err := Open(r.settings())
	testkit.Must(r.t, err)
	now := m.now
	m.now = func() time.Time { return now().Add(time.Duration(r.slept.Load())) }
	r.Manager = m
	r.t.Cleanup(m.Close)
}

func (r *rig) settings() Options {
	return Options{
		Dir: r.folder,
		Env: func() *tools.Env { return r.Env },
		Reauthorize: func(_ permissions.Effects, confinement permissions.Confinement) (runner, error) {
			r.guard.Lock()
			defer r.guard.Unlock()
			r.admitted = append(r.admitted, confinement)
			return r.scheduled, r.refusal
		},
		Done: func(task Task) {
			r.guard.Lock()
			defer r.guard.Unlock()
			r.done = append(r.done, task)
		},
		Changed: func() { r.changes.Add(1) },
	}
}

// simulate runs a test on a fake clock that starts at midnight UTC. Commands
// are not run: each is a duration to take, then perhaps "fail".
func simulate(t *testing.T, test func(t *testing.T, r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.scheduled, r.ExecCtx.Sandbox = r.pretend, r.pretend
		r.Start()
		test(t, r)
	})
}

func (r *rig) pretend(ctx context.Context, job proc.Job) (proc.Exit, error) {
	r.guard.Lock()
	r.jobs = append(r.jobs, job)
	r.guard.Unlock()
	length, rest, _ := strings.Cut(job.Line(), " ")
	duration, err := time.ParseDuration(length)
	if err != nil {
		return proc.Exit{}, err
	}
	_, _ = job.Stdout.Write([]byte("started " + time.Now().UTC().Format(time.TimeOnly) + "\n"))
	select {
	case <-ctx.Done():
		return proc.Exit{Code: 143}, ctx.Err()
	case <-time.After(job.Timeout):
		return proc.Exit{Code: 143, TimedOut: true}, nil
	case <-time.After(duration):
		return proc.Exit{Code: strings.Count(rest, "fail")}, nil
	}
}

// pass moves the fake clock on, and lets all that is then due happen.
func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

func (r *rig) want(tool string, arguments args, parts ...string) string {
	r.t.Helper()
	result := r.Call(tool, arguments)
	tooltest.Want(r.t, result, false, parts...)
	return result.Text
}

func (r *rig) add(command string, keysAndValues ...string) {
	r.t.Helper()
	arguments := args{"command": command}
	for pair := range slices.Chunk(keysAndValues, 2) {
		arguments[pair[0]] = pair[1]
	}
	r.want("spawn_background", arguments)
}

func (r *rig) finished() []Task                 { return snapshot(r, &r.done) }
func (r *rig) launched() []proc.Job             { return snapshot(r, &r.jobs) }
func (r *rig) asked() []permissions.Confinement { return snapshot(r, &r.admitted) }

func snapshot[T any](r *rig, list *[]T) []T {
	r.guard.Lock()
	defer r.guard.Unlock()
	return slices.Clone(*list)
}

func (r *rig) refuse(err error) {
	r.guard.Lock()
	defer r.guard.Unlock()
	r.refusal = err
}

// wantStarts checks when, on the manager's clock in UTC, the runs given to Done began.
func (r *rig) wantStarts(want ...string) {
	r.t.Helper()
	var got []string
	for _, run := range r.finished() {
		got = append(got, run.Started.UTC().Format("15:04"))
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("runs began at %q, want %q", got, want)
	}
}

func (r *rig) wantStates(tasks []Task, want ...string) {
	r.t.Helper()
	var got []string
	for _, task := range tasks {
		got = append(got, task.ID+" "+task.State)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("got %q, want %q", got, want)
	}
}

func (r *rig) wantCounts(running, scheduled int) {
	r.t.Helper()
	if gotRunning, gotScheduled := r.Counts(); gotRunning != running || gotScheduled != scheduled {
		r.t.Errorf("%d running and %d scheduled, want %d and %d", gotRunning, gotScheduled, running, scheduled)
	}
}
