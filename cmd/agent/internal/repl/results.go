package repl

import (
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
	"agentrc/tools/files"
)

const (
	maxDiffRows = 24
	// So many lines of its output stay when a command has failed, and when it has not.
	failedLines, passedLines = 6, 1
)

// A finishedCall is a call with its result.
type finishedCall struct {
	event.CallEnd
	took time.Duration
	// calls counts those that its subagent or script made.
	calls int
}

// rows draws the call for the scrollback: one row, and below it what the user is likely to want.
func (c finishedCall) rows(style render.Style, withDiff bool) []string {
	head, below := c.describe(style)
	if c.Result.Diff != "" && withDiff && !c.wholeFile() {
		below = append(below, c.diffRows(style)...)
	}
	return append([]string{head.draw(style)}, below...)
}

func (c finishedCall) mark(style render.Style) string {
	if c.Result.Failed {
		return style.Red("✗") + " "
	}
	return style.Green("✓") + " "
}

func (c finishedCall) describe(style render.Style) (head row, below []string) {
	tool, result := verbOf(c.Name), strings.TrimSpace(c.Result.Text)
	head = row{mark: c.mark(style), verb: tool.name, subject: subjectOf(c.Call)}
	if c.calls > 0 {
		head.facts = append(head.facts, text.Count(c.calls, "call"))
	}
	switch {
	case transcript.StatusText(c.CallEnd) != "":
		head.facts = append(head.facts, transcript.StatusText(c.CallEnd))
	case tool.isCommand && c.Status == event.Ran:
		below = c.describeCommand(style, &head)
	case c.Name == tools.ExitPlanTool && c.Status == event.Ran:
		head.mark, head.subject = style.Red("✗")+" ", "not approved"
		if verdict, _, _ := strings.Cut(result, ". "); !c.Result.Failed && approves(verdict) {
			head.mark, head.subject = style.Green("✓")+" ", "approved"
		}
	case c.Result.Failed:
		below = explain(style, &head, c.reason())
	case c.Result.Diff != "":
		c.describeChange(style, &head)
	case c.Name == tools.TaskTool:
		head.quote = `"` + text.OneLine(text.Shorten(result, 400)) + `"`
	case !tool.isForeign && c.Name != tools.ScriptTool && c.Name != tools.FetchTool:
		// What the other built-in tools answer is written for the model.
	case strings.Contains(result, "\n"):
		head.facts = append(head.facts, text.Count(strings.Count(result, "\n")+1, "line"))
	default:
		head.quote = render.LastDrawn(render.Uncolored(result))
	}
	return head, below
}

// approves reads the first sentence of what the model is told about its plan. Logs have the answer in no other form.
func approves(verdict string) bool {
	return strings.HasPrefix(verdict, "The user ") && strings.Contains(verdict, "approved")
}

func (c finishedCall) describeCommand(style render.Style, head *row) (below []string) {
	output, trouble := command.Split(c.Result.Text)
	output, _, isCut := tools.FindCut(output)
	head.facts = append(head.facts, trouble, duration(c.took))
	count := passedLines
	if c.Result.Failed {
		count = failedLines
	}
	// The row that counts what is hidden could as well show one more line.
	tail, above := lastLines(output, count+1)
	if above > 0 {
		tail, above = lastLines(output, count)
		hidden := text.Count(above, "line") + " above"
		if isCut {
			hidden = "over " + hidden
		}
		below = outputRows(style, []string{leftOut(hidden)})
	}
	if !c.Result.Failed {
		return append(below, outputRows(style, tail)...)
	}
	// A failure is there to be read, so it is not faint.
	for _, line := range tail {
		below = append(below, style.Red(outputBar)+render.Line(line, style.Width-render.Cells(outputBar)))
	}
	return below
}

// wholeFile reports whether the call only made or deleted one file, which then takes one row.
func (c finishedCall) wholeFile() bool { return c.wholeFileVerb() != "" }

