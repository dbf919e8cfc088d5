package agent

import (
	"cmp"
	"context"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/inference"
	"agentrc/agent/llm"
)

// requestReply sends the conversation to the model and records its reply.
func (t *turn) requestReply(ctx context.Context) (llm.Response, error) {
	if err := t.model.ResolveModel(ctx); err != nil {
		return llm.Response{}, err
	}
	if err := t.sections.PinSystemPrompt(ctx); err != nil {
		return llm.Response{}, err
	}
	if err := t.sections.Update(ctx); err != nil {
		return llm.Response{}, err
	}
	response, err := t.sendWithinWindow(ctx)
	if t.steps == 1 && t.isMain() && t.blamesContent(err) {
		response, err = t.recoverFrom(ctx, err)
	}
	if err != nil {
		return response, err
	}
	return response, t.recorder.Record(event.Reply{Response: response})
}

// send gets a reply to messages, and shows it as it comes.
func (t *turn) send(ctx context.Context, messages []llm.Message) (llm.Response, error) {
	request := inference.Request{Ref: t.agent.live.Model(), Fallback: t.fallback}
	request.Request = t.model.RequestFor(t.recorder.Conversation().Setup, messages)
	var shown strings.Builder
	request.Watcher.Retry = func(llm.Wait) {
		shown.Reset()
		t.early.Drop()
	}
	request.Watcher.Call = func(call llm.Part) { t.early.Start(ctx, t.callOf(call)) }
	request.Watcher.Delta = func(part llm.Part) {
		if part.Kind == llm.PartDraft {
			t.recorder.Show(event.Draft{Name: part.Name, Args: part.Args})
			return
		}
		if part.Kind == llm.PartText {
			shown.WriteString(part.Text)
		}
		t.recorder.Show(event.Delta{Text: part.Text, Reasoning: part.Kind == llm.PartReasoning})
	}
	response, err := t.model.Send(ctx, request)
	if err != nil {
		t.early.Drop()
	}
	if err != nil && ctx.Err() != nil {
		t.keepInterrupted(shown.String())
	}
	t.fallback = cmp.Or(response.Fallback, t.fallback)
	return response.Response, err
}

const stopInterrupted llm.Stop = "interrupted"

// keepInterrupted records what the user saw of a reply, since their next message may refer to it.
func (t *turn) keepInterrupted(shown string) {
	if strings.TrimSpace(shown) == "" {
		return
	}
	author := t.agent.live.Model().String()
	message := llm.Message{Role: llm.Assistant, Author: author, Parts: []llm.Part{llm.TextPart(shown)}}
	err := t.recorder.Record(event.Reply{Response: llm.Response{Message: message, Stop: stopInterrupted}})
	if err == nil {
		err = t.recorder.AddNote("The user interrupted that reply.")
	}
	if err != nil {
		t.recorder.Warnf("%v", err)
	}
}
