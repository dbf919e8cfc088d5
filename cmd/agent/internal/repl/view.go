package repl

import (
	"cmp"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/tools"
	"agentrc/tools/background"
)

// messageLines is how much is shown of a message that the editor has not shown.
const messageLines = 20

// view turns events into lines for the scrollback, and keeps what the rows above the prompt show.
type view struct {
	// plain is set if there are no live rows.
	plain bool

	reply     *render.Stream
	reasoning strings.Builder
	draft     draft
	looked    looked
	running   []*runningCall
	// heading names the parent of the last call's line, and subagents holds what each was asked.
	heading   string
	subagents map[string]string
	// held are the lines of calls that ended during a question, which they must not split.
	held string
	// shownDiff was left in the scrollback by a question, and need not be shown again.
	shownDiff string
	// drawn is what a show_call hook gave for the event that is being applied, if anything.
	drawn *string
	// afterBlank is set if the last line of the scrollback is empty.
	afterBlank bool
	// echoed counts the messages that are in the scrollback already, and have yet to reach the model.
	echoed int
	tally  tally
	recent

	// busySince is zero while the agent waits for the user.
	busySince  time.Time
	doing      string
	questions  int
	unfinished string
	queued     []string
	status     statusRow
	statuses   []luaStatus
	hint       string
}

// recent is what outlasts a turn, but not its session.
type recent struct {
	session string
	// topic is the session's first message.
	topic   string
	todos   []tools.Todo
	details []detail
}

// apply returns the lines that an event adds to the scrollback.
func (v *view) apply(style render.Style, ev event.Event) string {
	v.tally.add(ev)
	switch data := ev.Data.(type) {
	case event.Retry:
		text := ""
		if ev.Agent == "" {
			text = v.endReply(style)
		}
		return text + marked(style, "↻ ", transcript.RetryLine(data)) + "\n"
	case event.CallStart:
		v.startCall(data.Call, ev)
	case event.Output:
		if call := v.find(data.CallID); call != nil {
			call.write(data.Text)
		}
	case event.CallEnd:
		return v.endCall(style, data, ev)
	case event.Prompt:
		if ev.Agent != "" && v.subagents != nil && v.subagents[ev.Agent] == "" {
			v.subagents[ev.Agent] = render.Line(data.Text, style.Width)
		}
	}
	if ev.Agent != "" {
		return ""
	}
	return v.applyOwn(style, ev.Data)
}

// applyOwn takes the events that show only if they are the main agent's.
func (v *view) applyOwn(style render.Style, payload event.Payload) string {
	switch data := payload.(type) {
	case event.Prompt:
		return v.message(style, data)
	case event.Delta:
		return v.stream(style, data)
	case event.Draft:
		v.endReasoning()
		v.draft.add(data)
	case event.Reply:
		return v.endReply(style)
	case event.Activity:
		v.doing = data.Text
	case event.Undone:
		v.todos = nil
	}
	return ""
}

// printed returns text with the reads that came before it, which until now were only in the live rows.
func (v *view) printed(style render.Style, text string) string {
	if text != "" {
		text = v.settle(style) + text
		v.afterBlank = text == "\n" || strings.HasSuffix(text, "\n\n")
	}
	return text
}

func (v *view) settle(style render.Style) string {
	text := lines(v.looked.rows(style))
	if text != "" {
		v.looked, v.afterBlank, v.heading = looked{}, false, ""
	}
	return text
}

// gap ends what is above with a blank line, unless it has one.
func (v *view) gap(style render.Style) string {
	text := v.settle(style)
	if !v.afterBlank {
		text += "\n"
	}
	return text
}

// message shows a message where the model gets it, or why the agent goes on without one.
func (v *view) message(style render.Style, message event.Prompt) string {
	if !message.Steers && !message.Automatic {
		v.details = nil
	}
	v.heading = ""
	var causes []string
	switch {
	case message.Automatic:
		for _, task := range background.Reported(message.Text) {
			causes = append(causes, "background task "+task)
		}
		if causes == nil {
			causes = []string{firstLine(message.Text)}
		}
	case message.FromHook:
		causes = []string{"a hook says: " + firstLines(message.Text, messageLines)}
	case v.echoed > 0:
		v.echoed, v.topic = v.echoed-1, cmp.Or(v.topic, message.AsTyped())
		return "\n"
	default:
		v.topic = cmp.Or(v.topic, message.AsTyped())
		return v.gap(style) + echo(style, message.AsTyped()) + "\n"
	}
	for i, cause := range causes {
		causes[i] = style.Hang(style.Cyan("▸ "), render.Safe(cause))
	}
	return v.gap(style) + lines(causes) + "\n"
}

func echo(style render.Style, message string) string {
	return style.Message(prompt, render.Safe(firstLines(strings.TrimRight(message, "\n"), messageLines))) + "\n"
}

func firstLines(text string, count int) string {
	lines := strings.SplitN(text, "\n", count+1)
	if len(lines) > count {
		lines[count] = "…"
	}
	return strings.Join(lines, "\n")
}

func (v *view) stream(style render.Style, delta event.Delta) string {
	if delta.Reasoning {
		v.reasoning.WriteString(delta.Text)
		return ""
	}
	v.endReasoning()
	text := ""
	if v.reply == nil {
		if strings.TrimSpace(delta.Text) == "" {
			return ""
		}
		v.reply, v.heading, text = render.NewStream(), "", v.gap(style)
	}
	return text + v.reply.Write(style, delta.Text)
}

func (v *view) endReasoning() {
	if thought := strings.TrimSpace(v.reasoning.String()); thought != "" {
		v.keep(detail{reasoning: thought})
		v.looked.thought = cmp.Or(v.looked.thought, strings.Trim(firstLine(thought), "*# \r"))
	}
	v.reasoning.Reset()
}

func (v *view) endReply(style render.Style) (text string) {
	v.endReasoning()
	if v.reply != nil {
		text = v.reply.Close(style)
	}
	v.reply, v.draft = nil, draft{}
	return text
}

func (v *view) endQuestion() (held string) {
	v.questions--
	if v.questions == 0 {
		held, v.held = v.held, ""
	}
	return held
}

// endJob closes what a turn left open, and says how it ended.
func (v *view) endJob(style render.Style, end ending) string {
	text := v.endReply(style)
	switch {
	case end.dismissed:
	case end.Stop == event.Interrupted:
		text += marked(style, "! ", "Interrupted.") + "\n"
	case end.Err != nil:
		text += style.Red(style.Wrap(render.Safe(end.Err.Error()), "")) + "\n"
	}
	v.running, v.subagents, v.heading, v.busySince, v.echoed = nil, nil, "", time.Time{}, 0
	text += end.closing
	if text == "" {
		return v.gap(style)
	}
	return text + "\n"
}
