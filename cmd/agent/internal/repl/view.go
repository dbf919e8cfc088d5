package repl

import (
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

// view turns events into lines for the scrollback, and keeps what the rows above the prompt show.
type view struct {
	reply     *render.Stream
	replyRows []string
	reasoning string
	// thinkingSince is when the model began to reason, if it is doing so.
	thinkingSince time.Time
	running       []*runningCall
	// heading names the parent of the last call's line, and subagents holds what each was asked.
	heading   string
	subagents map[string]string
	// held are the lines of calls that ended during a question, which they must not split.
	held string
	// shownDiff was last shown in a question, and need not be shown again.
	shownDiff string
	// afterText is set if the last lines were a message or prose, which a blank line sets off from calls.
	afterText bool

	// busySince is zero while the agent waits for the user.
	busySince  time.Time
	doing      string
	questions  int
	unfinished string
	queued     []string
	status     string
	hint       string
}

// apply returns the lines that an event adds to the scrollback.
func (v *view) apply(style render.Style, ev event.Event) string {
	nested := ev.Agent != ""
	switch data := ev.Data.(type) {
	case event.Delta:
		if !nested {
			return v.stream(style, data)
		}
	case event.Reply:
		if !nested {
			return v.endReply(style)
		}
	case event.Prompt:
		if nested && v.subagents != nil && v.subagents[ev.Agent] == "" {
			v.subagents[ev.Agent] = render.Line(data.Text, style.Width)
		}
	case event.Activity:
		if !nested {
			v.doing = data.Text
		}
	case event.Retry:
		text := ""
		if !nested {
			text = v.endReply(style)
		}
		return text + marked(style, "↻ ", transcript.RetryLine(data)) + "\n"
	case event.CallStart:
		v.startCall(data.Call, ev.Agent)
	case event.Output:
		if call := v.find(data.CallID); call != nil {
			call.tail = lastBytes(call.tail+lastBytes(data.Text, tailBytes), tailBytes)
		}
	case event.CallEnd:
		return v.endCall(style, data, ev.Agent)
	}
	return ""
}

func (v *view) stream(style render.Style, delta event.Delta) string {
	if delta.Reasoning {
		if v.thinkingSince.IsZero() {
			v.thinkingSince = time.Now()
		}
		v.reasoning = lastBytes(v.reasoning+delta.Text, tailBytes)
		return ""
	}
	text := v.endReasoning(style)
	if v.reply == nil {
		if strings.TrimSpace(delta.Text) == "" {
			return text
		}
		v.reply, v.afterText, v.heading, text = render.NewStream(), true, "", text+"\n"
	}
	final, rows := v.reply.Write(style, delta.Text)
	v.replyRows = rows
	return text + final
}

// endReasoning leaves one dim line, the last of the model's reasoning.
func (v *view) endReasoning(style render.Style) string {
	if v.thinkingSince.IsZero() {
		return ""
	}
	line := "∴ thought"
	if time.Since(v.thinkingSince) >= time.Second {
		line += " for " + elapsed(v.thinkingSince)
	}
	if last := lastLines(v.reasoning, 1); len(last) > 0 {
		line += ": " + last[0]
	}
	v.reasoning, v.thinkingSince = "", time.Time{}
	return style.Dim(render.Line(line, style.Width)) + "\n"
}

func (v *view) endReply(style render.Style) string {
	text := v.endReasoning(style)
	if v.reply != nil {
		text += v.reply.Close(style)
	}
	v.reply, v.replyRows = nil, nil
	return text
}

func (v *view) gap() string {
	if !v.afterText {
		return ""
	}
	v.afterText = false
	return "\n"
}

func (v *view) endQuestion() (held string) {
	v.questions--
	if v.questions == 0 {
		held, v.held = v.held, ""
	}
	return held
}

// endJob closes what a turn left open, and says how it ended unless it ended well.
func (v *view) endJob(style render.Style, end ending) string {
	text := v.endReply(style)
	switch {
	case end.dismissed:
	case end.Stop == event.Interrupted:
		text += marked(style, "! ", "Interrupted.") + "\n"
	case end.Err != nil:
		text += style.Red(style.Wrap(render.Safe(end.Err.Error()), "")) + "\n"
	}
	v.running, v.subagents, v.heading, v.busySince, v.afterText = nil, nil, "", time.Time{}, false
	return text + "\n"
}
