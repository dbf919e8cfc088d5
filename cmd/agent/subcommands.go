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

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/acp"
	"agentrc/cmd/agent/internal/cli"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/headless"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/mcpcmd"
	"agentrc/cmd/agent/internal/plugincmd"
	"agentrc/cmd/agent/internal/repl"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/tools"
)

type subcommand struct {
	maxArgs int
	run     func(ctx context.Context, h *host.Host, args []string) error
}

func (in *invocation) subcommands(ui *headless.UI) map[string]subcommand {
	return map[string]subcommand{
		"check": {0, func(ctx context.Context, h *host.Host, _ []string) error {
			err := h.Load(ctx)
			if err == nil {
				cli.Check(h)
			}
			return err
		}},
		"backtest": {0, func(ctx context.Context, h *host.Host, _ []string) error {
			if err := h.Load(ctx); err != nil {
				return err
			}
			return cli.Backtest(ctx, h)
		}},
		"explain": {1, in.explain},
		"run": {math.MaxInt, func(ctx context.Context, h *host.Host, args []string) error {
			return runWorkflow(ctx, h, ui, args)
		}},
		"test":           {math.MaxInt, runTests},
		"trust":          {0, func(ctx context.Context, h *host.Host, _ []string) error { return h.Trust(ctx) }},
		"init":           {0, func(_ context.Context, h *host.Host, _ []string) error { return cli.Init(h) }},
		acp.SetupCommand: {0, runSetup},
		"login": {0, func(ctx context.Context, h *host.Host, _ []string) error {
			return h.Account().Login(ctx, in.newAccount)
		}},
		"logout": {1, func(ctx context.Context, h *host.Host, args []string) error {
			return h.Account().Logout(ctx, firstOr(args, ""))
		}},
		"sessions": {math.MaxInt, func(_ context.Context, h *host.Host, args []string) error {
			return cli.Sessions(h, args)
		}},
		"plugin": {math.MaxInt, plugincmd.Run},
		"mcp":    {math.MaxInt, mcpcmd.Run},
		"into": {1, func(_ context.Context, h *host.Host, args []string) error {
			path, err := executable()
			if err != nil {
				return err
			}
			return cli.Into(h, firstOr(args, ""), path)
		}},
	}
}

func firstOr(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}

// texts are the subcommands that only print, and so work with no home or working folder.
func (in *invocation) texts() map[string]func(args []string) (string, error) {
	return map[string]func([]string) (string, error){
		"version":    func([]string) (string, error) { return versionText(), nil },
		"help":       func([]string) (string, error) { return in.helpText(), nil },
		"completion": in.completion,
		"bundled":    cli.Bundled,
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
	case name == "login" && isTerminal(os.Stdin),
		(name == "mcp" || name == "plugin" || name == acp.SetupCommand) && isTerminal(os.Stdin) && isTerminal(os.Stdout):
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
		return frontend.Usage(fmt.Errorf(`%w (a message goes in quotes, and has several words: agent "fix the tests")`,
			suggest.Unknown("command", name, wordsAfter(nil))))
	}
	if in.Worktree != nil && name != "run" {
		return frontend.Usagef("--worktree does not go with agent %s", name)
	}
	args := in.flags.Args()[1:]
	// These would be swallowed from an unquoted command, such as rm -r x.
	turnFlag := slices.ContainsFunc([]string{"print", "resume", "session"}, in.flags.Changed) ||
		in.Continue && name != "run"
	if turnFlag || len(args) > command.maxArgs {
		hint := "see agent --help"
		if name == "explain" {
			hint = `put the command in quotes: agent explain "git push origin"`
		}
		return frontend.Usage(fmt.Errorf("too many arguments for agent %s; %s", name, hint))
	}
	return withHost(ctx, in, ui, func(h *host.Host) error { return command.run(ctx, h, args) })
}

func runSetup(ctx context.Context, h *host.Host, _ []string) error {
	if err := h.Load(ctx); err != nil {
		return err
	}
	ref, err := h.Config().Models.Guide(ctx, "Choose a provider")
	if errors.Is(err, event.ErrNobody) {
		return frontend.Usagef("agent setup needs a terminal")
	}
	if err == nil {
		h.User.Print("Set up: " + ref.String())
	}
	return err
}

func runWorkflow(ctx context.Context, h *host.Host, ui *headless.UI, args []string) error {
	if len(args) == 0 {
		return frontend.Usage(errors.New("run what? Give a Lua file, as in agent run review.lua"))
	}
	path, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	if err := h.Load(ctx); err != nil {
		return err
	}
	return ui.RunWorkflow(ctx, h, path, args[1:])
}

func runTests(ctx context.Context, h *host.Host, args []string) error {
	var paths []string
	for _, arg := range args {
		path, err := filepath.Abs(arg)
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}
	passed, err := cli.Test(ctx, h, paths)
	if err == nil && !passed {
		return exitStatus(exitFailure) // the summary stays the last line
	}
	return err
}

func (in *invocation) explain(ctx context.Context, h *host.Host, args []string) error {
	tool, arguments := in.tool, firstOr(args, "{}")
	if tool == "" {
		if len(args) == 0 {
			return frontend.Usagef(`explain what? Give a command, as in agent explain "git push", or --tool NAME JSON`)
		}
		tool, arguments = tools.CommandTool, string(text.JSON(map[string]string{"command": args[0]}))
	}
	if err := h.Load(ctx); err != nil {
		return err
	}
	return cli.Explain(ctx, h, tool, arguments)
}
