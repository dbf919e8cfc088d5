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
	// pollInterval is how often git's own files are checked while a process that a command left behind is running.
	pollInterval = 200 * time.Millisecond
	// A job that may take longer than longJob, as a background task may, counts as
	// left behind after longJobGrace. Otherwise files that the user creates meanwhile would be blamed on it.
	longJob, longJobGrace = time.Hour, time.Second
)

const restartedNote = "The sandbox was started afresh, so whatever was left running has ended."

// instance is one long-lived sandbox, which all jobs with the same rights share.
type instance struct {
	mu       sync.Mutex
	ns       *namespaces
	surveyor *survey.Surveyor
	env      []string
	closed   bool

	started, running int
	poll             *time.Timer
	// temp is the folder that is mounted at /tmp. Without one, /tmp is in memory.
	temp string
	// notes are for the model, with the next result.
	notes        []string
	toldDisarmed bool
}

// openInstance creates the namespaces, or replaces them if they are stale. The caller holds the lock.
func (s *Sandbox) openInstance(inst *instance, r rights) (err error) {
	switch {
	case inst.closed:
		return ErrClosed
	case inst.ns != nil && !inst.ns.stale():
		return nil
	case inst.ns != nil && r == writeRoots:
		inst.notes = append(inst.notes, restartedNote)
	}
	s.closeInstance(inst)
	inst.env, err = s.environ(r, tempDirFor(r))
	if err != nil {
		return err
	}
	plan, err := s.planMounts(r, inst.temp)
	if err != nil {
		plan.release()
		return err
	}
	ns, err := s.openNamespaces(plan)
	if err != nil {
		s.forgetTrial()
		return err
	}
	if ns.writable && !ns.online {
		if err := s.connect(inst, ns); err != nil {
			ns.close()
			return err
		}
	}
	if ns.writable {
		s.layers.Store(new(ns.cacheLayers()))
	}
	inst.ns, inst.surveyor = ns, survey.New(survey.Scope{
		Dirs:         s.dirs,
		Bounds:       s.bounds(),
		Roots:        s.roots(),
		Unasked:      r == writeNothing,
		Writable:     r == writeRoots,
		Visible:      ns.exposes,
		ShowsWhole:   ns.visible,
		Git:          s.git,
		Index:        &s.index,
		Baseline:     &s.baseline,
		GitConfigDir: filepath.Join(s.folder("XDG_CONFIG_HOME", ".config"), "git"),
		Provide: func(f survey.File) (string, error) {
			staged, err := ns.stageFile(f)
			return filepath.Join(stageDir, filepath.Base(staged.name)), err
		},
	})
	return nil
}

// closeInstance ends all that runs in the instance, and frees its descriptors. The caller holds the lock.
func (s *Sandbox) closeInstance(inst *instance) {
	if inst.ns == nil {
		return
	}
	if inst.poll != nil {
		inst.poll.Stop()
	}
	inst.ns.close()
	s.quarantineIfRunning(inst)
	inst.poll = nil
	inst.surveyor.Close()
	inst.ns, inst.surveyor = nil, nil
}

// prepareJob brings the guards up to date, and returns the job as it is to be started.
func (s *Sandbox) prepareJob(ctx context.Context, inst *instance, job proc.Job, r rights) (*confinedJob, error) {
	inst.mu.Lock()
	defer inst.mu.Unlock()
	// The first job's walk of the workspace need not wait for its namespaces.
	var walking sync.WaitGroup
	defer walking.Wait()
	if inst.ns == nil && !inst.closed {
		walking.Go(func() { s.index.Walk(ctx, s.bounds(), s.roots(), s.dirs.Workspace) })
	}
	if err := s.openInstance(inst, r); err != nil {
		return nil, err
	}
	s.quarantineIfRunning(inst)
	guards, err := inst.surveyor.Guards(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.applyGuards(ctx, inst.ns, guards); err != nil {
		return nil, err
	}
	inst.noteDisarmed(job, guards)
	inst.notes = append(inst.notes, s.noteUnseen(inst.ns, job)...)
	inst.started++
	confined, err := s.enter(inst, job)
	if err != nil {
		return nil, err
	}
	inst.running++
	confined.unwatchPorts = s.watchPorts(inst.ns)
	confined.finish = sync.OnceFunc(func() {
		inst.running--
		if inst.ns == confined.ns {
			s.quarantine(inst, true)
		}
	})
	if job.Timeout > longJob {
		time.AfterFunc(longJobGrace, func() {
			inst.mu.Lock()
			defer inst.mu.Unlock()
			s.schedulePoll(inst)
			confined.finish()
		})
	}
	return confined, nil
}

// finishJob cleans up after a job, and returns what the model should know.
func (s *Sandbox) finishJob(inst *instance, confined *confinedJob, stopped bool) string {
	inst.mu.Lock()
	defer inst.mu.Unlock()
	confined.unwatchPorts()
	if stopped && inst.ns == confined.ns {
		inst.ns.kill(confined.tag)
	}
	s.schedulePoll(inst)
	confined.finish()
	inst.notes = append(inst.notes, s.noteMarked(&confined.ns.marked)...)
	note := strings.Join(inst.notes, " ")
	inst.notes = nil
	return note
}

// schedulePoll schedules a check for forbidden files, if any process is still running. The caller holds the lock,
// and must itself check afterwards, since the last process may have created one just before it ended.
func (s *Sandbox) schedulePoll(inst *instance) {
	if inst.poll != nil || inst.ns == nil || !inst.ns.writable || len(inst.ns.processes()) == 0 {
		return
	}
	inst.poll = time.AfterFunc(pollInterval, func() {
		inst.mu.Lock()
		defer inst.mu.Unlock()
		inst.poll = nil
		if inst.ns != nil {
			s.schedulePoll(inst)
			s.quarantine(inst, false)
		}
	})
}

// quarantineIfRunning quarantines what the processes that are still running have created.
func (s *Sandbox) quarantineIfRunning(inst *instance) {
	if inst.running > 0 || inst.poll != nil {
		s.quarantine(inst, inst.running > 0)
	}
}
