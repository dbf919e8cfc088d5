package compact

import (
	"context"
	"errors"

	"agentrc/agent/event"
	"agentrc/agent/inference"
	"agentrc/agent/session"
	"agentrc/tools"
)

// Question is one about the conversation, which leaves nothing in it.
type Question struct {
	Purpose event.Purpose
	// Model is empty for the one in use.
	Model string
	// System is the system prompt for when the question is put with a transcript.
	System string
	Text   string
}

// Ask puts a question as an aside, which the provider's cache makes cheap. Another model
// has no such cache, and gets a transcript; so does the one in use if an aside will not do.
func Ask(ctx context.Context, a Agent, question Question) (string, error) {
	model := a.Model()
	if model.Parse(question.Model) == model.Parse("") {
		answer, err := model.Aside(ctx, question.Purpose, a.Recorder().Conversation().Messages, question.Text)
		if !errors.Is(err, inference.ErrNoAside) {
			return answer, err
		}
	}
	request := "<transcript>\n" + recent(a, question.Model) + "</transcript>\n" + question.Text
	return model.Complete(ctx, question.Purpose, question.Model, question.System, request)
}

// recent is a transcript of a's conversation that fits well within the window of model.
func recent(a Agent, model string) string {
	conversation := a.Recorder().Conversation()
	window := float64(a.Model().WindowOf(model))
	room := int(recentShare*window*conversation.BytesPerToken()) - session.SetupBytes(conversation.Setup)
	return elideMiddle(transcribe(conversation.Messages, tools.DefaultOutputLimit), max(room, maxResultBytes))
}
