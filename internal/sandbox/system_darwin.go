package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox/seatbelt"
	"agentrc/internal/sandbox/survey"
)

const (
	name        = "Seatbelt"
	sandboxExec = "/usr/bin/sandbox-exec"
)

// Seatbelt judges each path as it is used, so there is nothing to find in advance or to keep alive.
type system struct {
	mu     sync.Mutex
	temp   string
	closed bool
	// jobs starts the confined jobs, so that Close can end them and no others.
	jobs     *proc.Launcher
	surveyor *survey.Surveyor
}

func (s *Sandbox) start() error {
	var complaint strings.Builder
	job := proc.Job{Argv: []string{"/usr/bin/true"}, Dir: "/", Stderr: &complaint}
	exit, err := s.run(context.Background(), job, writeNothing)
	if err == nil && exit.Code != 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	if err != nil {
		return fmt.Errorf("sandbox-exec does not work here (%w); inside another sandbox, pass --no-sandbox", err)
	}
	return nil
}

func (s *Sandbox) run(ctx context.Context, job proc.Job, r rights) (proc.Exit, error) {
	if err := s.prepare(); err != nil {
		return proc.Exit{Code: -1}, err
	}
	env, err := s.environ(r, s.temp)
	if err != nil {
		return proc.Exit{Code: -1}, err
	}
	scope := seatbelt.Scope{Dirs: s.dirs, Bounds: s.bounds(), Roots: s.roots(), Writable: r == writeRoots}
	if r != writeNothing {
		scope.Scratch = []string{s.temp, s.cacheDir(r)}
	}
	if scope.Writable {
		scope.Shared = s.sharedTemp()
		// The JVM reaches loopback as ::ffff:127.0.0.1, which Seatbelt does not take for localhost.
		if !scope.Bounds.Network {
			options := strings.TrimSpace("-Djava.net.preferIPv4Stack=true " + s.getenv("JAVA_TOOL_OPTIONS"))
			env = append(env, "JAVA_TOOL_OPTIONS="+options)
		}
		s.mu.Lock()
		scope.GitPrograms = s.surveyor.GitPrograms()
		s.mu.Unlock()
	}
	job.Argv = append([]string{sandboxExec, "-p", seatbelt.Profile(scope), "--"}, job.Argv...)
	job.Env = slices.Concat(s.launcher.Environ(), env, []string{"PWD=" + job.Dir}, job.Env)
	return s.jobs.Run(ctx, job)
}

// sharedTemp returns /tmp and the user's own temporary folder, which Apple's mktemp and xcrun always use.
func (s *Sandbox) sharedTemp() []string {
	dirs := []string{"/private/tmp"}
	if own := paths.Resolve(s.getenv("TMPDIR")); paths.Within("/private/var/folders", own) {
		dirs = append(dirs, own)
	}
	return dirs
}

func (s *Sandbox) prepare() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrClosed
	}
	if s.jobs != nil {
		return nil
	}
	// A short path, since that of a socket may have only 104 bytes.
	temp, err := os.MkdirTemp("/tmp", "agent-")
	if err == nil {
		s.temp, s.jobs = paths.Resolve(temp), proc.NewLauncher(s.dirs.Dir, nil)
		s.surveyor = survey.New(survey.Scope{Dirs: s.dirs, Git: s.git})
	}
	return err
}

// WarmUp has nothing to do here.
func (s *Sandbox) WarmUp(func() string) {}

// Temp is the system's own, since Seatbelt cannot put one folder in place of another.
func (s *Sandbox) Temp(string) paths.Temp { return paths.Temp{} }

// Ports lists none, since commands listen on the system's own loopback.
func (s *Sandbox) Ports() []uint16 { return nil }

// Close ends whatever runs in the sandbox.
func (s *Sandbox) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.jobs != nil {
		s.jobs.Close()
		s.surveyor.Close()
		_ = os.RemoveAll(s.temp)
	}
}
