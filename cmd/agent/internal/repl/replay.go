package repl

import (
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
	"agentrc/tools/todos"
)

const (
	replayedTurns  = 3
	replayedEvents = 150
)

// Replay implements frontend.UI. The last turns pass through a view of their own, and so look as they did.
func (t *Terminal) Replay(past []event.Event) {
	style, turns := t.scrollbackStyle(), transcript.Turns(past)
	var shown strings.Builder
	then := view{afterBlank: true}
	hidden := max(0, len(turns)-replayedTurns)
	for _, turn := range turns[:hidden] {
		then.skip(turn)
	}
	if hidden > 0 {
		shown.WriteString(style.Dim("… "+text.Count(hidden, "earlier turn")) + "\n\n")
	}
	for _, turn := range turns[hidden:] {
		then.tally, then.subagents = tally{}, map[string]string{}
		shown.WriteString(then.replay(style, turn))
		end := ending{closing: t.closingLine(then.tally)}
		shown.WriteString(then.printed(style, then.endJob(style, end)))
	}
	then.session = t.sessionID()
	t.update(func(v *view, _ render.Style) string {
		v.recent = then.recent
		return shown.String()
	})
}

// replay shows a turn's message and its last events.
func (v *view) replay(style render.Style, turn []event.Event) string {
	var shown strings.Builder
	show := func(ev event.Event) { shown.WriteString(v.printed(style, v.apply(style, ev))) }
	show(turn[0])
	from := max(1, len(turn)-replayedEvents)
	if from > 1 {
		v.skip(turn[1:from])
		shown.WriteString(v.printed(style, style.Dim("… earlier steps")+"\n"))
	}
	for _, ev := range turn[from:] {
		if reply, ok := ev.Data.(event.Reply); ok {
			for _, part := range reply.Message.Parts {
				show(event.Event{Agent: ev.Agent, Data: event.Delta{Text: part.Text, Reasoning: part.Kind != llm.PartText}})
			}
		}
		show(ev)
	}
	return shown.String()
}

// skip takes from events that are not shown what later ones build on.
func (v *view) skip(events []event.Event) {
	for _, ev := range events {
		v.tally.add(ev)
		switch data := ev.Data.(type) {
		case event.Prompt:
			if v.topic == "" {
				v.topic = data.AsTyped()
			}
		case event.CallEnd:
			if data.Name == todos.Name && ev.Agent == "" && !data.Result.Failed {
				v.todos = todos.Listed(data.Result)
			}
		}
	}
}
