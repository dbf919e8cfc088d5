package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"agentrc/cmd/agent/internal/cli"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/headless"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/mcpcmd"
	"agentrc/cmd/agent/internal/repl"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/tools"
)

type subcommand struct {
	maxArgs int
	run     func(ctx context.Context, a *host.Host, args []string) error
}

func (in *invocation) subcommands(ui *headless.UI) map[string]subcommand {
	return map[string]subcommand{
		"check": {0, func(ctx context.Context, a *host.Host, _ []string) error {
			err := a.Load(ctx)
			if err == nil {
				cli.Check(a)
			}
			return err
		}},
		"backtest": {0, func(ctx context.Context, a *host.Host, _ []string) error {
			if err := a.Load(ctx); err != nil {
				return err
			}
			return cli.Backtest(ctx, a)
		}},
		"explain": {1, in.explain},
		"run":     {math.MaxInt, func(ctx context.Context, a *host.Host, args []string) error { return runWorkflow(ctx, a, ui, args) }},
		"test":    {math.MaxInt, runTests},
		"trust":   {0, func(_ context.Context, a *host.Host, _ []string) error { return a.Project.Trust() }},
		"init":    {0, func(_ context.Context, a *host.Host, _ []string) error { return cli.Init(a) }},
		"login": {0, func(ctx context.Context, a *host.Host, _ []string) error {
			return a.Account().Login(ctx, in.newAccount)
		}},
		"logout": {1, func(ctx context.Context, a *host.Host, args []string) error {
			return a.Account().Logout(ctx, append(args, "")[0])
		}},
		"sessions": {math.MaxInt, func(_ context.Context, a *host.Host, args []string) error { return cli.Sessions(a, args) }},
		"mcp":      {math.MaxInt, func(ctx context.Context, a *host.Host, args []string) error { return mcpcmd.Run(ctx, a, args) }},
		"into": {1, func(_ context.Context, a *host.Host, args []string) error {
			path, err := executable()
			if err != nil {
				return err
			}
			return cli.Into(a, append(args, "")[0], path)
		}},
	}
}

// texts are the subcommands that only print, and so work with no home or working folder.
func (in *invocation) texts() map[string]func(args []string) (string, error) {
	return map[string]func([]string) (string, error){
		"version":    func([]string) (string, error) { return versionText(), nil },
		"help":       func([]string) (string, error) { return in.helpText(), nil },
		"completion": in.completion,
	}
}

// executable is the path by which the program was started. Unlike the one behind
// a package manager's link, it outlasts an upgrade.
func executable() (string, error) {
	found, err := exec.LookPath(os.Args[0])
	if err != nil {
		return os.Executable()
	}
	return filepath.Abs(found)
}

func runSubcommand(ctx context.Context, in *invocation, plain *headless.UI) error {
	name := in.flags.Arg(0)
	if text, only := in.texts()[name]; only {
		output, err := text(in.flags.Args()[1:])
		if output != "" {
			plain.Print(output)
		}
		return err
	}
	var ui frontend.UI = plain
	switch {
	case name == "login" && isTerminal(os.Stdin), name == "mcp" && isTerminal(os.Stdin) && isTerminal(os.Stdout):
		terminal := repl.NewTerminal(os.Stdin, os.Stdout, in.Getenv)
		defer terminal.Close()
		ui = terminal
	case (name == "run" || name == "test") && isTerminal(os.Stdin) && isTerminal(os.Stderr):
		terminal := repl.NewTerminal(os.Stdin, os.Stderr, in.Getenv)
		defer terminal.Close()
		terminal.OnCancel(func() { in.Exit(exitInterrupted) })
		plain.Asker = terminal
	}
	commands := in.subcommands(plain)
	command, known := commands[name]
	if !known {
		return frontend.Usage(fmt.Errorf(`%w. A prompt goes after -p, in quotes: agent -p "fix the tests"`,
			suggest.Unknown("command", name, wordsAfter(nil))))
	}
	// These would be swallowed from an unquoted command, such as rm -r x.
	args, turnFlag := in.flags.Args()[1:], slices.ContainsFunc([]string{"print", "resume", "session"}, in.flags.Changed) || in.Continue && name != "run"
	if turnFlag || len(args) > command.maxArgs {
		hint := "see agent --help"
		if name == "explain" {
			hint = `put the command in quotes: agent explain "git push origin"`
		}
		return frontend.Usage(fmt.Errorf("too many arguments for agent %s; %s", name, hint))
	}
	return withHost(in, ui, func(a *host.Host) error { return command.run(ctx, a, args) })
}

func runWorkflow(ctx context.Context, a *host.Host, ui *headless.UI, args []string) error {
	if len(args) == 0 {
		return frontend.Usage(errors.New("run what? Give a Lua file, as in agent run review.lua"))
	}
	path, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	if err := a.Load(ctx); err != nil {
		return err
	}
	return ui.RunWorkflow(ctx, a, path, args[1:])
}

func runTests(ctx context.Context, a *host.Host, args []string) error {
	var paths []string
	for _, arg := range args {
		path, err := filepath.Abs(arg)
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}
	if err := a.Load(ctx); err != nil {
		return err
	}
	passed, err := cli.Test(ctx, a, paths)
	if err == nil && !passed {
		return exitStatus(exitFailure) // the summary stays the last line
	}
	return err
}

func (in *invocation) explain(ctx context.Context, a *host.Host, args []string) error {
	tool, arguments := in.tool, append(args, "{}")[0]
	if tool == "" {
		if len(args) == 0 {
			return frontend.Usage(errors.New(`explain what? Give a command, as in agent explain "git push", or --tool NAME JSON`))
		}
		tool, arguments = tools.CommandTool, string(text.JSON(map[string]string{"command": args[0]}))
	}
	if err := a.Load(ctx); err != nil {
		return err
	}
	return cli.Explain(ctx, a, tool, arguments)
}
