// Package slash holds the built-in slash commands.
package slash

import (
	"context"
	"slices"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/mcpcmd"
	"agentrc/internal/text"
)

// Commands lists the built-in slash commands, in the order of /help.
func Commands() []host.Command {
	return slices.Concat(
		group("Work", workCommands()),
		group("Changes", changeCommands()),
		group("Session", sessionCommands()),
		group("Show", reportCommands()),
		group("Settings", settingCommands()),
		[]host.Command{
			{Name: "help", Args: "[COMMAND|all]", Help: "Show commands and keys", Anytime: true, Run: helpCommand},
			{Name: "quit", Help: "Leave, as /exit does", Anytime: true, Run: exitCommand},
		},
	)
}

func group(name string, commands []host.Command) []host.Command {
	for i := range commands {
		commands[i].Group = name
	}
	return commands
}

// alone stands for a command with no arguments.
var alone = []string{""}

func workCommands() []host.Command {
	return []host.Command{
		{
			Name: "plan", Args: "[TASK]", Help: "Plan a task before anything changes; alone, turn that on or off",
			AnytimeWith: alone, SendsArgs: true, Run: planCommand,
		},
		{
			Name: "goal", Args: "[CONDITION]", Help: "Work until it is true; also pause, resume and clear",
			AnytimeWith: []string{"", "pause", "clear"}, Run: goalCommand,
		},
		{
			Name: "btw", Args: "QUESTION", Help: "Ask on the side, outside the conversation",
			BesideWith: []string{"*"}, Run: btwCommand,
		},
		{Name: "compact", Args: "[FOCUS]", Help: "Summarise the older messages", Run: compactCommand},
		{
			Name: "background", Args: "[cancel ID]", Help: "List or cancel background tasks",
			Anytime: true, Run: backgroundCommand,
		},
		{
			Name: "shell", Args: "COMMAND", Help: "Run a command and show it to the model; !COMMAND gets the terminal",
			TypedOnly: true, Bang: bangCommand, Run: shellCommand,
		},
	}
}

func changeCommands() []host.Command {
	return []host.Command{
		{Name: "diff", Help: "Show what this session has changed", BesideWith: alone, Run: diffCommand},
		{Name: "undo", Args: "[N] [all]", Help: "Take back the last turn, or N of them, with their files", Run: undoCommand},
		{Name: "redo", Args: "[all]", Help: "Take back an undo or a rewind", Run: redoCommand},
		{Name: "rewind", Help: "Go back to before any message", Yields: true, Run: rewindCommand},
	}
}

func sessionCommands() []host.Command {
	return []host.Command{
		{Name: "new", Help: "Start a new session", Yields: true, Run: clearCommand},
		{Name: "clear", Help: "Start a new session, as /new does", Run: clearCommand},
		{Name: "resume", Args: "[ID|NAME]", Help: "Return to a saved session", Run: resumeCommand},
		{Name: "fork", Help: "Go on in a copy of this session", Run: forkCommand},
		{Name: "rename", Args: "[NAME]", Help: "Name this session", Anytime: true, Yields: true, Run: renameCommand},
		{
			Name: "export", Args: "[FILE]", Help: "Write the conversation to a Markdown file",
			TypedOnly: true, Yields: true, Run: exportCommand,
		},
		{
			Name: "copy", Help: "Copy the last answer to the clipboard",
			BesideWith: alone, TypedOnly: true, Yields: true, Run: copyCommand,
		},
		{Name: "exit", Help: "Leave", Anytime: true, Run: exitCommand},
	}
}

func reportCommands() []host.Command {
	return []host.Command{
		{Name: "status", Help: "Show the session, the model and the mode", Anytime: true, Yields: true, Run: statusCommand},
		{Name: "usage", Help: "Show tokens and cost", Anytime: true, Run: usageCommand},
		{Name: "cost", Help: "Show tokens and cost, as /usage does", Anytime: true, Yields: true, Run: usageCommand},
		{Name: "context", Help: "Show what fills the context window", Anytime: true, Run: contextCommand},
		{Name: "tools", Help: "List the tools", BesideWith: alone, Run: toolsCommand},
		{Name: "skills", Help: "List the skills", Anytime: true, Run: skillsCommand},
		{Name: "cwd", Help: "Show the working folder", Anytime: true, Run: cwdCommand},
	}
}

func settingCommands() []host.Command {
	return []host.Command{
		{Name: "model", Args: "[PROVIDER] [MODEL]", Help: "Switch the model", Run: modelCommand},
		{Name: "effort", Args: "[LEVEL]", Help: "Set how hard the model reasons", Run: effortCommand},
		{Name: "mode", Args: "[MODE]", Help: "Show or set what runs without a prompt", Anytime: true, Run: modeCommand},
		{
			Name: "permissions", Args: "[revoke [N]]", Help: "Show or revoke what you have allowed",
			AnytimeWith: alone, Run: permissionsCommand,
		},
		{
			Name: "config", Args: "[OPTION [VALUE]]", Help: "Show the options, or change and save one",
			AnytimeWith: alone, UntypedWith: alone, Yields: true, Run: configCommand,
		},
		{Name: "login", Help: "Choose a provider, and sign in or give a key", Yields: true, Run: setupCommand},
		{
			Name: "setup", Args: "[OPTION VALUE]", Run: setupCommand,
			Help: "Save a provider, key and model, or effort, approval or attribution",
		},
		{
			Name: "mcp", Args: "[ACTION]", Help: "List MCP servers, or add, remove, enable, disable or log in to one",
			BesideWith: []string{"", "list", "help"}, UntypedWith: []string{"", "list", "help"}, Run: mcpCommand,
		},
		{Name: "lua", Args: "CODE", Help: "Run Lua in this session", TypedOnly: true, Yields: true, Run: luaCommand},
		{Name: "reload", Help: "Load the configuration again", Run: reloadCommand},
	}
}

func exitCommand(context.Context, *host.Host, string) error { return host.ErrExit }

func reloadCommand(ctx context.Context, h *host.Host, _ string) error {
	err := h.Reload(ctx, "")
	if err == nil {
		h.User.Notifyf("Reloaded %s.", text.Count(len(h.Config().Files), "file"))
	}
	return err
}

func luaCommand(ctx context.Context, h *host.Host, code string) error {
	if code == "" {
		return frontend.Usagef("give some code, as in /lua agent.session.usage")
	}
	return h.RunLua(ctx, code)
}

func mcpCommand(ctx context.Context, h *host.Host, args string) error {
	return mcpcmd.Run(ctx, h, text.Words(args))
}
