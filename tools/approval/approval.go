// Package approval holds the tool with which the model logs a consent that the user gave in chat.
package approval

import (
	"context"

	"agentrc/tools"
)

type approvalArgs struct {
	Action string `json:"action"`
	Detail string `json:"detail,omitempty"`
}

// Tool makes the tool whose calls put the user's consent into the log. It grants nothing.
func Tool() tools.Tool {
	return tools.New(tools.Spec{
		Name:        "record_approval",
		Description: "Log that the user agreed in chat to an action, before you take it.",
	}, func(_ *tools.Env, args approvalArgs) (tools.Action, error) {
		return tools.Action{Subject: args.Action, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
			return tools.Text("Recorded."), nil
		}}, nil
	})
}
