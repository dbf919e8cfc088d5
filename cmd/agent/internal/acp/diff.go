package acp

import (
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/cmd/agent/internal/render"
)

const noFile = "/dev/null"

// hunk is one changed stretch of a file, with the lines around it.
type hunk struct {
	// line is where the change begins in the new text.
	line          int
	before, after string
}

// diffContent turns a unified diff into the protocol's diffs, one for each hunk,
// so that a small edit of a large file stays small. Whatever else the diff says is kept as text.
// Zed draws a diff without its path, so files are named if there are several, or if no title names the one.
func diffContent(
	diff string, untitled bool, locate func(name string) string,
) (content []sdk.ToolCallContent, locations []sdk.ToolCallLocation) {
	named := untitled || strings.Count(diff, "\n+++ ") > 1
	var from, to string
	for rest := diff; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		rest = after
		switch {
		case strings.HasPrefix(line, "--- "):
			from = line[len("--- "):]
		case strings.HasPrefix(line, "+++ "):
			to = line[len("+++ "):]
			switch {
			case to == noFile:
				content = append(content, markdown(plain("Deletes "+from)))
				to = from
			case from != noFile && from != to:
				content = append(content, markdown(plain("Moves "+from+" to "+to)))
			case named:
				content = append(content, markdown(plain("In "+to)))
			}
			if from == noFile && !strings.HasPrefix(rest, "@@ -") {
				content = append(content, sdk.ToolDiffContent(locate(to), ""))
			}
		case strings.HasPrefix(line, "@@ -"):
			var h hunk
			h, rest = readHunk(line, rest)
			change := sdk.ToolDiffContent(locate(to), render.Safe(h.after))
			if from != noFile {
				change.Diff.OldText = new(render.Safe(h.before))
			}
			content = append(content, change)
			locations = append(locations, locationOf(change.Diff.Path, h.line))
		case line != "":
			content = append(content, markdown(plain(line)))
		}
	}
	return content, locations
}

// readHunk goes by the header's counts, since a removed line can look like a file's name.
func readHunk(header, body string) (h hunk, rest string) {
	span := func(text string) (start, count int) {
		count = 1
		_, _ = fmt.Sscanf(text, "%d,%d", &start, &count) // a count of one is left out
		return start, count
	}
	oldSpan, newSpan, _ := strings.Cut(header[len("@@ -"):], " +")
	_, oldLeft := span(oldSpan)
	start, newLeft := span(newSpan)
	var before, after strings.Builder
	for changed := false; (oldLeft > 0 || newLeft > 0) && body != "" && strings.ContainsAny(body[:1], " +-"); {
		mark := body[0]
		line, next, _ := strings.Cut(body[1:], "\n")
		body = next
		if strings.HasPrefix(body, `\`) { // no newline at the end of the file
			_, body, _ = strings.Cut(body, "\n")
		} else {
			line += "\n"
		}
		if mark != '+' {
			before.WriteString(line)
			oldLeft--
		}
		if mark != '-' {
			after.WriteString(line)
			newLeft--
		}
		changed = changed || mark != ' '
		if !changed {
			start++
		}
	}
	return hunk{max(1, start), before.String(), after.String()}, body
}
