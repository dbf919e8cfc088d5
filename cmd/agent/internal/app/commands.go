package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/internal/suggest"
	"agentrc/tools/mcp"
)

// ErrExit is how a command asks the front end to leave.
var ErrExit = errors.New("exit")

// Command is a slash command.
type Command struct {
	Name, Args, Help string
	// Anytime commands may run during a turn; the others wait for its end.
	Anytime bool
	// anytimeWith lists the arguments with which another command may.
	anytimeWith []string
	// TypedOnly commands do not run from -p, whose prompt may be someone else's text.
	TypedOnly bool
	// untypedWith, if set, lists the only arguments with which another command runs from -p.
	untypedWith []string

	run   func(ctx context.Context, args string) error
	skill *config.Skill
}

func (a *App) builtinCommands() []Command {
	exit := func(context.Context, string) error { return ErrExit }
	return []Command{
		{Name: "help", Help: "Show commands and keys", Anytime: true, run: a.helpCommand},
		{Name: "plan", Help: "Turn plan mode on or off", Anytime: true, run: a.planCommand},
		{Name: "mode", Args: "[MODE]", Help: "Show or set what runs without a prompt", Anytime: true, run: a.modeCommand},
		{Name: "permissions", Args: "[revoke [N]]", Help: "Show or revoke what you have allowed", run: a.permissionsCommand},
		{Name: "model", Args: "[PROVIDER] [MODEL]", Help: "Switch the model", run: a.modelCommand},
		{Name: "effort", Args: "[LEVEL]", Help: "Set how hard the model reasons", run: a.effortCommand},
		{Name: "setup", Args: "[OPTION VALUE]", Help: "Save a provider, key and model, or effort, approval or attribution", run: a.setupCommand},
		{Name: "diff", Help: "Show what this session has changed", run: a.diffCommand},
		{Name: "undo", Args: "[N]", Help: "Take back the last turn, or N of them, with their files", run: a.undoCommand},
		{Name: "redo", Help: "Take back an undo", run: a.redoCommand},
		{Name: "clear", Help: "Start a new session", run: a.clearCommand},
		{Name: "resume", Args: "[ID]", Help: "Return to a saved session", run: a.resumeCommand},
		{Name: "fork", Help: "Go on in a copy of this session", run: a.forkCommand},
		{Name: "goal", Args: "[CONDITION]", Help: "Work until it is true; also pause, resume and clear", anytimeWith: []string{"", "pause", "clear"}, run: a.goalCommand},
		{Name: "btw", Args: "QUESTION", Help: "Ask on the side, outside the conversation", run: a.btwCommand},
		{Name: "compact", Args: "[FOCUS]", Help: "Summarise the older messages", run: a.compactCommand},
		{Name: "background", Args: "[cancel ID]", Help: "List or cancel background tasks", Anytime: true, run: a.backgroundCommand},
		{Name: "usage", Help: "Show tokens and cost", Anytime: true, run: a.usageCommand},
		{Name: "context", Help: "Show what fills the context window", Anytime: true, run: a.contextCommand},
		{Name: "tools", Help: "List the tools", run: a.toolsCommand},
		{Name: "skills", Help: "List the skills", Anytime: true, run: a.skillsCommand},
		{Name: "mcp", Args: "[ACTION]", Help: "List MCP servers, or add, remove, enable, disable or log in to one", untypedWith: []string{"", "list", "help"}, run: a.mcpCommand},
		{Name: "shell", Args: "COMMAND", Help: "Run a command and show it to the model; also !COMMAND", TypedOnly: true, run: a.shellCommand},
		{Name: "reload", Help: "Load the configuration again", run: a.reloadCommand},
		{Name: "cwd", Help: "Show the working folder", Anytime: true, run: a.cwdCommand},
		{Name: "exit", Help: "Leave", Anytime: true, run: exit},
		{Name: "quit", Help: "Leave", Anytime: true, run: exit},
	}
}

// Commands lists the slash commands. A skill takes the place of a built-in
// command of its name, so that a new built-in never breaks a configuration.
func (a *App) Commands() []Command {
	commands := a.builtinCommands()
	for _, skill := range a.allSkills(a.Agent().Config()) {
		commands = slices.DeleteFunc(commands, func(command Command) bool { return command.Name == skill.Name })
		commands = append(commands, Command{Name: skill.Name, Args: skill.Hint, Help: skill.Description, skill: &skill})
	}
	for _, prompt := range a.lastServers.Load().Prompts() {
		commands = append(commands, a.promptCommand(prompt))
	}
	return commands
}

