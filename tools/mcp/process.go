package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"agentrc/internal/proc"
	"agentrc/internal/text"
)

const (
	// exitGrace is how long a server has to exit by itself once its input is closed.
	exitGrace = 200 * time.Millisecond
	// pipeGrace bounds the wait for a stderr that a detached child holds open.
	pipeGrace  = 50 * time.Millisecond
	stderrKept = 600
)

// process is a running server. Reading it reads its standard output.
type process struct {
	cmd    *exec.Cmd
	wait   func() error
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr proc.Tail

	lineSize int
	silence  sync.Once
	silent   chan struct{} // closed when its output ends
	readErr  error         // why it ended
	stopped  chan struct{} // closed when it has been waited for
}

func startProcess(server Server, launcher *proc.Launcher) (*process, error) {
	job := proc.Job{Argv: append([]string{server.Command}, server.Args...), Dir: server.Dir}
	for name, value := range server.Env {
		job.Env = append(job.Env, name+"="+value)
	}
	p := &process{
		cmd:     launcher.Command(context.Background(), job),
		silent:  make(chan struct{}),
		stopped: make(chan struct{}),
	}
	p.stderr.Limit = stderrKept
	p.cmd.Stderr, p.cmd.WaitDelay = &p.stderr, pipeGrace
	var err error
	p.stdin, err = p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	p.stdout, err = p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.wait, err = launcher.Start(p.cmd)
	return p, err
}

func (p *process) Read(buffer []byte) (int, error) {
	n, err := p.stdout.Read(buffer)
	p.lineSize += n
	if bytes.IndexByte(buffer[:n], '\n') >= 0 {
		p.lineSize = 0
	} else if p.lineSize > maxMessage {
		err = transport.ErrMessageTooLarge
	}
	if err != nil {
		p.markSilent(err)
	}
	return n, err
}

// watch ends the output of a server that has exited, which a process that it started may hold open.
// A program that exits with success before the server is ready has only launched it.
func (p *process) watch(ready func() bool) {
	succeeded := proc.AwaitExit(p.cmd)
	if succeeded && !ready() {
		return
	}
	select {
	case <-p.silent:
	case <-time.After(exitGrace): // for its last words
		_ = p.stdout.Close()
	}
}

func (p *process) markSilent(err error) {
	p.silence.Do(func() {
		p.readErr = err
		close(p.silent)
	})
}

// stop closes the server's input, as the protocol asks, and after grace ends whatever is left.
func (p *process) stop(grace time.Duration) {
	_ = p.stdin.Close()
	select {
	case <-p.silent:
	case <-time.After(grace):
	}
	_ = p.cmd.Cancel()
	_ = p.wait()
	p.markSilent(io.EOF)
	close(p.stopped)
}

// exitReport says how a server that was stopped came to its end.
func (p *process) exitReport() error {
	if !errors.Is(p.readErr, io.EOF) && !errors.Is(p.readErr, os.ErrClosed) {
		return fmt.Errorf("stopped: %w", p.readErr)
	}
	return fmt.Errorf("ended (%v)%s", p.cmd.ProcessState, p.stderrTail())
}

// stderrTail is the end of stderr as a clause, or nothing.
func (p *process) stderrTail() string {
	if said := p.stderr.Words(); len(said) > 0 {
		return "; stderr: " + text.Valid(said)
	}
	return ""
}
