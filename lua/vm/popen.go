package vm

import (
	"context"
	"fmt"
	"io"
	"os"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
)

// command is the other end of a file from io.popen.
type command struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// popen starts line, with a pipe to its input or from its output. As in lua5.1,
// it may outlive the Lua call that started it; Close ends it.
func (v *VM) popen(L *lua.LState, line string, writing bool) (*file, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(v.alive)
	job := proc.Job{Argv: proc.Shell(line), Stdout: brokenPipe{theirs, cancel}, Stderr: v.output}
	if writing {
		ours, theirs = theirs, ours
		job.Stdin, job.Stdout = theirs, v.output
	} else {
		// The job cannot end while it is delivering output that Lua does not read.
		context.AfterFunc(ctx, func() { _ = theirs.Close() })
	}
	f, run := newFile(ours), v.prepare(L, job)
	f.command = &command{cancel, make(chan struct{})}
	done := f.command.done
	v.commands.Go(func() {
		defer close(done)
		defer cancel()
		defer theirs.Close()
		if _, err := run(ctx); err != nil && ctx.Err() == nil {
			fmt.Fprintf(v.output, "io.popen: %v\n", err)
		}
	})
	return f, nil
}

// brokenPipe ends a command that writes after Lua has stopped reading, as SIGPIPE would.
type brokenPipe struct {
	pipe io.Writer
	end  context.CancelFunc
}

func (b brokenPipe) Write(p []byte) (int, error) {
	n, err := b.pipe.Write(p)
	if err != nil {
		b.end()
	}
	return n, err
}
