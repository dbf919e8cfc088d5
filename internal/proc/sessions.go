package proc

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// sweepDelay lets one look at the process table serve a burst of jobs.
const sweepDelay = 50 * time.Millisecond

// session is one job with all that it started. Its id is its leader's pid. The
// leader is not reaped while the session may be signalled, which keeps the
// system from giving that number to a stranger.
type session struct {
	leader   *os.Process
	stop     func()        // asks Run to end the job
	returned chan struct{} // closed when Run has let go of the session
}

// sessions holds a launcher's sessions. The zero value is ready to use.
type sessions struct {
	mu        sync.Mutex
	running   map[int]session
	lingering map[int]session // the leader has exited; others may remain
	sweeper   *time.Timer
	watchdog  watchdog
}

// add starts a job under the lock, so that close cannot miss one that is already at work.
func (s *sessions) add(cmd *exec.Cmd, start func() error, stop func()) (session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchdog.expect(cmd)
	if err := start(); err != nil {
		return session{}, err
	}
	leader := cmd.Process
	if s.running == nil {
		s.running, s.lingering = map[int]session{}, map[int]session{}
	}
	s.running[leader.Pid] = session{leader, stop, make(chan struct{})}
	s.updateWatchdog()
	return s.running[leader.Pid], nil
}

// linger keeps a job's session until it is empty or the launcher closes.
func (s *sessions) linger(job session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, job.leader.Pid)
	s.lingering[job.leader.Pid] = job
	close(job.returned)
	if s.sweeper == nil {
		s.sweeper = time.AfterFunc(sweepDelay, s.sweep)
	}
}

// remove forgets a running job's session, which has been ended.
func (s *sessions) remove(job session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reap(s.running, job.leader.Pid)
	close(job.returned)
}

func (s *sessions) sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweeper = nil
	empty := slices.Collect(maps.Keys(s.lingering))
	complete := eachFollower(slices.Clone(empty), func(_, id int) {
		empty = slices.DeleteFunc(empty, func(other int) bool { return other == id })
	})
	if complete {
		s.reap(s.lingering, empty...)
	}
}

func (s *sessions) close() {
	s.mu.Lock()
	running := slices.Collect(maps.Values(s.running))
	s.mu.Unlock()
	for _, job := range running {
		job.stop()
	}
	for _, job := range running {
		<-job.returned
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if ids := slices.Collect(maps.Keys(s.lingering)); len(ids) > 0 {
		end(ids...)
		s.reap(s.lingering, ids...)
	}
	if len(s.running) == 0 {
		s.watchdog.stop()
	}
}

// reap frees the ids of sessions, once the watchdog has been told to forget them.
func (s *sessions) reap(from map[int]session, ids ...int) {
	var leaders []*os.Process
	for _, id := range ids {
		leaders = append(leaders, from[id].leader)
		delete(from, id)
	}
	s.updateWatchdog()
	for _, leader := range leaders {
		_, _ = leader.Wait()
	}
}

func (s *sessions) updateWatchdog() {
	s.watchdog.watch(slices.AppendSeq(slices.Collect(maps.Keys(s.running)), maps.Keys(s.lingering)))
}
