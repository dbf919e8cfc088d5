// Package slash holds the built-in slash commands.
package slash

import (
	"context"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/mcpcmd"
	"agentrc/internal/text"
)

// Commands lists the built-in slash commands.
func Commands() []host.Command {
	exit := func(context.Context, *host.Host, string) error { return host.ErrExit }
	return []host.Command{
		{Name: "help", Help: "Show commands and keys", Anytime: true, Run: helpCommand},
		{Name: "plan", Help: "Turn plan mode on or off", Anytime: true, Run: planCommand},
		{Name: "mode", Args: "[MODE]", Help: "Show or set what runs without a prompt", Anytime: true, Run: modeCommand},
		{Name: "permissions", Args: "[revoke [N]]", Help: "Show or revoke what you have allowed", Run: permissionsCommand},
		{Name: "model", Args: "[PROVIDER] [MODEL]", Help: "Switch the model", Run: modelCommand},
		{Name: "effort", Args: "[LEVEL]", Help: "Set how hard the model reasons", Run: effortCommand},
		{
			Name: "setup", Args: "[OPTION VALUE]", Run: setupCommand,
			Help: "Save a provider, key and model, or effort, approval or attribution",
		},
		{Name: "diff", Help: "Show what this session has changed", Run: diffCommand},
		{Name: "undo", Args: "[N] [all]", Help: "Take back the last turn, or N of them, with their files", Run: undoCommand},
		{Name: "redo", Args: "[all]", Help: "Take back an undo", Run: redoCommand},
		{Name: "clear", Help: "Start a new session", Run: clearCommand},
		{Name: "resume", Args: "[ID]", Help: "Return to a saved session", Run: resumeCommand},
		{Name: "fork", Help: "Go on in a copy of this session", Run: forkCommand},
		{
			Name: "goal", Args: "[CONDITION]", Help: "Work until it is true; also pause, resume and clear",
			AnytimeWith: []string{"", "pause", "clear"}, Run: goalCommand,
		},
		{Name: "btw", Args: "QUESTION", Help: "Ask on the side, outside the conversation", Run: btwCommand},
		{Name: "compact", Args: "[FOCUS]", Help: "Summarise the older messages", Run: compactCommand},
		{
			Name: "background", Args: "[cancel ID]", Help: "List or cancel background tasks",
			Anytime: true, Run: backgroundCommand,
		},
		{Name: "usage", Help: "Show tokens and cost", Anytime: true, Run: usageCommand},
		{Name: "context", Help: "Show what fills the context window", Anytime: true, Run: contextCommand},
		{Name: "tools", Help: "List the tools", Run: toolsCommand},
		{Name: "skills", Help: "List the skills", Anytime: true, Run: skillsCommand},
		{
			Name: "mcp", Args: "[ACTION]", Help: "List MCP servers, or add, remove, enable, disable or log in to one",
			UntypedWith: []string{"", "list", "help"}, Run: mcpCommand,
		},
		{
			Name: "shell", Args: "COMMAND", Help: "Run a command and show it to the model; also !COMMAND",
			TypedOnly: true, Bang: true, Run: shellCommand,
		},
		{Name: "reload", Help: "Load the configuration again", Run: reloadCommand},
		{Name: "cwd", Help: "Show the working folder", Anytime: true, Run: cwdCommand},
		{Name: "exit", Help: "Leave", Anytime: true, Run: exit},
		{Name: "quit", Help: "Leave", Anytime: true, Run: exit},
	}
}

func helpCommand(_ context.Context, h *host.Host, _ string) error {
	var rows [][]string
	for _, command := range h.Commands() {
		rows = append(rows, []string{strings.TrimSpace("/" + command.Name + " " + command.Args), command.Help})
	}
	keys := [][]string{
		{"Enter", "Send; during a turn, steer it"},
		{`Alt-Enter, Ctrl-J, \ Enter`, "New line"},
		{"Tab", "Complete /commands and @paths; @path attaches the file"},
		{"Up, Down, Ctrl-R", "Move through or search earlier messages"},
		{"Ctrl-G", "Write the message in $EDITOR"},
		{"Shift-Tab", "Next mode"},
		{"Ctrl-B", "List background tasks"},
		{"Esc, Ctrl-C", "Stop the turn"},
		{"Ctrl-D, Ctrl-C twice", "Leave"},
	}
	width := h.User.Width()
	h.User.Print("Commands\n" + frontend.Table(width, rows) + "\n\nKeys\n" + frontend.Table(width, keys))
	return nil
}

func reloadCommand(ctx context.Context, h *host.Host, _ string) error {
	err := h.Reload(ctx, "")
	if err == nil {
		h.User.Notifyf("Reloaded %s.", text.Count(len(h.Config().Files), "file"))
	}
	return err
}

func mcpCommand(ctx context.Context, h *host.Host, args string) error {
	return mcpcmd.Run(ctx, h, text.Words(args))
}
