// Package diff compares texts, and stays quick and tight on large ones.
package diff

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

const (
	// udiff gives up after about 100 changed lines and reports all between as
	// replaced. An edit of more than coarseLines is taken for such a remainder.
	coarseLines = 50
	// refineBudget is how many bytes in all are compared again to split remainders.
	refineBudget = 8 << 20
	compareBlock = 4096
)

// Unified gives the change from before to after as a unified diff.
func Unified(oldName, newName, before, after string) string {
	// udiff splits all that it is given into lines, which is slow for a small edit of a huge file.
	start, fromEnd := commonLines(before, after, udiff.DefaultContextLines)
	skipped := strings.Count(before[:start], "\n")
	before, after = before[start:len(before)-fromEnd], after[start:len(after)-fromEnd]
	unified, err := udiff.ToUnified(oldName, newName, before, LineEdits(before, after), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Sprintf("[no diff: %v]\n", err)
	}

	var out strings.Builder
	out.Grow(len(unified))
	for line := range strings.Lines(unified) {
		if skipped > 0 && strings.HasPrefix(line, "@@ -") {
			ranges := strings.Fields(line)
			line = fmt.Sprintf("@@ %s %s @@\n", shift(ranges[1], skipped), shift(ranges[2], skipped))
		}
		out.WriteString(line)
	}
	return out.String()
}

// shift moves a hunk's range, such as "-4,7", down by some lines.
func shift(span string, lines int) string {
	first, _, _ := strings.Cut(span[1:], ",")
	number, _ := strconv.Atoi(first)
	return span[:1] + strconv.Itoa(number+lines) + span[1+len(first):]
}

// commonLines measures the whole lines that a and b start and end with alike, less some context.
func commonLines(a, b string, context int) (start, fromEnd int) {
	start = strings.LastIndexByte(a[:commonStart(a, b)], '\n') + 1
	fromEnd = commonEnd(a[start:], b[start:])
	for range context {
		start = strings.LastIndexByte(a[:max(0, start-1)], '\n') + 1
	}
	end := a[len(a)-fromEnd:]
	for range context + 1 {
		_, end, _ = strings.Cut(end, "\n")
	}
	return start, len(end)
}

func commonStart(a, b string) (size int) {
	for _, step := range []int{compareBlock, 1} {
		for size+step <= min(len(a), len(b)) && a[size:size+step] == b[size:size+step] {
			size += step
		}
	}
	return size
}

func commonEnd(a, b string) (size int) {
	for _, step := range []int{compareBlock, 1} {
		for size+step <= min(len(a), len(b)) && a[len(a)-size-step:][:step] == b[len(b)-size-step:][:step] {
			size += step
		}
	}
	return size
}

// Abridge prepares a change within a very long line for showing: what the line
// has before and after the change is left out, if that is over longest bytes.
func Abridge(before, after string, longest int) (string, string) {
	const context = 200
	start := commonStart(before, after)
	fromEnd := commonEnd(before[start:], after[start:])
	head, tail := before[:start], before[len(before)-fromEnd:]
	lead := head[strings.LastIndexByte(head, '\n')+1:]
	trail, _, _ := strings.Cut(tail, "\n")
	if len(lead) <= longest && len(trail) <= longest {
		return before, after
	}
	gap := func(size int) string { return fmt.Sprintf("[… %d unchanged bytes …]", size) }
	if len(lead) > longest {
		cut := runeStart(lead, len(lead)-context)
		head = head[:len(head)-len(lead)] + gap(cut) + lead[cut:]
	}
	if len(trail) > longest {
		cut := runeStart(trail, context)
		tail = trail[:cut] + gap(len(trail)-cut) + tail[len(trail):]
	}
	return head + before[start:len(before)-fromEnd] + tail, head + after[start:len(after)-fromEnd] + tail
}

func runeStart(text string, at int) int {
	for stop := at - utf8.UTFMax; at > stop && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}

// LineEdits lists, in order, the replacements of whole lines that turn before into after.
func LineEdits(before, after string) []udiff.Edit {
	budget := refineBudget
	var refine func(offset int, before, after string) []udiff.Edit
	refine = func(offset int, before, after string) (edits []udiff.Edit) {
		for _, edit := range udiff.Lines(before, after) {
			old := before[edit.Start:edit.End]
			size := len(old) + len(edit.New)
			if size <= budget && size < len(before)+len(after) && edit.New != "" && strings.Count(old, "\n") > coarseLines {
				budget -= size
				edits = append(edits, refine(offset+edit.Start, old, edit.New)...)
			} else {
				edits = append(edits, udiff.Edit{Start: offset + edit.Start, End: offset + edit.End, New: edit.New})
			}
		}
		return edits
	}
	return refine(0, before, after)
}
