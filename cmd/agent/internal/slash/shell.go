package slash

import (
	"context"
	"fmt"
	"io"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/proc"
)

// shellCommand runs the user's own command. It passes no gate, and has no time limit.
func shellCommand(ctx context.Context, h *host.Host, line string) error {
	if line == "" {
		return frontend.Usagef("give a command, as in !git status")
	}
	current := h.Agent()
	shown, kept := h.User.CommandOutput(ctx), current.Env().NewOutput()
	capture := current.Env().NewCapture(kept, nil)
	output := io.MultiWriter(shown, capture)
	exit, err := h.Config().Launcher.Run(ctx, proc.Job{Argv: proc.Shell(line), Stdout: output, Stderr: output})
	shown.Flush()
	capture.Flush()
	text := kept.Finish("")
	ending := fmt.Sprintf("It exited with status %d.", exit.Code)
	switch {
	case ctx.Err() != nil:
		ending = "The user interrupted it."
	case err != nil:
		return err
	case exit.Code != 0:
		h.User.Warnf("exit status %d", exit.Code)
	}
	return current.Recorder().AddNote(fmt.Sprintf("The user ran a command. %s\n$ %s\n%s", ending, line, text))
}
