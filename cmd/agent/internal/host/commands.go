package host

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/tools/mcp"
	"agentrc/tools/skills"
)

// ErrExit is how a command asks the front end to leave.
var ErrExit = errors.New("exit")

// Command is a slash command.
type Command struct {
	Name, Args, Help string
	// Anytime commands may run during a turn; the others wait for its end.
	Anytime bool
	// AnytimeWith lists the arguments with which another command may.
	AnytimeWith []string
	// BesideWith lists the arguments with which a command that takes a while runs beside a turn. "*" is any.
	BesideWith []string
	// TypedOnly commands do not run from -p, whose prompt may be someone else's text.
	TypedOnly bool
	// UntypedWith, if set, lists the only arguments with which another command runs from -p.
	UntypedWith []string
	// Bang is set for the one command that !TEXT stands for, and then runs in the place of Run.
	Bang func(ctx context.Context, h *Host, args string) error
	// SendsArgs commands have their arguments sent as a message, once they have run.
	SendsArgs bool
	// Yields marks one that gives way even to a SKILL.md, since users may already have a skill of that name.
	Yields bool
	// Group is the row of /help in which a built-in command stands.
	Group string

	// Run is set for a built-in command, and Skill for any other.
	Run   func(ctx context.Context, h *Host, args string) error
	Skill *config.Skill
}

// Commands lists the slash commands. A skill takes the place of a built-in
// command of its name, so that a new built-in never breaks a configuration.
func (h *Host) Commands() []Command {
	commands := slices.Clone(h.commands)
	for _, skill := range h.AllSkills() {
		commands = slices.DeleteFunc(commands, func(command Command) bool { return command.Name == skill.Name })
		commands = append(commands, Command{Name: skill.Name, Args: skill.Hint, Help: skill.Description, Skill: &skill})
	}
	for _, serverPrompt := range h.Config().MCP.Prompts() {
		commands = append(commands, promptCommand(h, serverPrompt))
	}
	return commands
}

// BuiltInInput runs the built-in command of a name, even where a skill has taken that.
func (h *Host) BuiltInInput(name string) Input { return Input{parsed: &Line{Command: h.builtIn(name)}} }

func (h *Host) builtIn(name string) *Command {
	return &h.commands[slices.IndexFunc(h.commands, func(command Command) bool { return command.Name == name })]
}

// AllSkills adds to the Lua skills each SKILL.md that the user may invoke. One
// of those needs no trust, and so takes the place of no command but one that yields.
func (h *Host) AllSkills() []config.Skill {
	all := slices.Clone(h.Config().Skills)
	found, _ := h.Skills.List() // a turn reports the problems
	for _, skill := range found {
		taken := slices.ContainsFunc(h.Config().Skills, func(s config.Skill) bool { return s.Name == skill.Name }) ||
			slices.ContainsFunc(h.commands, func(c Command) bool { return c.Name == skill.Name && !c.Yields })
		if skill.UserInvocable && !taken {
			all = append(all, markdownSkill(h, skill))
		}
	}
	return all
}

// BuiltIn is the source of what the user did not configure.
const BuiltIn = "built in"

func markdownSkill(h *Host, skill skills.Skill) config.Skill {
	source := BuiltIn
	if filepath.IsAbs(skill.Path) {
		source = h.Dirs.Show(skill.Path)
	}
	return config.Skill{
		Name:        skill.Name,
		Description: frontend.Clip(skill.Description, 60),
		Source:      source,
		Hint:        frontend.Clip(skill.ArgumentHint, 30),
		Run: func(ctx context.Context, args string) (config.SkillResult, error) {
			return h.invoke(ctx, skill.Name, args)
		},
	}
}

// promptCommand sends an MCP server's prompt as the user's message.
func promptCommand(h *Host, serverPrompt mcp.Prompt) Command {
	run := func(ctx context.Context, args string) (config.SkillResult, error) {
		message, err := h.Config().MCP.Expand(ctx, serverPrompt.Name, args)
		return config.SkillResult{Text: message, Prompt: true}, err
	}
	return Command{
		Name:  serverPrompt.Name,
		Args:  serverPrompt.Usage,
		Help:  frontend.Clip(serverPrompt.Description, 60),
		Skill: &config.Skill{Run: run},
	}
}
