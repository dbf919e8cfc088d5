// Command agent is a terminal coding agent that is programmed in Lua.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/term"

	"agentrc/cmd/agent/internal/app"
	"agentrc/cmd/agent/internal/headless"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/repl"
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
	// Start-up then ends before the first collection, which would take more memory than it frees.
	debug.SetGCPercent(135)
	// Catching SIGPIPE turns a closed stdout into an error, so that children are still ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	os.Exit(report(err))
}

// exitStatus is the status that Lua's agent.exit asked for.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// report explains err on stderr and returns the exit status.
func report(err error) int {
	if err == nil {
		return 0
	}
	if status, asked := errors.AsType[exitStatus](err); asked {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "agent: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, "agent:", render.Safe(err.Error()))
	switch {
	case errors.As(err, &app.UsageError{}):
		return exitUsage
	case errors.As(err, &headless.UnfinishedError{}):
		return exitUnfinished
	default:
		return exitFailure
	}
}

func run(ctx context.Context, args []string) error {
	in, err := parseArgs(args)
	if err != nil {
		return app.Usage(err)
	}
	ctx, exit := context.WithCancelCause(ctx)
	defer exit(nil)
	in.Exit = func(status int) { exit(exitStatus(status)) }
	// At the prompt, Ctrl-C is a key; everywhere else it ends the program.
	interruptible, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	ui := &headless.UI{Stdout: os.Stdout, Stderr: os.Stderr, Terminal: isTerminal(os.Stdout)}
	switch {
	case in.help:
		ui.Print(in.helpText())
	case in.version:
		ui.Print(versionText())
	case in.flags.NArg() > 0:
		err = runSubcommand(interruptible, in, ui)
	case in.acp:
		err = serveEditor(interruptible, in.Options)
	case in.flags.Changed("print") || !isTerminal(os.Stdin):
		err = runHeadless(interruptible, in, ui)
	default:
		err = runREPL(ctx, interruptible, in)
	}
	if status, asked := errors.AsType[exitStatus](context.Cause(ctx)); asked {
		return status
	}
	if interruptible.Err() != nil && err != nil {
		return context.Canceled
	}
	return errors.Join(err, ui.Err())
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// withApp ends whatever use started, however it returns.
func withApp(in *invocation, ui app.UI, use func(*app.App) error) (err error) {
	a, err := app.Locate(in.Options, ui)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	return use(a)
}

func loadAndStart(ctx context.Context, a *app.App) error {
	if err := a.Load(ctx); err != nil {
		return err
	}
	return a.Start(ctx)
}

func runHeadless(ctx context.Context, in *invocation, ui *headless.UI) error {
	return withApp(in, ui, func(a *app.App) error {
		if err := loadAndStart(ctx, a); err != nil {
			return err
		}
		var piped string
		if !isTerminal(os.Stdin) {
			var err error
			if piped, err = headless.ReadPiped(ctx, os.Stdin, os.Stderr); err != nil {
				return err
			}
		}
		return ui.Run(ctx, a, in.prompt, piped)
	})
}

func runREPL(ctx, startup context.Context, in *invocation) error {
	terminal := repl.NewTerminal(os.Stdin, os.Stdout, in.Getenv)
	defer terminal.Close()
	return withApp(in, terminal, func(a *app.App) error {
		terminal.Greet(version, a.Place)
		if err := loadAndStart(startup, a); err != nil {
			return err
		}
		return terminal.Run(ctx, a, !in.NoSession)
	})
}
