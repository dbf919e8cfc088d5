package host

import (
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/suggest"
	"agentrc/tools/mcp"
)

// Line is one input, understood: a command with its arguments, or else a message.
type Line struct {
	Command *Command
	Args    string
	Message agent.Message
	// Missed lists the @paths of the message that name no file.
	Missed []string
}

// Anytime reports whether the line is a command that may run during a turn.
func (l Line) Anytime() bool {
	return l.Command != nil && (l.Command.Anytime || slices.Contains(l.Command.AnytimeWith, l.Args))
}

// runsBeside reports whether the line is a command that takes a while, but need not wait for a turn's end.
func (l Line) runsBeside() bool {
	return l.Command != nil &&
		(slices.Contains(l.Command.BesideWith, l.Args) || slices.Contains(l.Command.BesideWith, "*"))
}

func (l Line) asTyped() string { return strings.TrimSpace("/" + l.Command.Name + " " + l.Args) }

// messageOf gives the message for the prompt that the line's skill has returned.
func (l Line) messageOf(result config.SkillResult) agent.Message {
	return agent.Message{Text: result.Text, Command: l.asTyped(), Pin: result.Pin, Settings: result.Settings}
}

// bareWords are what people type without a slash, and the commands that they mean.
var bareWords = map[string]string{"exit": "exit", "quit": "exit", "?": "help", "/?": "help"}

// Parse reads an input. Unless the user typed it, it runs no shell command and attaches no file.
func (h *Host) Parse(input Input) (Line, error) {
	if input.parsed != nil {
		return *input.parsed, nil
	}
	trimmed := strings.TrimSpace(input.Text)
	if args, found := strings.CutPrefix(trimmed, "!"); found && input.Typed && !startsWithPastedProse(input) {
		i := slices.IndexFunc(h.commands, func(command Command) bool { return command.Bang != nil })
		command := h.commands[i]
		command.Run = command.Bang
		return Line{Command: &command, Args: strings.TrimSpace(args)}, nil
	}
	if name, found := bareWords[trimmed]; found && input.Typed {
		return Line{Command: h.builtIn(name)}, nil
	}
	var line Line
	if strings.HasPrefix(trimmed, "/") {
		var err error
		line, err = parseCommand(h, trimmed, input.Typed)
		if err != nil || line.Command != nil && !line.Command.SendsArgs {
			return line, err
		}
	}
	line.Message.Text = input.Text
	if line.Command != nil {
		line.Message.Text = line.Args
	}
	if input.Typed {
		line.Message.Attach, line.Missed = h.attachments(line.Message.Text, input.Pasted)
	}
	return line, nil
}

// startsWithPastedProse tells a text that opens with a ! of its own, such as Markdown's image, from a pasted !COMMAND.
func startsWithPastedProse(input Input) bool {
	first, _, hasMore := strings.Cut(strings.TrimSpace(input.Text), "\n")
	return slices.ContainsFunc(input.Pasted, func(pasted string) bool {
		start, _, isLong := strings.Cut(strings.TrimSpace(pasted), "\n")
		return strings.HasPrefix(first, start) && (hasMore && isLong || strings.HasPrefix(start, "!["))
	})
}

// parseCommand gives no command and no error for a message that merely starts with a slash.
func parseCommand(h *Host, typedText string, typed bool) (Line, error) {
	word := strings.Fields(typedText)[0]
	name, args := word[1:], strings.TrimSpace(typedText[len(word):])
	var known []string
	for _, command := range h.Commands() {
		known = append(known, "/"+command.Name)
		switch {
		case command.Name != name:
		case command.TypedOnly && !typed:
			return Line{}, frontend.Usagef("%s works only when typed at the prompt", word)
		case command.UntypedWith != nil && !typed && !slices.Contains(command.UntypedWith, args):
			return Line{}, frontend.Usagef("%s changes things only when typed at the prompt", word)
		default:
			return Line{Command: &command, Args: args}, nil
		}
	}
	// Its server may not have started yet.
	if h.Config().MCP.MayPrompt(name) {
		return Line{Command: new(promptCommand(h, mcp.Prompt{Name: name})), Args: args}, nil
	}
	if _, err := os.Lstat(word); name != "" && (err == nil || !isCommandName(name)) {
		return Line{}, nil
	}
	if command, err := pluginCommand(h.Commands(), name); command != nil || err != nil {
		return Line{Command: command, Args: args}, err
	}
	const hint = "/help lists the commands; to send it as a message, put another word first"
	return Line{}, frontend.Usagef("%w (%s)", suggest.Unknown("command", word, known), hint)
}

// isCommandName tells /deploy and /team:deploy from /api/users and from a comment's /*.
func isCommandName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return (unicode.IsLetter(first) || unicode.IsDigit(first)) && !strings.Contains(name, "/")
}
