package sandbox

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/survey"
)

const (
	// patrolEvery is how often git's own files are checked while a process that a command left behind is running.
	patrolEvery = 200 * time.Millisecond
	// A job that may take longer than longJob, as a background task may, counts as
	// left behind after longJobGrace. Otherwise files that the user creates meanwhile would be blamed on it.
	longJob, longJobGrace = time.Hour, time.Second
)

const restartedNote = "The sandbox was started afresh, so /tmp is empty and whatever was left running has ended."

// cell is one long-lived sandbox, which all jobs with the same rights share.
type cell struct {
	mu       sync.Mutex
	space    *space
	surveyor *survey.Surveyor
	env      []string
	closed   bool

	started, running int
	patrol           *time.Timer
	// notes are for the model, with the next result.
	notes []string
}

// open creates the namespaces, or replaces them if they are stale. The caller holds the lock.
func (b *Sandbox) open(c *cell, r rights) (err error) {
	switch {
	case c.closed:
		return ErrClosed
	case c.space != nil && !c.space.stale():
		return nil
	case c.space != nil && r == writeRoots:
		c.notes = append(c.notes, restartedNote)
	}
	b.shut(c)
	c.env, err = b.environ(r, "/tmp")
	if err != nil {
		return err
	}
	s, err := b.openSpace(b.frame(r))
	if err != nil {
		return err
	}
	c.space, c.surveyor = s, survey.New(survey.Scope{
		Dirs:         b.dirs,
		Bounds:       b.bounds(),
		Roots:        b.roots(),
		Writable:     r == writeRoots,
		Roaming:      r != writeNothing,
		Visible:      s.visible,
		Git:          b.git,
		Baseline:     &b.baseline,
		GitConfigDir: filepath.Join(b.folder("XDG_CONFIG_HOME", ".config"), "git"),
		Provide: func(f survey.File) (string, error) {
			staged, err := s.stageFile(f)
			return filepath.Join(stageDir, filepath.Base(staged.name)), err
		},
	})
	return nil
}

// shut ends all that runs in the instance, and frees its descriptors. The caller holds the lock.
func (b *Sandbox) shut(c *cell) {
	if c.space == nil {
		return
	}
	if c.patrol != nil {
		c.patrol.Stop()
	}
	c.space.close()
	b.takeBackLate(c)
	c.patrol = nil
	c.surveyor.Close()
	c.space, c.surveyor = nil, nil
}

// admit brings the guards up to date, and returns the job as it is to be started.
func (b *Sandbox) admit(ctx context.Context, c *cell, job proc.Job, r rights) (*entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := b.open(c, r); err != nil {
		return nil, err
	}
	b.takeBackLate(c)
	guards, err := c.surveyor.Guards()
	if err != nil {
		return nil, err
	}
	if err := b.guard(ctx, c.space, guards); err != nil {
		return nil, err
	}
	c.started++
	e, err := b.enter(c, job)
	if err != nil {
		return nil, err
	}
	c.running++
	e.dismiss = sync.OnceFunc(func() {
		c.running--
		if c.space == e.space {
			b.takeBack(c, true)
		}
	})
	if job.Timeout > longJob {
		time.AfterFunc(longJobGrace, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			b.keepPatrol(c)
			e.dismiss()
		})
	}
	return e, nil
}

// release cleans up after a job, and returns what the model should know.
func (b *Sandbox) release(c *cell, e *entry, stopped bool) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if stopped && c.space == e.space {
		c.space.kill(e.tag)
	}
	b.keepPatrol(c)
	e.dismiss()
	note := strings.Join(c.notes, " ")
	c.notes = nil
	return note
}

// keepPatrol schedules a check for forbidden files, if any process is still running. The caller holds the lock,
// and must itself check afterwards, since the last process may have created one just before it ended.
func (b *Sandbox) keepPatrol(c *cell) {
	if c.patrol != nil || c.space == nil || !c.space.writable || len(c.space.processes()) == 0 {
		return
	}
	c.patrol = time.AfterFunc(patrolEvery, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.patrol = nil
		if c.space != nil {
			b.keepPatrol(c)
			b.takeBack(c, false)
		}
	})
}

// takeBackLate quarantines what the processes that are still running have created.
func (b *Sandbox) takeBackLate(c *cell) {
	if c.running > 0 || c.patrol != nil {
		b.takeBack(c, c.running > 0)
	}
}
