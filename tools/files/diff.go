package files

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"agentrc/internal/diff"
	"agentrc/internal/safewrite"
	"agentrc/internal/text"
)

const noFile = "/dev/null"

func (c change) diff(name string) string {
	if !c.from.exists {
		return textDiff(noFile, name, c.before, c.after)
	}
	return textDiff(name, name, c.before, c.after)
}

// textDiff shows a change in unified form, with no CR at the ends of a CRLF file's lines.
func textDiff(oldName, newName, before, after string) string {
	if unix := unixLines(before); unix != before {
		before, after = unix, unixLines(after)
	}
	before, after = diff.Abridge(before, after, maxResultDiff/4)
	return text.Valid([]byte(diff.Unified(oldName, newName, before, after)))
}

func binaryNote(content []byte) string {
	return fmt.Sprintf("[%d bytes of binary content]\n", len(content))
}

// shownChange is one file's part in a change of several.
type shownChange struct {
	oldName, newName string
	before, after    safewrite.Entry
}

func (c shownChange) report() string {
	switch {
	case !c.before.Kind.IsLeaf():
		return fmt.Sprintf("Created %s.", c.newName)
	case !c.after.Kind.IsLeaf():
		return fmt.Sprintf("Deleted %s.", c.oldName)
	case c.oldName != c.newName:
		return fmt.Sprintf("Moved %s to %s.", c.oldName, c.newName)
	default:
		return fmt.Sprintf("Changed %s.", c.newName)
	}
}

// diff says in notes what the lines of a diff would not show.
func (c shownChange) diff() string {
	oldName, newName, notes := c.oldName, c.newName, ""
	was, is := c.before.Kind, c.after.Kind
	switch {
	case !is.IsLeaf():
		newName = noFile
	case !was.IsLeaf():
		oldName, was = noFile, safewrite.Regular
	}
	if is.IsLeaf() && (is != was || is == safewrite.Link) {
		notes = fmt.Sprintf("[it will be %v]\n", is)
	}
	header := fmt.Sprintf("--- %s\n+++ %s\n", oldName, newName)
	if bytes.Equal(c.before.Content, c.after.Content) {
		return header + notes
	}
	hunks := strings.TrimPrefix(textDiff(oldName, newName, entryText(c.before), entryText(c.after)), header)
	return header + notes + cmp.Or(hunks, "[only line ends, the encoding or binary content change]\n")
}

func entryText(e safewrite.Entry) string {
	if e.Kind == safewrite.Link {
		return string(e.Content) + "\n"
	}
	if format := Sniff(e.Content); !format.Binary {
		if text, err := format.decode(e.Content); err == nil {
			return text
		}
	}
	return binaryNote(e.Content)
}

// cutDiffSuffix ends the line that stands for what boundDiff left out. Logs store it.
const cutDiffSuffix = " more lines of diff]\n"

func boundDiff(diff string) string {
	if len(diff) <= maxResultDiff {
		return diff
	}
	kept := text.Clip([]byte(diff[:maxResultDiff+1]), maxResultDiff)
	omitted := strings.Count(diff[len(kept):], "\n")
	return fmt.Sprintf("%s\n[%d%s", strings.TrimSuffix(kept, "\n"), omitted, cutDiffSuffix)
}

// IsCutDiff reports whether a result's diff is only the start of the change.
func IsCutDiff(diff string) bool {
	rest, found := strings.CutSuffix(diff, cutDiffSuffix)
	lastLine := rest[strings.LastIndexByte(rest, '\n')+1:]
	return found && strings.HasPrefix(lastLine, "[")
}
