// Package transcript describes the events of a session for people, alike in every front end.
package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/tools/files"
)

// Indent sets off what belongs to the call above it.
const Indent = "  "

// minCells is the least that is shown of a subject beside a result.
const minCells = 12

// CallLine gives a finished call on one line, indented if a subagent made it.
func CallLine(style render.Style, nested bool, call event.CallEnd) string {
	const separator = " · "
	mark := style.Green("✓")
	if call.Result.Failed {
		mark = style.Red("✗")
	}
	head := mark + " "
	room := style.Width - 2
	if nested {
		head, room = Indent+head, room-len(Indent)
	}
	spare := room - runewidth.StringWidth(Title(render.Style{}, call.Call, room)+separator)
	if !call.Result.Failed {
		spare = 0
	}
	shown := render.Line(brief(call), max(room/2, spare))
	width := runewidth.StringWidth(separator + shown)
	// In a narrow window what was called matters more than how it went, which the mark tells.
	if named := len(call.Name) + 1 + min(minCells, len(call.Subject)); shown == "" || width > spare && named+width > room {
		return head + Title(style, call.Call, room)
	}
	return head + Title(style, call.Call, room-width) + style.Dim(separator+shown)
}

// Title names a call in width cells.
func Title(style render.Style, call event.Call, width int) string {
	name := render.Line(call.Name, width)
	room := width - runewidth.StringWidth(name) - 1
	if call.Subject == "" || room < 2 {
		return style.Bold(name)
	}
	return style.Bold(name) + " " + render.Line(render.OddSpaces(strings.Trim(call.Subject, " \t\r\n")), room)
}

// StatusText describes the statuses whose result text is meant only for the model.
func StatusText(call event.CallEnd) string {
	switch call.Status {
	case event.Declined:
		return "declined"
	case event.Unasked:
		return "needs approval"
	case event.Skipped:
		return "not run"
	default:
		return ""
	}
}

// reasonOf says why a call failed, if it did and its status does not say so.
func reasonOf(call event.CallEnd) string {
	if !call.Result.Failed || StatusText(call) != "" {
		return ""
	}
	text := strings.TrimSpace(render.Uncolored(call.Result.Text))
	// A command's status is its last line, in brackets. Logs store it in no other form.
	last := text[strings.LastIndexByte(text, '\n')+1:]
	if strings.HasPrefix(last, "[") && strings.HasSuffix(last, "]") {
		return strings.Trim(last, "[]")
	}
	return text
}

func brief(call event.CallEnd) string {
	text := strings.TrimSpace(call.Result.Text)
	switch {
	case StatusText(call) != "":
		return StatusText(call)
	case call.Result.Diff != "":
		return diffCount(call.Result.Diff)
	case call.Result.Failed:
		text, _, _ = strings.Cut(reasonOf(call), "\n")
	case strings.Contains(text, "\n"):
		return fmt.Sprintf("%d lines", strings.Count(text, "\n")+1)
	}
	return strings.Join(strings.Fields(render.LastDrawn(render.Uncolored(text))), " ")
}

func diffCount(diff string) string {
	added, removed, previous := 0, 0, ""
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "): // a file's names
			removed--
		case line[0] == '+':
			added++
		case line[0] == '-':
			removed++
		}
		previous = line
	}
	count := fmt.Sprintf("+%d -%d", added, removed)
	if files.IsCutDiff(diff) {
		return "at least " + count
	}
	return count
}

// RetryLine says why the agent waits, and for what.
func RetryLine(retry event.Retry) string {
	next := "trying " + retry.Next
	if retry.Delay > 0 {
		next += fmt.Sprintf(" again in %v", retry.Delay.Round(100*time.Millisecond))
	}
	return render.Safe(fmt.Sprintf("%v; %s", retry.Err, next))
}
