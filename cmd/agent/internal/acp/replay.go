package acp

import (
	"context"
	"encoding/base64"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/tools"
)

// Replay implements frontend.UI.
func (t *thread) Replay(past []event.Event) {
	if t.replays {
		t.replay(past)
	}
}

// replayLog shows a session that is open already, between two of its jobs.
func (t *thread) replayLog(ctx context.Context) error {
	_, err := t.runJob(ctx, t.lifetime, func(context.Context, *job) (agent.Outcome, error) {
		var past []event.Event
		for ev, err := range t.host.Session().Log().Events() {
			if err != nil {
				return agent.Outcome{}, err
			}
			past = append(past, ev)
		}
		t.replay(past)
		t.offered = "" // the editor has forgotten the commands
		return agent.Outcome{Stop: event.Done}, nil
	})
	return err
}

// replay shows the whole conversation, less the turns that were undone.
func (v *view) replay(past []event.Event) {
	v.change(func() {
		// What was said while the session opened, such as that it is a fork, belongs at the end.
		v.out.sendText()
		news := v.out.held
		v.out.held, v.out.unended, v.calls = nil, nil, newCalls()
		for _, exchange := range transcript.Exchanges(past) {
			for _, payload := range exchange {
				v.replayOne(payload)
			}
			v.abandonCalls()
		}
		if len(news) > 0 {
			v.out.paragraph(speech)
			v.out.sendText()
			v.out.held, v.out.unended = append(v.out.held, news...), new(speech)
			v.quoting = true
		}
	})
}

func (v *view) replayOne(payload event.Payload) {
	v.quoting = false
	switch data := payload.(type) {
	case event.Prompt:
		if data.Automatic {
			v.quote("Background tasks ended.")
			return
		}
		v.out.paragraph(user)
		v.out.write(user, withoutAttached(data.Text))
		for _, part := range data.Attached {
			if part.Kind == llm.PartImage {
				image := sdk.ImageBlock(base64.StdEncoding.EncodeToString(part.Data), part.MediaType)
				v.out.send(user.chunk(image))
			}
		}
	case event.Reply:
		v.calls.expect("", data.Message.Calls())
		for _, part := range data.Message.Parts {
			voice := speech
			if part.Kind == llm.PartReasoning {
				voice = thought
			}
			if part.Text != "" {
				v.out.paragraph(voice)
				v.out.write(voice, part.Text)
			}
		}
	case event.CallEnd:
		// The reading of an attachment comes before its message, and would show under the last one.
		if data.Judged == nil || data.Judged.Origin != string(tools.FromUser) {
			v.endCall("", data)
		}
	}
}
