package repl

import (
	"cmp"
	"slices"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/tools"
	"agentrc/tools/todos"
)

// keptOutput is how much of a running call's output Ctrl-O can show.
const keptOutput = 256 << 10

type runningCall struct {
	event.Call
	// parent names the call or the subagent that made it, if the main agent did not.
	parent  string
	started time.Time
	output  []byte
	// calls counts the finished calls of its subagent or script, and last is the latest of them.
	calls int
	last  event.Call
}

func (c *runningCall) write(piece string) {
	c.output = append(c.output, lastBytes(piece, keptOutput)...)
	if len(c.output) > 2*keptOutput {
		c.output = slices.Delete(c.output, 0, len(c.output)-keptOutput)
	}
}

// startCall lists a call right below its parent and that one's other calls.
func (v *view) startCall(call event.Call, ev event.Event) {
	started := &runningCall{Call: call, parent: cmp.Or(call.Parent, ev.Agent), started: ev.Time}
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
	call := event.Call{Name: tools.TaskTool, Subject: v.subagents[parent]}
	if running := v.find(parent); running != nil {
		call = running.Call
	} else if call.Subject == "" {
		return ""
	}
	return row{mark: style.Dim("▸ "), verb: verbOf(call.Name).name, subject: subjectOf(call)}.draw(style) + "\n"
}

func (v *view) endCall(style render.Style, end event.CallEnd, ev event.Event) string {
	call := finishedCall{CallEnd: end}
	if running := v.find(end.ID); running != nil {
		call.took, call.calls = ev.Time.Sub(running.started), running.calls
		v.running = slices.DeleteFunc(v.running, func(other *runningCall) bool { return other == running })
	}
	parent := cmp.Or(end.Parent, ev.Agent)
	v.keep(detail{call: &call, nested: parent != ""})
	if end.Name == todos.Name && parent == "" && !end.Result.Failed {
		v.todos = todos.Listed(end.Result)
	}
	if v.drawn == nil && v.fold(end, parent) {
		if v.plain && end.Name == todos.Name && parent == "" {
			return lines(todoRows(style, v.todos))
		}
		return ""
	}
	heading := v.head(style, parent)
	if parent != "" {
		style.Width -= len(transcript.Indent)
	}
	var rows []string
	if v.drawn != nil {
		rows = call.drawnRows(style, *v.drawn)
	} else {
		rows = call.rows(style, end.Result.Diff != v.shownDiff)
	}
	if parent != "" {
		rows = indented(rows)
	}
	if v.questions > 0 {
		v.held += heading + lines(rows)
		return ""
	}
	v.shownDiff = ""
	return heading + lines(rows)
}

// fold reports whether a call needs no line of its own, and if so counts it where it belongs.
func (v *view) fold(end event.CallEnd, parent string) bool {
	if running := v.find(parent); running != nil {
		running.calls, running.last = running.calls+1, end.Call
		// Its parent's line will count it. What it changed or was refused is the user's business at once.
		onlyLooked := verbOf(end.Name).merged != "" || end.Name == todos.Name || end.Name == tools.CommandTool
		return onlyLooked && !end.ChangesWork() && len(end.Uncovered) == 0 &&
			(end.Status == event.Ran || end.Status == event.Invalid)
	}
	merged := verbOf(end.Name).merged
	switch {
	case end.Result.Failed:
		return false
	case end.Name == todos.Name:
		return true
	case merged != "":
		v.looked.add(merged, subjectOf(end.Call))
		return true
	}
	return false
}