// allSkills adds to the Lua skills each SKILL.md that the user may invoke. One
// of those needs no trust, and so takes the place of no other command.
func (a *App) allSkills(cfg *config.Config) []config.Skill {
	all, builtin := slices.Clone(cfg.Skills), a.builtinCommands()
	found, _ := a.skills.List() // a turn reports the problems
	for _, skill := range found {
		if !skill.UserInvocable || slices.ContainsFunc(cfg.Skills, func(s config.Skill) bool { return s.Name == skill.Name }) ||
			slices.ContainsFunc(builtin, func(c Command) bool { return c.Name == skill.Name }) {
			continue
		}
		source := builtIn
		if filepath.IsAbs(skill.Path) {
			source = a.Dirs.Show(skill.Path)
		}
		all = append(all, config.Skill{Name: skill.Name, Description: clip(skill.Description, 60), Source: source, Hint: clip(skill.ArgumentHint, 30), Run: func(_ context.Context, args string) (config.SkillResult, error) {
			text, err := a.skills.Expand(skill.Name, args)
			return config.SkillResult{Text: text, Prompt: true, Pin: "skill:" + skill.Name}, err
		}})
	}
	return all
}

// Line is one input, understood: a command with its arguments, or else a message.
type Line struct {
	Command *Command
	Args    string
	Message agent.Message
}

// Anytime reports whether the line is a command that may run during a turn.
func (l Line) Anytime() bool {
	return l.Command != nil && (l.Command.Anytime || slices.Contains(l.Command.anytimeWith, l.Args))
}

// Parse reads an input. Unless the user typed it, it runs no shell command and attaches no file.
func (a *App) Parse(text string, typed bool) (Line, error) {
	trimmed := strings.TrimSpace(text)
	if command, found := strings.CutPrefix(trimmed, "!"); found && typed {
		return Line{Command: &Command{Args: "COMMAND", run: a.shellCommand}, Args: strings.TrimSpace(command)}, nil
	}
	message := Line{Message: agent.Message{Text: text}}
	word := trimmed
	if end := strings.IndexFunc(trimmed, unicode.IsSpace); end >= 0 {
		word = trimmed[:end]
	}
	name, slashed := strings.CutPrefix(word, "/")
	var names []string
	var commands []Command
	if slashed {
		commands = a.Commands()
	}
	args := strings.TrimSpace(trimmed[len(word):])
	for _, command := range commands {
		switch names = append(names, "/"+command.Name); {
		case command.Name != name:
		case command.TypedOnly && !typed:
			return Line{}, usagef("%s works only when typed at the prompt", word)
		case command.untypedWith != nil && !typed && !slices.Contains(command.untypedWith, args):
			return Line{}, usagef("%s changes things only when typed at the prompt", word)
		default:
			return Line{Command: &command, Args: args}, nil
		}
	}
	// Its server may not have started yet.
	if slashed && a.lastServers.Load().MayPrompt(name) {
		return Line{Command: new(a.promptCommand(mcp.Prompt{Name: name})), Args: args}, nil
	}
	// A word like /etc or, in a sentence, /api is a path. Any other is a slip.
	_, near := suggest.Nearest(word, names)
	if _, err := os.Lstat(word); slashed && err != nil && isCommandName(name) && (near || word == trimmed) {
		return Line{}, usagef("%w (/help lists the commands)", suggest.Unknown("command", word, names))
	}
	if typed {
		message.Message.Attach = a.attachments(text)
	}
	return message, nil
}

func isCommandName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' })
}

// Do carries a line out, and returns the message for the model if it gives one.
func (a *App) Do(ctx context.Context, line Line) (*agent.Message, error) {
	switch command := line.Command; {
	case command == nil:
		return &line.Message, nil
	case command.skill != nil:
		defer a.Agent().Scripted(strings.TrimSpace("/" + command.Name + " " + line.Args))()
		result, err := command.skill.Run(a.Agent().Context(ctx), line.Args)
		switch {
		case err != nil:
			return nil, err
		case result.Prompt:
			return &agent.Message{Text: result.Text, Pin: result.Pin}, nil
		case result.Text != "":
			a.ui.Print(result.Text)
		}
		return nil, nil
	case command.Args == "" && line.Args != "":
		return nil, usagef("/%s takes nothing after it", command.Name)
	default:
		return nil, command.run(ctx, line.Args)
	}
}

func (a *App) helpCommand(context.Context, string) error {
	var rows [][]string
	for _, command := range a.Commands() {
		rows = append(rows, []string{strings.TrimSpace("/" + command.Name + " " + command.Args), command.Help})
	}
	a.ui.Print("Commands\n" + table(a.ui.Width(), rows) + "\n\nKeys\n" + table(a.ui.Width(), [][]string{
		{"Enter", "Send; during a turn, steer it"},
		{`Alt-Enter, Ctrl-J, \ Enter`, "New line"},
		{"Tab", "Complete /commands and @paths; @path attaches the file"},
		{"Up, Down, Ctrl-R", "Move through or search earlier messages"},
		{"Ctrl-G", "Write the message in $EDITOR"},
		{"Shift-Tab", "Next mode"},
		{"Ctrl-B", "List background tasks"},
		{"Esc, Ctrl-C", "Stop the turn"},
		{"Ctrl-D, Ctrl-C twice", "Leave"},
	}))
	return nil
}
