package agent

import (
	"context"
	"errors"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// maxNudges is how many replies in a row may be sent back as unusable.
const maxNudges = 2

// flaw is why a reply neither does work nor ends it.
type flaw struct {
	// nudge is for the model, and problem for the user. If nudging does not help, the turn ends with stop and advice.
	nudge, problem, advice string
	stop                   event.Stop
}

var (
	emptyReply = flaw{
		nudge:   "Your reply was empty. If work remains, make the next tool call; otherwise give your final answer.",
		problem: "the model's reply was empty",
		advice:  "; send the message again, or try another model",
		stop:    event.Failed,
	}
	callInText = flaw{
		nudge: "Nothing ran: you wrote a tool call as text. Make it again in your format for tool calls, " +
			"with no code fence. If it was only an example, answer again with it in a ```text block.",
		problem: "the model writes its tool calls as text, so nothing ran",
		advice:  "; check that the server has tool calling on, or try another model",
		stop:    event.Failed,
	}
	cutCall = flaw{
		nudge: "Your last tool call was cut off at the output limit, and did not run. " +
			"Do it in smaller calls: for a long file, write the first part and add the rest with edits.",
		problem: "the model's tool call was cut off at its output limit",
		stop:    event.Limited,
	}
	cutReasoning = flaw{
		nudge:   "Your reply reached the output limit before it said anything. Think less, and make one small step.",
		problem: "the reply was cut off at the model's output limit",
		stop:    event.Limited,
	}
)

// flawOf returns nil for a reply that can be used as it is.
func (t *turn) flawOf(ctx context.Context, reply llm.Response) *flaw {
	text, cut := reply.Message.Text(), reply.Stop == llm.StopLength
	blank := strings.TrimSpace(text) == ""
	switch {
	case reply.CutCall:
		return &cutCall
	case len(reply.Message.Calls()) > 0:
		return nil
	case blank && cut:
		return &cutReasoning
	case blank:
		return &emptyReply
	case t.agent.childParams.Bare, t.schema.Check != nil && t.schema.Check(text) == nil:
		return nil
	case !isCallInText(text, t.tools.Registry(ctx)):
		return nil
	case cut:
		return &cutCall
	default:
		return &callInText
	}
}

// nudge asks the model to try again, or ends the turn if it has been asked often enough.
func (t *turn) nudge(f flaw) *Outcome {
	t.nudges++
	if t.nudges > maxNudges {
		return t.end(f.stop, errors.New(f.problem+f.advice))
	}
	// agent.ask has no steps to spare.
	if t.agent.childParams.Bare {
		t.limitFrom = t.steps
	}
	t.recorder.Notifyf("Asking again, since %s.", f.problem)
	return t.tell(f.nudge)
}

// minStepsToWrapUp spares a subagent whose last step was always meant for its answer.
const minStepsToWrapUp = 3

// wrapUp asks a subagent that has one step left for what it has found, which would otherwise be lost.
func (t *turn) wrapUp() *Outcome {
	limit := t.agent.childParams.MaxSteps
	if limit < minStepsToWrapUp || t.steps-t.limitFrom != limit-1 {
		return nil
	}
	t.wrapsUp = true
	return t.tell("This is your last step, so make no more calls. " +
		"Say what you have found or done, and what is still open.")
}
