package host

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"agentrc/agent"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/suggest"
	"agentrc/tools/mcp"
)

// Line is one input, understood: a command with its arguments, or else a message.
type Line struct {
	Command *Command
	Args    string
	Message agent.Message
}

// Anytime reports whether the line is a command that may run during a turn.
func (l Line) Anytime() bool {
	return l.Command != nil && (l.Command.Anytime || slices.Contains(l.Command.AnytimeWith, l.Args))
}

// Parse reads an input. Unless the user typed it, it runs no shell command and attaches no file.
func (h *Host) Parse(input Input) (Line, error) {
	if input.parsed != nil {
		return *input.parsed, nil
	}
	trimmed := strings.TrimSpace(input.Text)
	if args, found := strings.CutPrefix(trimmed, "!"); found && input.Typed {
		i := slices.IndexFunc(h.commands, func(command Command) bool { return command.Bang })
		return Line{Command: &h.commands[i], Args: strings.TrimSpace(args)}, nil
	}
	if strings.HasPrefix(trimmed, "/") {
		line, err := parseCommand(h, trimmed, input.Typed)
		if err != nil || line.Command != nil {
			return line, err
		}
	}
	message := agent.Message{Text: input.Text}
	if input.Typed {
		message.Attach = h.attachments(input.Text)
	}
	return Line{Message: message}, nil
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
	// A word like /etc or, in a sentence, /api is a path. Any other is a slip.
	_, near := suggest.Nearest(word, known)
	_, noSuchPath := os.Lstat(word)
	if noSuchPath != nil && isCommandName(name) && (near || args == "") {
		return Line{}, frontend.Usagef("%w (/help lists the commands)", suggest.Unknown("command", word, known))
	}
	return Line{}, nil
}

func isCommandName(name string) bool {
	isOdd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	return !strings.ContainsFunc(name, isOdd)
}
