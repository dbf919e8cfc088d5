// Command agent is a terminal coding agent that is programmed in Lua.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/acp"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/headless"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/repl"
	"agentrc/cmd/agent/internal/slash"
	"agentrc/internal/paths"
	"agentrc/lua/script"
)

// The exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitUnfinished  = 3
	exitInterrupted = 130
)

func main() {
	if script.Serve() {
		return
	}
	spareWidthTable(runewidth.DefaultCondition)
	// Catching SIGPIPE turns a closed stdout into an error, so that children are still ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := untilSignal(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	exitIfStuck(syscall.SIGTERM, syscall.SIGHUP)
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

// exitStatus is the status that Lua's agent.exit asked for.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func endingOf(err error) headless.Ending {
	if err == nil {
		return headless.Ending{Stop: event.Done}
	}
	ending := headless.Ending{Status: exitFailure, Stop: event.Failed, Reason: err.Error()}
	status, asked := errors.AsType[exitStatus](err)
	unfinished, stopped := errors.AsType[headless.UnfinishedError](err)
	switch {
	case asked && status != exitInterrupted:
		ending.Status, ending.Stop = int(status), headless.Exited
	case asked || errors.Is(err, context.Canceled):
		ending = headless.Ending{Status: exitInterrupted, Stop: event.Interrupted, Reason: "interrupted"}
	case errors.As(err, &frontend.UsageError{}):
		ending.Status, ending.Stop = exitUsage, headless.Misused
	case stopped:
		ending.Status, ending.Stop = exitUnfinished, unfinished.Stop
	}
	return ending
}

// report says how the run ended, on stderr and in the result, and returns the exit status.
func report(ui *headless.UI, err error) int {
	ending := endingOf(err)
	if err != nil && !errors.As(err, new(exitStatus)) {
		fmt.Fprintln(os.Stderr, "agent:", render.Safe(ending.Reason))
	}
	ui.Finish(ending)
	if ending.Status == 0 && ui.Format.IsJSON() && ui.Err() != nil {
		fmt.Fprintln(os.Stderr, "agent:", ui.Err())
		return exitFailure
	}
	return ending.Status
}

func run(ctx context.Context, args []string) (status int) {
	ui := &headless.UI{
		Stdout: os.Stdout, Stderr: os.Stderr,
		Terminal: isTerminal(os.Stdout), Watched: isTerminal(os.Stderr),
	}
	in, err := parseArgs(args)
	if err != nil {
		ui.Format = formatAskedFor(args)
		return report(ui, frontend.Usage(err))
	}
	if !in.help && !in.version {
		ui.Format = headless.Format(in.output)
		if err := in.checkOutputFlags(); err != nil {
			return report(ui, frontend.Usage(err))
		}
	}
	// A hook that opens /dev/stdout must not spoil the JSON.
	if ui.Format.IsJSON() || in.schema != "" {
		kept, err := divert(syscall.Stdout, os.Stderr)
		if err != nil {
			return report(ui, err)
		}
		ui.Stdout = kept
	}
	ctx, exit := context.WithCancelCause(ctx)
	defer exit(nil)
	in.Exit, ui.Abort = func(status int) { exit(exitStatus(status)) }, exit
	// At the prompt, Ctrl-C is a key; everywhere else it ends the program.
	interruptible, stop := untilSignal(ctx, os.Interrupt)
	defer stop()
	switch {
	case in.help:
		ui.Print(in.helpText())
	case in.version:
		ui.Print(versionText())
	case in.acp && len(in.words) > 0 && in.words[0] != acp.SetupCommand: // which an editor adds, to sign in
		err = frontend.Usage(fmt.Errorf("--acp does not go with %q; it only serves an editor", in.flags.Arg(0)))
	case len(in.words) > 0:
		exitIfStuck(os.Interrupt)
		err = runSubcommand(interruptible, in, ui)
	case in.acp:
		err = serveEditor(interruptible, in.Options)
	case in.takesOneTurn():
		exitIfStuck(os.Interrupt)
		in.Unattended = true
		err = runHeadless(interruptible, in, ui)
	default:
		err = runREPL(ctx, interruptible, in)
	}
	// Once the run is cut short, err only tells what was under way.
	lost, isLost := errors.AsType[lostTrajectoryError](err)
	cause := context.Cause(ctx)
	switch {
	case isLost && interruptible.Err() != nil:
		err = lost
	case errors.As(cause, new(exitStatus)) || ui.Err() != nil && errors.Is(ui.Err(), cause):
		err = cause
	case interruptible.Err() != nil && err != nil:
		err = context.Canceled
	default:
		err = errors.Join(err, ui.Err())
	}
	return report(ui, err)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// withHost ends whatever use started, however it returns.
func withHost(ctx context.Context, in *invocation, ui frontend.UI, use func(*host.Host) error) (err error) {
	var recorded *recording
	if in.trajectory != "" {
		recorded, err = in.record()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, recorded.save()) }()
	}
	h, err := host.Open(ctx, in.Options, ui, slash.Commands())
	if err != nil {
		return err
	}
	if plain, ok := ui.(*headless.UI); ok {
		plain.Attach(h)
	}
	defer func() {
		if recorded != nil {
			recorded.readAtClose(h)
		}
		err = errors.Join(err, h.Close())
	}()
	return use(h)
}

func runHeadless(ctx context.Context, in *invocation, ui *headless.UI) error {
	return withHost(ctx, in, ui, func(h *host.Host) error {
		if in.schema != "" {
			if err := ui.Require(paths.Abs("", in.Getenv("HOME"), in.schema)); err != nil {
				return err
			}
		}
		if err := h.StartForRequest(ctx); err != nil {
			return err
		}
		var piped string
		if !isTerminal(os.Stdin) {
			var err error
			piped, err = headless.ReadPiped(ctx, os.Stdin, os.Stderr)
			if err != nil {
				return err
			}
		}
		return ui.Run(ctx, h, in.prompt, piped)
	})
}

func runREPL(ctx, startup context.Context, in *invocation) error {
	terminal := repl.NewTerminal(os.Stdin, os.Stdout, in.Getenv)
	defer terminal.Close()
	return withHost(startup, in, terminal, func(h *host.Host) error {
		terminal.Attach(h)
		terminal.Greet(version, h.Dirs)
		if err := h.StartForPrompt(startup); err != nil {
			return err
		}
		return terminal.Run(ctx, h, in.prompt)
	})
}
