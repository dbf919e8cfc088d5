package repl

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

const (
	maxDiffLines = 40
	// tailLines of a command's output show, as it runs and afterwards.
	tailLines = 4
	tailBytes = 4096
)

type runningCall struct {
	event.Call
	// parent names the call or the subagent that made it, if the main agent did not.
	parent  string
	started time.Time
	tail    string
}

// startCall lists a call right below its parent and that one's other calls.
func (v *view) startCall(call event.Call, agent string) {
	started := &runningCall{Call: call, parent: cmp.Or(call.Parent, agent), started: time.Now()}
	at := len(v.running)
	related := map[string]bool{started.parent: started.parent != ""}
	for i, other := range v.running {
		if related[other.ID] || related[other.parent] {
			at, related[other.ID] = i+1, true
		}
	}
	v.running = slices.Insert(v.running, at, started)
}

func (v *view) find(id string) *runningCall {
	if i := slices.IndexFunc(v.running, func(call *runningCall) bool { return call.ID == id }); i >= 0 {
		return v.running[i]
	}
	return nil
}

// head returns a line that names the call or subagent that the next calls belong to, unless it is already shown.
func (v *view) head(style render.Style, parent string) string {
	if parent == v.heading {
		return ""
	}
	v.heading = parent
	call := event.Call{Name: "subagent", Subject: v.subagents[parent]}
	if running := v.find(parent); running != nil {
		call = running.Call
	} else if call.Subject == "" {
		return ""
	}
	return style.Dim("▸ ") + transcript.Title(style, call, style.Width-2) + "\n"
}

func (v *view) endCall(style render.Style, end event.CallEnd, agent string) string {
	var tail []string
	if call := v.find(end.ID); call != nil {
		tail = call.lastOutput()
		v.running = slices.DeleteFunc(v.running, func(other *runningCall) bool { return other == call })
	}
	parent := cmp.Or(end.Parent, agent)
	lines := []string{v.gap() + v.head(style, parent) + transcript.CallRows(style, parent != "", end)}
	switch {
	case end.Result.Show != "":
		lines = append(lines, style.Wrap(render.Safe(end.Result.Show), transcript.Indent))
	case end.Result.Diff != "" && end.Result.Diff != v.shownDiff:
		lines = append(lines, style.Diff(withoutName(end.Result.Diff, " "+end.Subject), maxDiffLines))
	case len(tail) > 1 || end.Result.Failed:
		lines = append(lines, outputRows(style, tail)...)
	}
	text := strings.Join(lines, "\n") + "\n"
	if v.questions > 0 {
		v.held += text
		return ""
	}
	v.shownDiff = ""
	return text
}

func (c *runningCall) lastOutput() []string { return lastLines(render.Uncolored(c.tail), tailLines) }

// withoutName drops a diff's header if the line above, title, already ends with that name.
func withoutName(diff, title string) string {
	lines := strings.SplitN(diff, "\n", 3)
	if len(lines) == 3 && strings.HasSuffix(title, strings.TrimPrefix(lines[1], "+++")) {
		return lines[2]
	}
	return diff
}

func outputRows(style render.Style, lines []string) []string {
	rows := make([]string, len(lines))
	for i, line := range lines {
		rows[i] = style.Dim(transcript.Indent + "│ " + render.Line(line, style.Width-len(transcript.Indent)-2))
	}
	return rows
}

func lastBytes(text string, limit int) string { return text[max(0, len(text)-limit):] }

// lastLines returns up to count lines that are not blank, as a terminal would leave them.
func lastLines(text string, count int) []string {
	var lines []string
	for _, line := range slices.Backward(strings.Split(render.LastDrawn(text), "\n")) {
		line = strings.TrimRight(line, " \t")
		if line != "" && len(lines) < count {
			lines = append(lines, strings.ToValidUTF8(line, ""))
		}
	}
	slices.Reverse(lines)
	return lines
}
