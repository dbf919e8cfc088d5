package acp

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/text"
)

// commands lists the slash commands that work in an editor.
func (t *thread) commands() []host.Command {
	return slices.DeleteFunc(t.host.Commands(), func(command host.Command) bool {
		return command.TypedOnly || insteadOf(host.Line{Command: &command}) != ""
	})
}

// offerCommands lists the slash commands, if they have changed.
func (t *thread) offerCommands() {
	var offered []sdk.AvailableCommand
	for _, command := range t.commands() {
		entry := sdk.AvailableCommand{Name: command.Name, Description: command.Help}
		hint := command.Args
		if command.Skill != nil && hint == "" {
			hint = "[TEXT]"
		}
		if hint != "" {
			entry.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: hint}}
		}
		offered = append(offered, entry)
	}
	if listed := string(text.JSON(offered)); listed != t.offered {
		t.offered = listed
		list := sdk.SessionAvailableCommandsUpdate{AvailableCommands: offered}
		t.update(sdk.SessionUpdate{AvailableCommandsUpdate: &list})
	}
}

// help leaves out the terminal's keys, and the commands that need a terminal.
func (t *thread) help() {
	var lines []string
	for _, command := range t.commands() {
		usage := strings.TrimSpace("/" + command.Name + " " + command.Args)
		lines = append(lines, fmt.Sprintf("- `%s` %s", usage, plain(command.Help)))
	}
	t.PrintAnswer(strings.Join(lines, "\n"))
}

// insteadOf says what to do in place of a command that an editor cannot have.
// An editor's thread is one session for good, and has no way to ask for a key.
func insteadOf(line host.Line) string {
	if line.Command == nil || line.Command.Skill != nil {
		return ""
	}
	switch line.Command.Name {
	case "clear", "new":
		return "begin a new thread"
	case "resume":
		return "open the session from the editor's history"
	case "exit", "quit":
		return "close the thread"
	case "setup", "login":
		if line.Args != "" {
			return ""
		}
		return `run "agent ` + line.Command.Name + `" in a terminal, then /reload here`
	case "fork":
		return `run "agent --resume" in a terminal, and use it there`
	default:
		return ""
	}
}

// checkCommand refuses a command that cannot work in an editor.
func checkCommand(line host.Line) error {
	if instead := insteadOf(line); instead != "" {
		return frontend.Usagef("/%s does not work in an editor; %s", line.Command.Name, instead)
	}
	return nil
}
