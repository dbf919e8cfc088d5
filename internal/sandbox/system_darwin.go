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

func (b *Sandbox) start() error {
	var complaint strings.Builder
	job := proc.Job{Argv: []string{"/usr/bin/true"}, Dir: "/", Stderr: &complaint}
	exit, err := b.run(context.Background(), job, writeNothing)
	if err == nil && exit.Code != 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	if err != nil {
		return fmt.Errorf("sandbox-exec does not work here (%w); inside another sandbox, pass --no-sandbox", err)
	}
	return nil
}

func (b *Sandbox) run(ctx context.Context, job proc.Job, r rights) (proc.Exit, error) {
	if err := b.prepare(); err != nil {
		return proc.Exit{Code: -1}, err
	}
	env, err := b.environ(r, b.temp)
	if err != nil {
		return proc.Exit{Code: -1}, err
	}
	scope := seatbelt.Scope{Dirs: b.dirs, Bounds: b.bounds(), Roots: b.roots(), Writable: r == writeRoots}
	if r != writeNothing {
		scope.Scratch = []string{b.temp, b.cacheDir(r)}
	}
	if scope.Writable {
		b.mu.Lock()
		scope.GitPrograms = b.surveyor.GitPrograms()
		b.mu.Unlock()
	}
	job.Argv = append([]string{sandboxExec, "-p", seatbelt.Profile(scope), "--"}, job.Argv...)
	job.Env = slices.Concat(b.launcher.Environ(), env, []string{"PWD=" + job.Dir}, job.Env)
	return b.jobs.Run(ctx, job)
}

func (b *Sandbox) prepare() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return ErrClosed
	}
	if b.jobs != nil {
		return nil
	}
	// A short path, since that of a socket may have only 104 bytes.
	temp, err := os.MkdirTemp("/tmp", "agent-")
	if err == nil {
		b.temp, b.jobs = paths.Resolve(temp), proc.NewLauncher(b.dirs.Dir, nil)
		b.surveyor = survey.New(survey.Scope{Dirs: b.dirs, Git: b.git})
	}
	return err
}

// Close ends whatever runs in the sandbox.
func (b *Sandbox) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.jobs != nil {
		b.jobs.Close()
		b.surveyor.Close()
		_ = os.RemoveAll(b.temp)
	}
}
