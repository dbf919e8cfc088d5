package repl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

const (
	spinnerFrames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	spinnerPeriod = 100 * time.Millisecond
)

// live returns the rows between the scrollback and the prompt.
func (v *view) live(style render.Style) []string {
	if v.questions > 0 {
		return nil
	}
	rows := slices.Clone(v.replyRows)
	if v.unfinished != "" {
		wrapped := strings.Split(style.Wrap(render.Safe(strings.ToValidUTF8(v.unfinished, "")), ""), "\n")
		rows = append(rows, wrapped[max(0, len(wrapped)-tailLines):]...)
	}
	if !v.busySince.IsZero() {
		rows = append(rows, v.activity(style)...)
	}
	for _, message := range v.queued {
		rows = append(rows, style.Dim(render.Line("waiting to be sent: "+message, style.Width)))
	}
	switch {
	case v.hint != "":
		return append(rows, style.Yellow("! ")+v.hint)
	case v.status != "":
		return append(rows, style.Status(v.status))
	default:
		return rows
	}
}

func spinner(style render.Style, since time.Time) string {
	frames := []rune(spinnerFrames)
	return style.Cyan(string(frames[int(time.Since(since)/spinnerPeriod)%len(frames)])) + " "
}

func (v *view) activity(style render.Style) []string {
	spinner := spinner(style, v.busySince)
	var rows []string
	for _, call := range v.running {
		indent, clock := "", " "+elapsed(call.started)
		if call.parent != "" {
			indent = transcript.Indent
		}
		title := transcript.Title(style, call.Call, style.Width-len(indent)-2-len(clock))
		rows = append(rows, indent+spinner+title+style.Dim(clock))
		rows = append(rows, outputRows(style, call.lastOutput())...)
	}
	if len(rows) > 0 {
		return append(rows, style.Dim("Esc stops"))
	}
	doing := cmp.Or(v.doing, "working")
	if !v.thinkingSince.IsZero() {
		doing, rows = "thinking", outputRows(style, lastLines(v.reasoning, 1))
	}
	return append([]string{spinner + style.Dim(doing+" "+elapsed(v.busySince)+" · Esc stops")}, rows...)
}

func elapsed(since time.Time) string { return time.Since(since).Truncate(time.Second).String() }

// statusText is the built-in status line. The mode comes first, so that a narrow window keeps it.
func statusText(status event.Status, tasks int) string {
	model := providers.ModelRef{Provider: status.Provider, Model: status.Model}
	parts := []string{string(status.Mode) + " mode", model.String()}
	if tasks > 0 {
		parts = slices.Insert(parts, 1, fmt.Sprintf("%d in background", tasks))
	}
	if status.Context > 0 {
		parts = append(parts, fmt.Sprintf("%.0f%% of context", 100*status.Context))
	}
	if status.Usage.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", status.Usage.Cost))
	}
	parts = append(parts, "approval "+status.Approval)
	return strings.Join(parts, " · ")
}
