package slash

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/proc"
)

// shellRunner runs the user's own command. That passes no gate, and has no time limit.
type shellRunner func(ctx context.Context, h *host.Host, line string, record io.Writer) (proc.Exit, error)

func shellCommand(ctx context.Context, h *host.Host, line string) error {
	return runAndNote(ctx, h, line, runPiped)
}

func bangCommand(ctx context.Context, h *host.Host, line string) error {
	return runAndNote(ctx, h, line, runInTerminal)
}

func runAndNote(ctx context.Context, h *host.Host, line string, run shellRunner) error {
	if line == "" {
		return frontend.Usagef("give a command, as in !git status")
	}
	current := h.Agent()
	kept := current.Env().NewOutput()
	capture := current.Env().NewCapture(kept, nil)
	exit, err := run(ctx, h, line, capture)
	capture.Flush()
	text := kept.Finish("")
	ending := fmt.Sprintf("It exited with status %d.", exit.Code)
	switch {
	case ctx.Err() != nil || exit.Code == 128+int(syscall.SIGINT):
		ending = "The user interrupted it."
	case err != nil:
		return err
	case exit.Code != 0:
		h.User.Warnf("exit status %d", exit.Code)
	}
	return current.Recorder().AddNote(fmt.Sprintf("The user ran a command. %s\n$ %s\n%s", ending, line, text))
}

func runPiped(ctx context.Context, h *host.Host, line string, record io.Writer) (proc.Exit, error) {
	shown := h.User.CommandOutput(ctx)
	defer shown.Flush()
	output := io.MultiWriter(shown, record)
	return h.Config().Launcher.Run(ctx, proc.Job{Argv: proc.Shell(line), Stdout: output, Stderr: output})
}

func runInTerminal(ctx context.Context, h *host.Host, line string, record io.Writer) (exit proc.Exit, err error) {
	lender, ok := h.User.UI.(frontend.Lender)
	if !ok {
		return runPiped(ctx, h, line, record)
	}
	job := proc.Job{
		// The end of the shell hangs its terminal up, which would end what the line has started with &.
		Argv: proc.Shell("trap '' HUP; " + line),
		// A pager would keep from the model what the user has not scrolled to.
		Env: []string{"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat"},
	}
	lendErr := lender.Lend(&mainScreen{out: record}, func(terminal *os.File) {
		job.Terminal = terminal
		exit, err = h.Config().Launcher.Run(ctx, job)
	})
	if errors.Is(lendErr, frontend.ErrNoTerminal) {
		return runPiped(ctx, h, line, record)
	}
	return exit, errors.Join(lendErr, err)
}

// mainScreen leaves out what a program such as an editor draws on the alternate screen.
type mainScreen struct {
	out       io.Writer
	alternate bool
}

func (s *mainScreen) Write(output []byte) (int, error) {
	for rest, switches := output, true; switches; {
		sequence := "\x1b[?1049h"
		if s.alternate {
			sequence = "\x1b[?1049l"
		}
		var before []byte
		before, rest, switches = bytes.Cut(rest, []byte(sequence))
		if !s.alternate {
			_, _ = s.out.Write(bytes.ReplaceAll(before, []byte("\r\n"), []byte("\n"))) // a capture never fails
		}
		s.alternate = s.alternate != switches
	}
	return len(output), nil
}
