package dryrun

import (
	"context"

	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/llm"
	"agentrc/permissions"
	"agentrc/tools"
)

// Fakes stand in for the tools, the user and the model.
type Fakes struct {
	gate.DryRun
	UI    event.UI
	Model Model
}

// Inert returns fakes that do nothing, and tell report what a hook wanted of them.
func Inert(report func(effect string)) Fakes {
	return Fakes{
		DryRun: gate.DryRun{
			Assume:    func(*permissions.Query) {},
			Evaluated: func(gate.Evaluation) {},
			Result: func(call tools.Call) tools.Result {
				report("call " + call.Name + " " + call.Args)
				return tools.Result{}
			},
		},
		UI: Nobody{},
		Model: func(llm.Request) ([]llm.Part, error) {
			report("ask the model")
			return nil, nil
		},
	}
}

// Model gives the reply to a request, whichever provider it is for.
type Model func(llm.Request) ([]llm.Part, error)

// Stream implements llm.Provider.
func (m Model) Stream(_ context.Context, request llm.Request, _ func(llm.Part)) (llm.Response, error) {
	parts, err := m(request)
	// max_cost stops a run whose replies come with no count.
	return llm.Response{Message: llm.Message{Parts: parts}, Stop: llm.StopEnd, Usage: llm.Usage{Input: 1, Output: 1}}, err
}

// Models implements llm.Provider.
func (Model) Models(context.Context) ([]string, error) { return nil, nil }

// Nobody is a front end that shows nothing and has no one to ask.
type Nobody struct{}

// Emit implements event.UI.
func (Nobody) Emit(event.Event) {}

// Ask implements event.UI.
func (Nobody) Ask(context.Context, event.Question) (event.Answer, error) {
	return event.Answer{}, event.ErrNobody
}

// Pick implements event.UI.
func (Nobody) Pick(context.Context, string, []string) (int, error) { return 0, event.ErrNobody }

// Input implements event.UI.
func (Nobody) Input(context.Context, string) (string, error) { return "", event.ErrNobody }
