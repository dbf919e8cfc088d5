package background

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrc/internal/statefile"
	"agentrc/permissions"
)

const (
	formatVersion = 1
	idPrefix      = "t"
	// keptRuns is how many runs of one task keep their logs and their unreported results.
	keptRuns = 5
	// keptOutput is how many bytes of output a Task has.
	keptOutput = 2000
)

// taskState is all that is known of a task. Its exported fields are the file ID.json.
type taskState struct {
	Task
	// Approved is kept only while there are runs to come.
	Approved approved `json:"approved,omitzero"`
	// Untold holds the ended runs that the model does not know of, oldest first.
	Untold []Task `json:"untold,omitempty"`

	number int
	// stop ends the present run, giving errCanceled or errInterrupted.
	stop context.CancelCauseFunc
	// ended is closed, and replaced, when a run ends or will no longer come.
	ended   chan struct{}
	waiters int
}

// approved is what the user agreed to.
type approved struct {
	// Line is the command, unmasked.
	Line string `json:"line"`
	// Dir stays the same wherever the session is resumed, since the line may name relative paths.
	Dir         string                  `json:"dir"`
	Confinement permissions.Confinement `json:"confinement"`
}

func (m *Manager) file(id string) statefile.File[*taskState] {
	return statefile.File[*taskState]{Path: filepath.Join(m.options.Dir, id+".json"), Version: formatVersion}
}

func (m *Manager) logPath(id string, run int) string {
	return filepath.Join(m.options.Dir, fmt.Sprintf("%s-%d.log", id, run))
}

func (m *Manager) save(r *taskState) error {
	if r.Next.IsZero() {
		r.Approved = approved{}
	}
	err := m.file(r.ID).Update(func(stored **taskState) error {
		*stored = r
		return nil
	})
	if err != nil {
		return fmt.Errorf("saving the task: %w", err)
	}
	return nil
}

func (m *Manager) load() error {
	entries, err := os.ReadDir(m.options.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		id, isRecord := strings.CutSuffix(entry.Name(), ".json")
		number, notNumber := strconv.Atoi(strings.TrimPrefix(id, idPrefix))
		if !isRecord || notNumber != nil {
			continue
		}
		r, err := m.file(id).Read()
		if err != nil {
			return err
		}
		if r == nil || r.ID != id {
			return fmt.Errorf("%s does not hold the task %s; remove it", m.file(id).Path, id)
		}
		r.number, r.ended = number, make(chan struct{})
		m.records = append(m.records, r)
		if r.State == Running {
			// When it ended is not known.
			r.Output, r.Note = readEnd(r.Log, keptOutput), errInterrupted.Error()
			r.conclude(Interrupted, time.Time{})
			if err := m.save(r); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(m.records, func(a, b *taskState) int { return cmp.Compare(a.number, b.number) })
	return nil
}

// conclude gives the present run its outcome, and returns that run.
func (r *taskState) conclude(state string, now time.Time) Task {
	r.State, r.Ended = state, now
	if state == Failed {
		r.Failures++
	}
	run := r.Task
	if !r.Next.IsZero() {
		r.State = Scheduled
	}
	r.announce(run)
	return run
}

func (r *taskState) announce(news Task) {
	r.Untold = append(r.Untold[max(0, len(r.Untold)+1-keptRuns):], news)
	close(r.ended)
	r.ended = make(chan struct{})
}

// advance moves Next past now, however many runs that leaves out.
func (r *taskState) advance(now time.Time) {
	due := r.Next
	r.Next = time.Time{}
	if r.Every != "" {
		// The Every field was validated when the task was spawned; an error means that no time is left.
		r.Next, _ = nextRun(r.Every, due, now)
	}
}