func (c finishedCall) wholeFileVerb() string {
	header := strings.SplitN(c.Result.Diff, "\n", 3)
	switch {
	case len(header) < 3 || len(c.Writes) > 1:
		return ""
	case header[0] == "--- /dev/null":
		return "new"
	case header[1] == "+++ /dev/null":
		return "delete"
	}
	return ""
}

func (c finishedCall) describeChange(style render.Style, head *row) {
	added, removed := render.DiffCount(c.Result.Diff)
	size := text.Count(added+removed, "line")
	if files.IsCutDiff(c.Result.Diff) {
		size = "over " + size
	}
	switch {
	case c.wholeFile():
		head.verb, head.facts = c.wholeFileVerb(), []string{size}
	case files.IsCutDiff(c.Result.Diff):
		head.facts = []string{size}
	default:
		head.count = changeCount(style, added, removed)
	}
	if len(c.Writes) == 1 && head.verb != "delete" {
		host, _ := os.Hostname() // without one, the terminal takes the file for its own machine's
		head.link = (&url.URL{Scheme: "file", Host: host, Path: c.Writes[0]}).String()
	}
}

func (c finishedCall) diffRows(style render.Style) []string {
	style.Width -= len(transcript.Indent)
	rows, left := style.ShortDiff(" "+c.Subject, c.Result.Diff, maxDiffRows)
	if left > 0 {
		rows = append(rows, style.Dim(render.Line(leftOut(text.Count(left, "more line")), style.Width)))
	}
	return indented(rows)
}

func indented(rows []string) []string {
	for i, row := range rows {
		rows[i] = transcript.Indent + row
	}
	return rows
}

// reason says why a call failed. A built-in tool goes on to tell the model what to do, which is left out.
func (c finishedCall) reason() string {
	reason := strings.TrimSpace(render.Uncolored(c.Result.Text))
	if c.Status == event.Ran && (verbOf(c.Name).isForeign || c.Name == tools.ScriptTool) {
		return reason
	}
	reason = firstLine(reason)
	reason, _, _ = strings.Cut(reason, permissions.ReadOnlyAdvice)
	reason = firstSentence(reason)
	if c.Status != event.Denied {
		reason, _, _ = strings.Cut(reason, "; ")
	}
	return strings.NewReplacer("old_string", "the old text", "new_string", "the new text").Replace(
		strings.TrimRight(reason, ".:"))
}

// firstSentence does not take the folder . or .. for a full stop.
func firstSentence(text string) string {
	words := strings.Split(text, " ")
	last := slices.IndexFunc(words, func(word string) bool {
		return strings.HasSuffix(word, ".") && strings.Trim(word, "./") != ""
	})
	if last < 0 {
		return text
	}
	return strings.Join(words[:last+1], " ")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// explain puts a reason beside the call if all of it fits there, and else returns it as rows.
func explain(style render.Style, head *row, reason string) []string {
	if reason == "" {
		return nil
	}
	alone := render.Cells(head.draw(style))
	if !strings.Contains(reason, "\n") && alone+render.Cells(separator+render.Safe(reason)) <= style.Width {
		head.facts = append(head.facts, reason)
		return nil
	}
	return strings.Split(style.Dim(style.Wrap(excerpt(reason), transcript.Indent)), "\n")
}

// excerpt keeps a few lines of a failure. The last one often has the cause.
func excerpt(reason string) string {
	const maxLines, maxCells = 4, 480
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	lines := slices.DeleteFunc(strings.Split(reason, "\n"), isBlank)
	share := maxCells / min(len(lines), maxLines)
	if len(lines) > maxLines {
		lines = slices.Replace(lines, maxLines-1, len(lines)-1, "…")
	}
	for i, line := range lines {
		lines[i] = render.Line(strings.TrimRight(line, "\r"), share)
	}
	return strings.Join(lines, "\n")
}
