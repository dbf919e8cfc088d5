package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/tools"
)

const (
	// A server that has stopped maxStops times within stopWindow is left alone until that has passed.
	maxStops, stopWindow = 3, 3 * time.Minute
	// maxRunning bounds the memory that subagents in many worktrees leave behind.
	maxRunning = 6
)

var (
	errClosed  = errors.New("the language servers have been shut down")
	errTimeout = errors.New("timed out")
	// ErrMissing is the failure to find a server's program.
	ErrMissing = errors.New("is not installed")
)

// Set runs language servers when they are first needed, one for each workspace. It is safe for concurrent use.
type Set struct {
	servers []Server
	// writing is the Lock of the changes to files.
	writing sync.Mutex

	mu     sync.Mutex
	slots  []*slot // the one used last comes first
	closed bool
}

// slot is one server's place in one workspace.
type slot struct {
	name, root string
	confined   bool
	// lock is held for a whole call, so that the answer is about the text that the call sent.
	lock chan struct{}
	// client is changed under both the slot's lock and the set's.
	client  *client
	stops   []time.Time
	exitErr error
}

// end needs both the slot's lock and the set's.
func (s *slot) end() {
	s.client.close()
	s.client = nil
}

// NewSet starts nothing.
func NewSet(declared []Server) *Set { return &Set{servers: Effective(declared)} }

// serving finds the server for a file.
func (s *Set) serving(path string) (Server, error) {
	var known []string
	for _, server := range s.servers {
		if server.serves(path) {
			return server, nil
		}
		known = append(known, server.Extensions...)
	}
	return Server{}, fmt.Errorf("no language server takes it; "+
		"give a file that ends in one of %s, or have the user add a server with the lsp verb", strings.Join(known, " "))
}

// Close ends the servers.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	var closing sync.WaitGroup
	for _, slot := range s.slots {
		if slot.client != nil {
			closing.Go(slot.client.close)
		}
	}
	closing.Wait()
}

func (s *Set) slot(server Server, env *tools.Env, execCtx tools.ExecContext) *slot {
	name, root, confined := server.Name, paths.Resolve(env.Workspace), execCtx.Sandbox != nil
	s.mu.Lock()
	defer s.mu.Unlock()
	found := &slot{name: name, root: root, confined: confined, lock: make(chan struct{}, 1)}
	matches := func(o *slot) bool { return o.name == name && o.root == root && o.confined == confined }
	if i := slices.IndexFunc(s.slots, matches); i >= 0 {
		found = s.slots[i]
		s.slots = slices.Delete(s.slots, i, i+1)
	}
	s.slots = slices.Insert(s.slots, 0, found)
	return found
}

func (s *Set) isBehind(slot *slot) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slot.client != nil && slot.client.isBehind()
}

// use runs work with a server that is up to date with the disk. work may be run twice.
func (s *Set) use(
	ctx context.Context, server Server, env *tools.Env, execCtx tools.ExecContext,
	work func(context.Context, *visit) error,
) error {
	ctx, cancel := context.WithTimeoutCause(ctx, server.timeout(), errTimeout)
	defer cancel()
	slot := s.slot(server, env, execCtx)
	select {
	case slot.lock <- struct{}{}:
		defer func() { <-slot.lock }()
	case <-ctx.Done():
		return fmt.Errorf("%s is busy with another call: %w", server.Name, ctx.Err())
	}
	for {
		fresh := slot.client == nil
		if fresh {
			if err := s.start(ctx, slot, server, env, execCtx); err != nil {
				return err
			}
		}
		c := slot.client
		v := &visit{client: c, env: env, execCtx: execCtx, sources: map[string]*source{}}
		err := v.prepare(ctx, fresh)
		if err == nil {
			err = work(ctx, v)
		}
		c.timedOut.Store(errors.Is(err, context.DeadlineExceeded))
		switch {
		case err == nil:
			return nil
		case errors.Is(context.Cause(ctx), errTimeout):
			return s.timedOut(slot)
		case errors.Is(err, errOutdated) && !fresh:
			s.mu.Lock()
			slot.end()
			s.mu.Unlock()
			continue
		case c.process.alive():
			return err
		}
		// A server that an earlier call started may have ended long ago, so it is started again.
		s.retire(slot)
		if fresh {
			return fmt.Errorf("%s stopped: %w", server.Name, slot.exitErr)
		}
	}
}

func (s *Set) timedOut(slot *slot) error {
	c := slot.client
	if doing := c.handler.busyWith(); doing != "" {
		return fmt.Errorf("%s is still busy (%s) after %v; try again later", c.Name, excerpt(doing), c.timeout())
	}
	c.process.end(fmt.Errorf("it did not answer within %v", c.timeout()))
	s.retire(slot)
	return fmt.Errorf("%s was stopped: %w; the next call starts it again", c.Name, slot.exitErr)
}

// retire notes that a slot's process has ended.
func (s *Set) retire(slot *slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot.exitErr = slot.client.process.exitErr
	slot.stops = append(slot.stops, time.Now())
	slot.client = nil
}

func (s *Set) start(ctx context.Context, slot *slot, server Server, env *tools.Env, execCtx tools.ExecContext) error {
	slot.stops = slices.DeleteFunc(slot.stops, func(at time.Time) bool { return time.Since(at) > stopWindow })
	if len(slot.stops) >= maxStops {
		return fmt.Errorf("%s has stopped %d times, so it is left off for a few minutes or until /reload; "+
			"the last time %w", server.Name, maxStops, slot.exitErr)
	}
	if err := server.Find(env.Launcher, slot.root); err != nil {
		return err
	}
	disk, err := scan(ctx, slot.root, 0)
	if err != nil {
		return err
	}
	run := runner(env.Launcher.Run)
	if execCtx.Sandbox != nil {
		run = func(ctx context.Context, job proc.Job) (proc.Exit, error) {
			job.Env = append(job.Env, "CARGO_NET_OFFLINE=true") // or cargo spends its retries on a network that it lacks
			return execCtx.Sandbox(ctx, job)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	s.endIdleServers()
	slot.client = connect(server, slot.root, run, disk)
	return nil
}

// endIdleServers ends idle servers whose workspace is gone, or that are too many. It needs the set's lock.
func (s *Set) endIdleServers() {
	running := 0
	for _, slot := range s.slots {
		if slot.client == nil {
			continue
		}
		running++
		if running < maxRunning && fingerprint.At(slot.root).Exists() {
			continue
		}
		select {
		case slot.lock <- struct{}{}:
			slot.end()
			running--
			<-slot.lock
		default:
		}
	}
}

// Find looks for the program. That is done first, since a sandbox would report a missing one only as a status.
func (s Server) Find(launcher *proc.Launcher, root string) error {
	command := launcher.Command(context.Background(), s.job(root))
	err := command.Err
	if err == nil {
		_, err = exec.LookPath(command.Path)
	}
	switch {
	case !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist):
		return err
	case s.install == "":
		return fmt.Errorf("%s %w, or not on PATH (%s)", s.Command, ErrMissing, s.Source)
	}
	return fmt.Errorf("%s %w, or not on PATH; it can be installed with `%s`", s.Command, ErrMissing, s.install)
}
