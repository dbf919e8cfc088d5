package app

import (
	"context"
	"fmt"
	"io"

	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/proc"
)

// shellCommand runs the user's own command. It passes no gate, and has no time limit.
func (a *App) shellCommand(ctx context.Context, line string) error {
	if line == "" {
		return usagef("give a command, as in !git status")
	}
	current := a.Agent()
	shown, kept := a.commandOutput(ctx), current.Env().NewOutput()
	capture := current.Env().NewCapture(kept, nil)
	output := io.MultiWriter(shown, capture)
	exit, err := a.launcher.Run(ctx, proc.Job{Argv: proc.Shell(line), Stdout: output, Stderr: output})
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
		a.warn("exit status %d", exit.Code)
	}
	return current.Tell(fmt.Sprintf("The user ran a command. %s\n$ %s\n%s", ending, line, text))
}

// commandOutput shows nothing once ctx has ended, although a full pipe may be left to read.
func (a *App) commandOutput(ctx context.Context) *lineWriter {
	show, showUnfinished := a.ui.Print, func(string) {}
	if console, ok := a.ui.(Console); ok {
		show, showUnfinished = console.PrintOutput, console.ShowUnfinished
	}
	return &lineWriter{
		show: func(lines string) {
			if ctx.Err() == nil {
				show(render.LastDrawn(lines))
			}
		},
		showUnfinished: func(line string) { showUnfinished(render.LastDrawn(line)) },
	}
}
