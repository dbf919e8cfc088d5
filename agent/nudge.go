package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// maxNudges is how many replies in a row may be sent back as unusable.
const maxNudges = 2

// flaw is why a reply neither does work nor ends it.
type flaw struct {
	// nudge is for the model. stop and problem end the turn if it does not help.
	nudge   string
	stop    event.Stop
	problem string
}

var (
	emptyReply = flaw{
		"Your reply was empty. If work remains, make the next tool call; otherwise give your final answer.",
		event.Failed, "the model's reply was empty; send the message again, or try another model",
	}
	callInText = flaw{
		"Nothing ran: you wrote a tool call as text. Make it again in your format for tool calls, with no code fence. " +
			"If it was only an example, answer again with it in a ```text block.",
		event.Failed, "the model writes its tool calls as text, so nothing ran; check that the server has tool calling on, or try another model",
	}
	cutCall = flaw{
		"Your last tool call was cut off at the output limit, and did not run. " +
			"Do it in smaller calls: for a long file, write the first part and add the rest with edits.",
		event.Limited, "the model's tool call was cut off at its output limit",
	}
	cutReasoning = flaw{
		"Your reply reached the output limit before it said anything. Think less, and make one small step.",
		event.Limited, "the reply was cut off at the model's output limit",
	}
)

// flawOf returns nil for a reply that can be used as it is.
func (a *Agent) flawOf(ctx context.Context, t *turn, reply llm.Response) *flaw {
	text, cut := reply.Message.Text(), reply.Stop == llm.StopLength
	blank := strings.TrimSpace(text) == ""
	switch {
	case reply.Stop == llm.StopRefusal:
		return nil
	case reply.CutCall:
		return &cutCall
	case len(reply.Message.Calls()) > 0:
		return nil
	case blank && cut:
		return &cutReasoning
	case blank:
		return &emptyReply
	case a.bare || t.form.Check != nil && t.form.Check(text) == nil || !isCallInText(text, a.Tools(ctx)):
		return nil
	case cut:
		return &cutCall
	default:
		return &callInText
	}
}

// nudge asks the model to try again, or ends the turn if it has been asked often enough.
func (a *Agent) nudge(t *turn, f flaw) *Outcome {
	t.nudges++
	if t.nudges > maxNudges {
		return t.end(f.stop, errors.New(f.problem))
	}
	// agent.ask has no steps to spare.
	if a.bare {
		t.counted = t.steps
	}
	brief, _, _ := strings.Cut(f.problem, ";")
	a.Notify(fmt.Sprintf("Asking again, since %s.", brief))
	if err := a.Tell(f.nudge); err != nil {
		return t.end(event.Failed, err)
	}
	t.owed = true
	return nil
}

// minStepsToWrapUp spares a subagent whose last step was always meant for its answer.
const minStepsToWrapUp = 3

// wrapUp asks a subagent that has one step left for what it has found, which would otherwise be lost.
func (a *Agent) wrapUp(t *turn) error {
	if a.maxSteps < minStepsToWrapUp || t.steps-t.counted != a.maxSteps-1 {
		return nil
	}
	t.wrapsUp = true
	return a.Tell("This is your last step, so make no more calls. Say what you have found or done, and what is still open.")
}
