// Package proc is the only place that starts a process. A child gets no
// provider credentials and not the user's terminal, and is ended with all that it started.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"agentrc/internal/intercept"
	"agentrc/internal/mask"
	"agentrc/internal/paths"
)

// Launcher starts the processes of one agent. It is safe for concurrent use.
type Launcher struct {
	// Secrets masks the credentials and the other secrets of the environment.
	Secrets mask.Masker

	dir     string
	environ []string

	*children
	// passed names the credentials that children may have. mu guards it.
	passed []string
}

// children is what a launcher shares with its forks.
type children struct {
	sessions sessions
	// launchDir is the folder that NewLauncher was given.
	launchDir paths.Anchor

	mu   sync.Mutex
	keys []string
	// withheld are the other secrets that no child gets.
	withheld []string
}

// NewLauncher starts processes in dir, with environ less its credentials.
func NewLauncher(dir string, environ []string) *Launcher {
	l := &Launcher{dir: dir, environ: environ, children: &children{launchDir: paths.NewAnchor(dir)}}
	l.maskEnviron()
	return l
}

// Fork returns a launcher for another configuration, which passes on and masks only what that asks
// for. The processes of both end together, and a key that one withholds, the other does too.
func (l *Launcher) Fork() *Launcher {
	fork := &Launcher{dir: l.dir, environ: l.environ, children: l.children}
	fork.maskEnviron()
	return fork
}

// Job is a program to run to its end.
type Job struct {
	Argv []string
	// Dir is the working folder; empty means the launcher's.
	Dir string
	// Env holds NAME=value entries that are added, unfiltered.
	Env []string
	// Stdin is empty if nil.
	Stdin io.Reader
	// Stdout and Stderr are discarded if nil. If they are the same writer, it
	// gets both streams in order. Neither is written to after Run returns.
	Stdout, Stderr io.Writer
	// Terminal, if set, takes the place of all three, and is the controlling terminal of the job's session.
	Terminal *os.File
	// Timeout, if not zero, bounds the run.
	Timeout time.Duration
	// Paused, if set, is a clock that runs only while the time-out should not.
	Paused func() time.Duration
	// Scratch gives a job that is confined to reading a temporary folder and a cache to write.
	Scratch bool
	// Temp is the folder that a job which is confined to the workspace finds at /tmp.
	Temp string
	// Keeper, if set, hears of each change that such a job is about to make, and so do the processes that it leaves.
	Keeper intercept.Keeper
}

// Exit says how a job ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal, as a shell reports it.
	Code     int
	TimedOut bool
	// Note, if set, tells what a sandbox did about the job.
	Note string
}

// Shell is the argument list that runs line in bash.
func Shell(line string) []string { return []string{"bash", "-c", "--", line} }

// Git describes a run of git outside the sandbox. A confined command may have written the
// repository's configuration, so git starts no monitor, and no fetch to fill in what is missing.
// Hooks and filters are the caller's concern.
func Git(dir string, args ...string) Job {
	return Job{
		Argv: append([]string{"git", "-c", "core.fsmonitor="}, args...),
		Env:  []string{"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1"},
		Dir:  dir,
	}
}

// Line gives the job as a person would have typed it.
func (j Job) Line() string {
	if last := j.Argv[len(j.Argv)-1]; slices.Equal(j.Argv, Shell(last)) {
		return last
	}
	return strings.Join(j.Argv, " ")
}

// Command describes a child in a session of its own, for a caller that must
// start and wait for it itself. Ending ctx, or calling its Cancel, ends every
// process in that session, provided that the child has not been waited for.
func (l *Launcher) Command(ctx context.Context, job Job) *exec.Cmd {
	dir := job.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(l.dir, dir)
	}
	dir = l.Follow(dir)
	env := append(append(l.Environ(), "PWD="+dir), job.Env...)
	program, err := locate(job.Argv, dir, env)
	cmd := exec.CommandContext(ctx, program)
	if err != nil {
		cmd.Err = err
	}
	cmd.Args, cmd.Dir, cmd.Env = job.Argv, dir, env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(syscall.Signal(0)); errors.Is(err, os.ErrProcessDone) {
			return err
		}
		end(cmd.Process.Pid)
		return nil
	}
	return cmd
}

// locate finds the program on the child's PATH, which need not be ours.
func locate(argv []string, dir string, env []string) (string, error) {
	if len(argv) == 0 || argv[0] == "" {
		return "", errors.New("no program to run")
	}
	// Left to exec, a missing folder is reported as a missing program.
	if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("cannot run %s: the working folder %s does not exist", argv[0], dir)
	}
	if strings.Contains(argv[0], "/") {
		return argv[0], nil
	}
	path, isSet := LookupEnv(env, "PATH")
	if !isSet {
		return argv[0], nil
	}
	for folder := range FoldersWith(path, argv[0]) {
		return filepath.Join(folder, argv[0]), nil
	}
	return "", fmt.Errorf("cannot run %s: %w", argv[0], exec.ErrNotFound)
}

// FoldersWith yields the folders of a PATH that hold the program. It passes over
// relative ones, which would let a project supply its own bash or rg.
func FoldersWith(path, program string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, folder := range filepath.SplitList(path) {
			if _, err := exec.LookPath(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) && !yield(folder) {
				return
			}
		}
	}
}

// Run runs job and returns when its own process exits, whatever that left
// running. The error is nil unless it could not start or ctx ended.
func (l *Launcher) Run(ctx context.Context, job Job) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{Code: -1}, err
	}
	limited, stop := context.WithCancel(ctx)
	defer stop()
	if job.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = job.withTimeout(limited)
		defer cancel()
	}
	cmd := l.Command(context.Background(), job)
	var streams streams
	defer streams.finish()
	session, err := l.sessions.add(cmd, func() error { return streams.start(cmd, job) }, stop)
	if err != nil {
		return Exit{Code: -1}, err
	}

	ended := make(chan struct{})
	spare := context.AfterFunc(limited, func() {
		end(cmd.Process.Pid)
		close(ended)
	})
	code, err := awaitExit(cmd.Process.Pid)
	if spare() {
		l.sessions.linger(session)
		return Exit{Code: code}, err
	}
	<-ended
	l.sessions.remove(session)
	timedOut := ctx.Err() == nil && errors.Is(context.Cause(limited), context.DeadlineExceeded)
	return Exit{Code: code, TimedOut: timedOut}, ctx.Err()
}

// Close ends the launcher's jobs and whatever they left running. The launcher stays usable.
func (l *Launcher) Close() {
	l.sessions.close()
	l.launchDir.Close()
}

// Follow returns dir or, if that is the launcher's own folder and has been renamed, its new path.
func (l *Launcher) Follow(dir string) string { return l.launchDir.Follow(dir) }
