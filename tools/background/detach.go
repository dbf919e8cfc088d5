package background

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"agentrc/internal/proc"
	"agentrc/tools"
	"agentrc/tools/command"
)

// Detachable lets the user turn a running call of the command tool into a task.
func Detachable(tool tools.Tool, current func() *Manager) tools.Tool {
	return detachable{tool, current}
}

type detachable struct {
	tools.Tool
	current func() *Manager
}

func (t detachable) Prepare(env *tools.Env, args json.RawMessage) (tools.Action, error) {
	action, err := t.Tool.Prepare(env, args)
	if err != nil || env.ForScript { // a script would take the output so far for all of it
		return action, err
	}
	run := action.Run
	action.Run = func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		execCtx.Supervise = func(ctx context.Context, job proc.Job, launch runner) (proc.Exit, error) {
			return t.current().supervise(ctx, env, execCtx, job, launch)
		}
		return run(ctx, execCtx)
	}
	return action, nil
}

// foregroundRun is a command that a call waits for.
type foregroundRun struct {
	output redirect
	stop   context.CancelFunc
	// detach takes a request, which is answered on the channel that it brings.
	detach chan chan error
	// ended is closed once exit and err are set, and left once the call no longer waits.
	ended, left chan struct{}
	exit        proc.Exit
	err         error
}

// Detach turns the commands that calls are waiting for into tasks, and returns how many.
func (m *Manager) Detach() (detached int, err error) {
	m.mu.Lock()
	runs := slices.Clone(m.foreground)
	m.mu.Unlock()
	for _, run := range runs {
		answer := make(chan error)
		select {
		case run.detach <- answer:
			if err := <-answer; err != nil {
				return detached, err
			}
			detached++
		case <-run.left:
		}
	}
	return detached, nil
}

// supervise runs a job until it ends or is detached, which also lifts its time limit.
func (m *Manager) supervise(
	ctx context.Context, env *tools.Env, execCtx tools.ExecContext, job proc.Job, launch runner,
) (proc.Exit, error) {
	if ctx.Err() != nil {
		return launch(ctx, job)
	}
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	run := &foregroundRun{stop: stop, detach: make(chan chan error), ended: make(chan struct{}), left: make(chan struct{})}
	defer m.track(run)()
	var inBackground proc.Stopwatch
	callOutput := job.Stdout
	run.output.to(callOutput)
	job.Stdout, job.Stderr = &run.output, &run.output
	job.PauseFor(inBackground.Elapsed)
	go func() {
		defer close(run.ended)
		defer stop()
		run.exit, run.err = launch(lasting, job)
	}()
	execCtx.Sandbox = run.await
	for {
		select {
		case <-run.ended:
			return run.exit, run.err
		case <-ctx.Done():
			stop()
			<-run.ended
			return run.exit, run.err
		case answer := <-run.detach:
			run.output.to(nil)
			task, _, err := m.spawn(env, job.Line(), job.Dir, timing{}, execCtx)
			answer <- err
			if err == nil {
				inBackground.Start()
				return proc.Exit{}, command.Detached{Task: task.ID}
			}
			run.output.to(callOutput)
		}
	}
}

func (m *Manager) track(run *foregroundRun) (untrack func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.foreground = append(m.foreground, run)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.foreground = slices.DeleteFunc(m.foreground, func(other *foregroundRun) bool { return other == run })
		close(run.left)
	}
}

// await stands in for the start of a task's job: it gives that the rest of the output, and the end.
func (r *foregroundRun) await(ctx context.Context, job proc.Job) (proc.Exit, error) {
	r.output.to(job.Stdout)
	limited, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	defer context.AfterFunc(limited, r.stop)()
	<-r.ended
	if r.err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return proc.Exit{TimedOut: true}, nil
	}
	return r.exit, r.err
}

// redirect is a writer whose target can be changed. It holds what comes while it has none.
type redirect struct {
	mu     sync.Mutex
	target io.Writer
	held   bytes.Buffer
}

func (r *redirect) to(target io.Writer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = target
	if target != nil {
		_, _ = r.held.WriteTo(target) // a capture never fails
	}
}

func (r *redirect) Write(piece []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.target == nil {
		return r.held.Write(piece)
	}
	return r.target.Write(piece)
}
