package repl

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

const (
	separator = " · "
	outputBar = transcript.Indent + "│ "
	// minSubject is how many cells a subject keeps before the facts after it give way.
	minSubject = 16
)

// A row names a call on one line.
type row struct {
	// mark and count are safe and styled, and the rest is neither.
	mark, verb, subject, count string
	link                       string
	// facts follow, the most important first.
	facts []string
	// quote takes what room is left.
	quote string
}

func (r row) draw(style render.Style) string {
	head := r.mark + style.Bold(render.Line(r.verb, style.Width-render.Cells(r.mark)))
	room := style.Width - render.Cells(head+r.count)
	subject := ""
	if r.subject != "" {
		subject = " " + render.Line(r.subject, room-1)
	}
	facts := ""
	for _, fact := range r.facts {
		longer := facts + separator + render.Line(fact, style.Width)
		if fact != "" && render.Cells(longer) <= room-min(render.Cells(subject), minSubject) {
			facts = longer
		}
	}
	room -= render.Cells(facts)
	if r.quote != "" {
		spare := max(room-render.Cells(subject), min(room/2, room-2*minSubject)) - render.Cells(separator)
		if quote := render.Line(r.quote, spare); spare >= minSubject || quote == r.quote {
			facts, room = facts+separator+quote, room-render.Cells(separator+quote)
		}
	}
	if subject != "" && room > 1 {
		head += " " + style.Link(r.link, render.Line(r.subject, room-1))
	}
	return head + r.count + style.Dim(facts)
}

// changeCount gives " +3 -1".
func changeCount(style render.Style, added, removed int) string {
	return " " + style.Green(fmt.Sprintf("+%d", added)) + " " + style.Red(fmt.Sprintf("-%d", removed))
}

// duration has tenths of a second only where they matter.
func duration(took time.Duration) string {
	if took < 9950*time.Millisecond {
		return fmt.Sprintf("%.1fs", max(took, 0).Seconds())
	}
	return took.Round(time.Second).String()
}

func elapsed(since time.Time) string { return time.Since(since).Truncate(time.Second).String() }

// leftOut says how to see what a row stands for.
func leftOut(what string) string { return "… " + what + " (Ctrl-O)" }

func outputRows(style render.Style, lines []string) []string {
	rows := make([]string, len(lines))
	for i, line := range lines {
		rows[i] = style.Dim(outputBar + render.Line(line, style.Width-render.Cells(outputBar)))
	}
	return rows
}

func lastBytes(text string, limit int) string { return text[max(0, len(text)-limit):] }

// lastLines returns up to count lines that are not blank, as a terminal would leave them, and how many are above.
func lastLines(text string, count int) (lines []string, above int) {
	all := strings.Split(render.LastDrawn(render.Uncolored(text)), "\n")
	for i, line := range slices.Backward(all) {
		line = strings.TrimRight(line, " \t")
		if line != "" && len(lines) == count {
			break
		}
		if line != "" {
			lines = append(lines, strings.ToValidUTF8(line, ""))
		}
		above = i
	}
	slices.Reverse(lines)
	return lines, above
}

func lines(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return strings.Join(rows, "\n") + "\n"
}
