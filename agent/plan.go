package agent

import (
	"context"
	"errors"
	"strings"

	"agentrc/agent/event"
	"agentrc/permissions"
	"agentrc/tools"
)

type planArgs struct {
	Plan string `json:"plan" jsonschema:"in Markdown"`
}

func (a *Agent) exitPlanTool() tools.Tool {
	return tools.New(tools.Spec{
		Name:        tools.ExitPlanTool,
		Kind:        tools.KindMode,
		MainOnly:    true,
		NoScripts:   true,
		Description: "Only in plan mode: present the finished plan for the user's approval.",
	}, func(_ *tools.Env, args planArgs) (tools.Action, error) {
		switch {
		case a.live.Mode() != permissions.ModePlan:
			return tools.Action{}, errors.New("plan mode is not on, so no plan needs approval; go on with the task")
		case strings.TrimSpace(args.Plan) == "":
			return tools.Action{}, errors.New("the plan is empty")
		}
		return tools.Action{Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			return a.reviewPlan(ctx, execCtx.CallID, args.Plan)
		}}, nil
	})
}

func (a *Agent) reviewPlan(ctx context.Context, callID, plan string) (tools.Result, error) {
	answer, err := a.prompter.Ask(ctx, event.Question{
		Title: "Carry out this plan?", Body: plan, Format: event.Markdown,
		Call:    &event.AskingCall{Call: event.Call{ID: callID, Name: tools.ExitPlanTool}, Agent: a.recorder.Agent},
		Choices: a.planChoices(),
	})
	switch {
	case errors.Is(err, event.ErrNobody):
		a.endTurn(Outcome{Stop: event.Done, Answer: plan})
		return tools.Text("The plan was shown to the user, who has not approved it yet."), nil
	case err != nil:
		return tools.Result{}, errors.New("the user did not approve the plan")
	case answer.Key == "y":
		a.live.SetMode(a.live.ModeAfterPlan())
		return tools.Text("The user approved the plan. Carry it out."), nil
	case answer.Key == "a":
		a.live.SetMode(permissions.ModeAuto)
		return tools.Text("The user approved the plan. Carry it out."), nil
	case answer.Key == "e" && strings.TrimSpace(answer.Text) != "":
		a.live.SetMode(a.live.ModeAfterPlan())
		return tools.Text("The user edited the plan and approved this version. Carry it out.\n\n" + answer.Text), nil
	case strings.TrimSpace(answer.Text) == "":
		a.endTurn(Outcome{Stop: event.Done})
		return tools.Text("The user rejected the plan. Plan mode is still on."), nil
	default:
		return tools.Text("The user rejected the plan. Revise it. They said: " + answer.Text), nil
	}
}

// planChoices name the mode in which the plan would be carried out.
func (a *Agent) planChoices() []event.Choice {
	mode := a.live.ModeAfterPlan()
	choices := []event.Choice{{Key: "y", Label: "Yes, in " + string(mode) + " mode"}}
	if mode == permissions.ModeAsk {
		choices[0].Label = "Yes, and ask before each edit"
	}
	sandbox := a.Gate().Policy.Sandbox
	if mode != permissions.ModeAuto && sandbox != nil && sandbox.Check() == nil {
		choices = append(choices, event.Choice{Key: "a", Label: "Yes, in auto mode", Lasts: true})
	}
	return append(choices,
		event.Choice{Key: "e", Label: "Edit it first", Edits: true},
		event.Choice{Key: "n", Label: "No, keep planning", TakesText: true},
	)
}
