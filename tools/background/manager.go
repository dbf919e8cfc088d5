// Package background runs commands while the conversation goes on: now, later
// or repeatedly. Schedules and results outlast the process; the commands do not.
package background

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"agentrc/permissions"
	"agentrc/tools"
)

// listedEnded is how many finished tasks List returns.
const listedEnded = 20

var (
	errCanceled    = errors.New("canceled")
	errInterrupted = errors.New("the session was closed while it ran")
)

// Options configure a Manager. All are required. The functions are called from
// any goroutine, with no lock held, and may call the Manager, except for Close.
type Options struct {
	// Dir holds each task's state and logs. It is made on first use.
	Dir string
	// Env returns the session's present Env.
	Env func() *tools.Env
	// Reauthorize is asked before each scheduled run. It returns how to run the command,
	// nil meaning unconfined, or why it is now forbidden. It must not prompt.
	Reauthorize func(permissions.Effects, permissions.Confinement) (run runner, err error)
	// Done is called once for each run that has ended by itself or could not start.
	Done func(Task)
	// Changed is called when Counts may have changed.
	Changed func()
}

// Manager holds the tasks of one session. It is safe for concurrent use.
type Manager struct {
	options Options
	// now has no monotonic reading, which would stand still while a laptop sleeps.
	now func() time.Time

	mu            sync.Mutex
	records       []*taskState // oldest first
	foreground    []*foregroundRun
	armed, closed bool
	timer         *time.Timer
	runs          sync.WaitGroup
}

// Open reads the tasks in options.Dir, and starts nothing. Those that a killed
// agent left running become interrupted.
func Open(options Options) (*Manager, error) {
	m := &Manager{options: options, now: func() time.Time { return time.Now().Round(0) }}
	if err := m.load(); err != nil {
		return nil, fmt.Errorf("reading the background tasks: %w", err)
	}
	return m, nil
}

// Start arms the schedules. Each that is overdue fires once.
func (m *Manager) Start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.armed = true
	m.dispatch()
}

// Unreported returns the runs that have ended, and the schedules that the user
// has canceled, of which the model has not been told. They then count as told.
func (m *Manager) Unreported() []Task {
	m.mu.Lock()
	defer m.mu.Unlock()
	var untold []Task
	for _, r := range m.records {
		if r.waiters == 0 { // else get_task is about to tell
			untold = append(untold, m.tell(r)...)
		}
	}
	return untold
}

// HasResults reports whether a run that ended by itself is among the unreported.
func (m *Manager) HasResults() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.records, func(r *taskState) bool {
		return slices.ContainsFunc(r.Untold, Task.endedByItself)
	})
}

func (m *Manager) tell(r *taskState) []Task {
	untold := r.Untold
	if len(untold) > 0 {
		r.Untold = nil
		_ = m.save(r) // at worst they are told again after a restart
	}
	return untold
}

// List returns the tasks that run or will, and the latest that are over, oldest first.
func (m *Manager) List() []Task {
	m.mu.Lock()
	defer m.mu.Unlock()
	var tasks []Task
	ended := 0
	for _, r := range slices.Backward(m.records) {
		if !r.active() {
			ended++
		}
		if r.active() || ended <= listedEnded {
			tasks = append(tasks, r.Task)
		}
	}
	slices.Reverse(tasks)
	return tasks
}

// Counts returns how many tasks are running, and how many wait for their time.
func (m *Manager) Counts() (running, scheduled int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count(Running), m.count(Scheduled)
}

func (m *Manager) count(state string) int {
	n := 0
	for _, r := range m.records {
		if r.State == state {
			n++
		}
	}
	return n
}

func (m *Manager) find(id string) (*taskState, error) {
	for _, r := range m.records {
		if r.ID == id || r.ID == idPrefix+id {
			return r, nil
		}
	}
	if len(m.records) == 0 {
		return nil, fmt.Errorf("there is no task %q: this session has no background tasks", id)
	}
	return nil, fmt.Errorf("there is no task %q; the latest is %s", id, m.records[len(m.records)-1].ID)
}

// Cancel ends a task's run and its schedule, and returns when its processes are gone.
func (m *Manager) Cancel(id string) error {
	ended, err := m.cancel(id)
	if ended != nil {
		<-ended
		m.options.Changed()
	}
	return err
}

func (m *Manager) cancel(id string) (ended <-chan struct{}, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, err := m.find(id)
	if err != nil {
		return nil, err
	}
	if !r.active() {
		return nil, fmt.Errorf("%s is already over: %s", r.ID, r.State)
	}
	ended, r.Next = r.ended, time.Time{}
	if r.State == Running {
		r.stop(errCanceled)
	} else {
		r.State = Canceled
		r.announce(Task{ID: r.ID, Command: r.Command, State: Canceled, Every: r.Every})
	}
	if err := m.save(r); err != nil {
		return ended, fmt.Errorf("%s is canceled, but may be back after a restart: %w", r.ID, err)
	}
	return ended, nil
}

// inspect returns a task and its unreported runs, which then count as reported. If there
// are none and a run may still end, it first waits for up to patience.
func (m *Manager) inspect(ctx context.Context, id string, patience time.Duration) (Task, []Task, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, err := m.find(id)
	if err != nil {
		return Task{}, nil, err
	}
	if patience > 0 && len(r.Untold) == 0 && (r.State == Running || r.State == Scheduled && m.armed) {
		ended := r.ended
		r.waiters++
		m.mu.Unlock()
		select {
		case <-ended:
		case <-time.After(patience):
		case <-ctx.Done():
		}
		m.mu.Lock()
		r.waiters--
	}
	if err := ctx.Err(); err != nil {
		return Task{}, nil, err
	}
	return r.Task, m.tell(r), nil
}

// Close ends what runs and marks it interrupted. Schedules are kept for the next
// Open. It waits for calls of Done that are under way, and none comes after it.
func (m *Manager) Close() {
	m.mu.Lock()
	m.closed, m.armed = true, false
	m.dispatch()
	for _, r := range m.records {
		if r.State == Running {
			r.stop(errInterrupted)
		}
	}
	m.mu.Unlock()
	m.runs.Wait()
}
