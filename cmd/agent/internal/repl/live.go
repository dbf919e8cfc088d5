package repl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
	"agentrc/tools"
)

const (
	spinnerFrames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	spinnerPeriod = 100 * time.Millisecond
	// tailLines of a running command's output show. They are looked for in the last tailBytes.
	tailLines = 4
	tailBytes = 4096
	stopHint  = "Esc stops"
)

// live returns the rows between the scrollback and the prompt.
func (v *view) live(style render.Style) []string {
	if v.questions > 0 {
		return queuedRows(style, v.queued, "")
	}
	var rows []string
	if v.reply != nil {
		rows = v.reply.Preview(style)
	}
	if v.unfinished != "" {
		wrapped := strings.Split(style.Wrap(render.Safe(strings.ToValidUTF8(v.unfinished, "")), ""), "\n")
		rows = append(rows, wrapped[max(0, len(wrapped)-tailLines):]...)
	}
	rows = append(rows, v.looked.rows(style)...)
	if !v.busySince.IsZero() {
		rows = append(rows, v.activity(style)...)
	}
	rows = append(rows, todoRows(style, v.todos)...)
	rows = append(rows, queuedRows(style, v.queued, " (Up edits it)")...)
	rows = append(rows, statusRows(style, v.statuses)...)
	if v.hint != "" {
		return append(rows, style.Yellow("! ")+v.hint)
	}
	return append(rows, v.status.rows(style)...)
}

func spinner(style render.Style, since time.Time) string {
	frames := []rune(spinnerFrames)
	return style.Cyan(string(frames[int(time.Since(since)/spinnerPeriod)%len(frames)])) + " "
}

func (v *view) activity(style render.Style) (rows []string) {
	mark := spinner(style, v.busySince)
	for i, call := range v.running {
		head := row{mark: mark, verb: verbOf(call.Name).doing, subject: subjectOf(call.Call)}
		if call.parent != "" {
			head.mark = transcript.Indent + mark
		}
		if call.calls > 0 {
			head.facts = append(head.facts, text.Count(call.calls, "call"))
		}
		head.facts = append(head.facts, elapsed(call.started))
		if i == 0 {
			head.facts = append(head.facts, stopHint)
		}
		tail, _ := lastLines(string(call.output[max(0, len(call.output)-tailBytes):]), tailLines)
		if hasChild := i+1 < len(v.running) && v.running[i+1].parent == call.ID; call.calls > 0 && !hasChild {
			tail = append(tail, verbOf(call.last.Name).name+" "+subjectOf(call.last))
		}
		rows = append(append(rows, head.draw(style)), outputRows(style, tail)...)
	}
	if len(rows) > 0 {
		return rows
	}
	head := row{verb: cmp.Or(v.doing, "working")}
	if v.draft.name != "" {
		head = v.draft.row()
	} else if v.reasoning.Len() > 0 {
		tail, _ := lastLines(lastBytes(v.reasoning.String(), tailBytes), 1)
		head.verb, rows = "thinking", outputRows(style, tail)
	}
	head.mark, head.facts = mark, append(head.facts, elapsed(v.busySince), stopHint)
	return append([]string{head.draw(style)}, rows...)
}

// todoRows shows how far the model is through its list, until all is done.
func todoRows(style render.Style, list []tools.Todo) []string {
	open := slices.DeleteFunc(slices.Clone(list), func(todo tools.Todo) bool { return todo.Status == "completed" })
	if len(open) == 0 {
		return nil
	}
	current := open[max(0, slices.IndexFunc(open, func(todo tools.Todo) bool { return todo.Status == "in_progress" }))]
	count := fmt.Sprintf("%s%d/%d ▸ ", transcript.Indent, len(list)-len(open), len(list))
	return []string{style.Cyan(count) + render.Line(current.Content, style.Width-render.Cells(count))}
}

// queuedRows puts a hint after the last.
func queuedRows(style render.Style, queued []string, hint string) (rows []string) {
	for i, message := range queued {
		after := ""
		if i == len(queued)-1 {
			after = hint
		}
		rows = append(rows, style.Dim(render.Line(transcript.Indent+"queued: "+message, style.Width-len(after))+after))
	}
	return rows
}
