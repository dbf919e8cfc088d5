package app

import (
	"context"
	"errors"
	"slices"

	"agentrc/tools"
)

type terminalArgs struct {
	Action string `json:"action" jsonschema:"exit, or clear for a new session"`
}

func (a *App) terminalActionTool() tools.Tool {
	check := func(*tools.Env) error {
		if a.options.Unattended {
			return errors.New("this run has no terminal to act on; it ends with your answer")
		}
		return nil
	}
	return tools.New(tools.Spec{
		Name:        "terminal_action",
		MainOnly:    true,
		Check:       check,
		Description: "Exit or clear once this turn ends. Only when the user asks for that in words.",
	}, func(env *tools.Env, args terminalArgs) (tools.Action, error) {
		if err := check(env); err != nil {
			return tools.Action{}, err
		}
		if args.Action != "exit" && args.Action != "clear" {
			return tools.Action{}, errors.New("action must be exit or clear")
		}
		return tools.Action{Subject: args.Action, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
			a.followUp.Store(&args.Action)
			return tools.Text("That happens when this turn ends."), nil
		}}, nil
	})
}

// TakeFollowUp returns the built-in command that the model asked for in the last turn, if it did.
func (a *App) TakeFollowUp() (Line, bool) {
	name, commands := a.followUp.Swap(nil), a.builtinCommands()
	if name == nil {
		return Line{}, false
	}
	return Line{Command: &commands[slices.IndexFunc(commands, func(command Command) bool { return command.Name == *name })]}, true
}
