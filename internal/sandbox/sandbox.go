// Package sandbox runs commands under the kernel's sandbox: bubblewrap on Linux
// and Seatbelt on macOS. docs/sandbox.md says what that guarantees.
//
// On Linux, bubblewrap makes the namespaces once, over a read-only root, and nsenter takes each
// command into them. Before each command, survey finds what must be hidden or frozen, listing only the
// folders that have changed, and a copy of this program adds those mounts. Another such run hands out
// sockets of the sandbox's network, on which the proxy and the ports are served. The first process exits
// when the agent does, and the kernel kills the rest. No helper program comes from a folder that commands can write.
//
// The package knows no rules, only the description of them in confine.
package sandbox

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/sandbox/ports"
	"agentrc/internal/sandbox/proxy"
	"agentrc/internal/sandbox/survey"
)

// ErrClosed is what a job fails with after Close.
var ErrClosed = errors.New("the sandbox has been closed")

// rights says what a confined job may write.
type rights int

const (
	writeNothing rights = iota
	writeScratch        // a temporary folder and a cache
	writeRoots          // those, and the workspace
)

// Sandbox is the sandbox of one agent. It is safe for concurrent use.
type Sandbox struct {
	// Ephemeral, if set before the first job, discards what commands write to caches on Linux.
	Ephemeral bool

	dirs     paths.Dirs
	launcher *proc.Launcher

	bounds func() *confine.Bounds
	// roots are the folders that a confined command may write, but for its cache. None is inside another.
	roots      func() []string
	check      func() error
	baseline   survey.Baseline
	usage      usage
	authorizer proxy.Authorizer
	// portPolicy is that of the latest job that had one.
	portPolicy atomic.Pointer[ports.Policy]
	// layers are those of the latest sandbox in which commands may write the workspace.
	layers atomic.Pointer[paths.Layers]
	system
}

// New starts nothing. It calls bounds once, when they are first needed.
func New(dirs paths.Dirs, bounds func() *confine.Bounds, launcher *proc.Launcher) *Sandbox {
	s := &Sandbox{dirs: dirs, launcher: launcher}
	s.bounds = sync.OnceValue(bounds)
	s.roots = sync.OnceValue(s.findRoots)
	s.check = sync.OnceValue(s.start)
	return s
}

// SameBounds reports whether both sandboxes would enforce the same, and give commands the same environment.
// It starts nothing.
func (s *Sandbox) SameBounds(other *Sandbox) bool {
	return s.dirs == other.dirs &&
		s.bounds().Equal(other.bounds()) &&
		slices.Equal(s.roots(), other.roots()) &&
		slices.Equal(s.launcher.Environ(), other.launcher.Environ()) &&
		slices.Equal(s.launcher.Marks(), other.launcher.Marks())
}

// Follow makes a new sandbox distrust the commits that the commands of an earlier one, which may
// be nil, could have made. It is Ephemeral if that one is.
func (s *Sandbox) Follow(earlier *Sandbox) *Sandbox {
	if earlier != nil {
		s.baseline.Earlier, s.Ephemeral = &earlier.baseline, earlier.Ephemeral
	}
	return s
}

// Check returns nil if the sandbox works here, and else says how to fix that. Only the first call does any work.
func (s *Sandbox) Check() error {
	err := s.check()
	s.usage.broken.Store(err != nil)
	return err
}

// Bounds returns what the sandbox enforces, which must not be changed.
func (s *Sandbox) Bounds() *confine.Bounds { return s.bounds() }

// Layers says where the packages lie that commands have downloaded. It starts nothing.
func (s *Sandbox) Layers() paths.Layers {
	if layers := s.layers.Load(); layers != nil {
		return *layers
	}
	return nil
}

// Dirs are those that the sandbox was made for.
func (s *Sandbox) Dirs() paths.Dirs { return s.dirs }

// Name is that of the system's sandbox.
func (s *Sandbox) Name() string { return name }

// Runner returns what runs a job so confined, as proc.Launcher.Run would unconfined. It is nil for confine.None.
func (s *Sandbox) Runner(c confine.Level) func(context.Context, proc.Job) (proc.Exit, error) {
	if c == confine.None {
		return nil
	}
	return func(ctx context.Context, job proc.Job) (proc.Exit, error) {
		if err := errors.Join(ctx.Err(), s.Check()); err != nil {
			return proc.Exit{Code: -1}, err
		}
		defer s.countJob()()
		if !filepath.IsAbs(job.Dir) {
			job.Dir = filepath.Join(s.dirs.Dir, job.Dir)
		}
		switch {
		case c == confine.Workspace:
			return s.run(ctx, job, writeRoots)
		case job.Scratch:
			return s.run(ctx, job, writeScratch)
		}
		return s.run(ctx, job, writeNothing)
	}
}

func (s *Sandbox) findRoots() []string {
	all := slices.Clone(s.bounds().Writable)
	if dir := survey.GitFolder(s.dirs.Workspace); dir != "" && slices.Contains(all, paths.Resolve(s.dirs.Workspace)) {
		all = append(all, dir)
	}
	slices.Sort(all)
	var roots []string
	for _, dir := range all {
		if !paths.WithinAny(roots, dir) {
			roots = append(roots, dir)
		}
	}
	return roots
}

func (s *Sandbox) getenv(name string) string {
	value, _ := proc.LookupEnv(s.launcher.Environ(), name)
	return value
}

// folder returns the absolute folder that a variable names, else one below home.
func (s *Sandbox) folder(variable, belowHome string) string {
	if dir := s.getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.dirs.Home, belowHome)
}
