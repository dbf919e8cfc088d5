package lsp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sourcegraph/jsonrpc2"

	"agentrc/internal/proc"
	"agentrc/internal/text"
)

const (
	maxMessage = 32 << 20
	// maxUnread is how many messages may wait for a server to read them.
	maxUnread = 1024
	maxStderr = 1000
)

type runner func(context.Context, proc.Job) (proc.Exit, error)

// process is a running server as a jsonrpc2.ObjectStream. Writing to it never
// waits, so a server that has stopped reading cannot hold a call past its time.
type process struct {
	// Closing stop's context ends the process, and ended is closed once it has.
	stop  context.CancelCauseFunc
	ended chan struct{}
	// exitErr says why it ended. Read it after ended.
	exitErr error

	outbox chan []byte
	output *io.PipeReader
	budget io.LimitedReader
	reader *bufio.Reader
	stderr proc.Tail
}

func spawn(run runner, job proc.Job) *process {
	ctx, stop := context.WithCancelCause(context.Background())
	input, feed := io.Pipe()
	output, sink := io.Pipe()
	p := &process{stop: stop, ended: make(chan struct{}), outbox: make(chan []byte, maxUnread), output: output}
	p.budget.R, p.reader = output, bufio.NewReader(&p.budget)
	p.stderr.Limit = maxStderr
	job.Stdin, job.Stdout, job.Stderr = input, sink, &p.stderr
	go func() {
		for {
			select {
			case message := <-p.outbox:
				_, _ = feed.Write(message) // exitErr tells why not
			case <-p.ended:
				return
			}
		}
	}()
	go func() {
		exit, err := run(ctx, job)
		p.exitErr = cmp.Or(context.Cause(ctx), err)
		if p.exitErr == nil {
			p.exitErr = fmt.Errorf("it exited with status %d", exit.Code)
		}
		if said := text.OneLine(text.Valid(p.stderr.Words())); said != "" {
			p.exitErr = fmt.Errorf("%w, and last said: %s", p.exitErr, said)
		}
		close(p.ended)
		_, _ = feed.Close(), sink.Close()
	}()
	return p
}

func (p *process) alive() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// end returns once the process and all that it started have ended.
func (p *process) end(cause error) {
	p.stop(cause)
	_ = p.output.Close()
	<-p.ended
}

func (p *process) WriteObject(message any) error {
	var framed bytes.Buffer
	if err := (jsonrpc2.VSCodeObjectCodec{}).WriteObject(&framed, message); err != nil {
		return err
	}
	select {
	case p.outbox <- framed.Bytes():
	default:
		p.stop(errors.New("it stopped reading its input"))
	}
	return nil
}

func (p *process) ReadObject(message any) error {
	p.budget.N = maxMessage
	err := jsonrpc2.VSCodeObjectCodec{}.ReadObject(p.reader, message)
	switch {
	case err == nil || !p.alive():
	case p.budget.N == 0:
		p.stop(fmt.Errorf("it sent a message of over %d MB", maxMessage>>20))
	default:
		p.stop(fmt.Errorf("its output is not the Language Server Protocol (%w)", err))
	}
	return err
}

// Close is called by the connection, once it has failed.
func (p *process) Close() error {
	p.end(errors.New("its connection was closed"))
	return nil
}
