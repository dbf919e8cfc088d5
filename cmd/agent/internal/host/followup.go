package host

import (
	"context"
	"errors"

	"agentrc/tools"
)

type terminalArgs struct {
	Action string `json:"action" jsonschema:"exit, or clear for a new session"`
}

func terminalActionTool(h *Host) tools.Tool {
	spec := tools.Spec{
		Name:        "terminal_action",
		MainOnly:    true,
		Description: "Exit or clear once this turn ends. Only when the user asks for that in words.",
		Check: func(*tools.Env) error {
			if h.Options.Unattended {
				return errors.New("this run has no terminal to act on; it ends with your answer")
			}
			return nil
		},
	}
	return tools.New(spec, func(env *tools.Env, args terminalArgs) (tools.Action, error) {
		if err := spec.Check(env); err != nil {
			return tools.Action{}, err
		}
		if args.Action != "exit" && args.Action != "clear" {
			return tools.Action{}, errors.New("action must be exit or clear")
		}
		return tools.Action{Subject: args.Action, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
			h.followUp.Store(&args.Action)
			return tools.Text("That happens when this turn ends."), nil
		}}, nil
	})
}

// takeFollowUp returns the built-in command that the model has asked for, even where a skill has taken its name.
func (h *Host) takeFollowUp() *Input {
	name := h.followUp.Swap(nil)
	if name == nil {
		return nil
	}
	return new(h.BuiltInInput(*name))
}
