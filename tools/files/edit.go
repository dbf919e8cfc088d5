package files

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agentrc/tools"
	"agentrc/tools/diff"
)

// maxListedMatches is how many lines the error for an ambiguous edit names.
const maxListedMatches = 10

type editArgs struct {
	Path       string `json:"path"`
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func (c *changer) prepareEdit(env *tools.Env, args editArgs) (tools.Action, error) {
	switch args.Old {
	case "":
		return tools.Action{}, errors.New("old_string is empty; give the text to replace, or use write_file for a whole file")
	case args.New:
		return tools.Action{}, errors.New("old_string and new_string are the same, so there is nothing to change")
	}
	return c.action(env, args.Path, args.plan)
}

func (args editArgs) plan(target Target, from state, permit tools.Permit) (change, error) {
	if !from.exists {
		return change{}, target.missing(permit.Hidden)
	}
	planned, err := args.apply(from)
	if err != nil && from.outdated {
		return change{}, fmt.Errorf("%s has changed since you last read it, and was not edited: %w", target.Name, err)
	} else if err != nil {
		return change{}, fmt.Errorf("%s was not edited: %w", target.Name, err)
	}
	planned.report = fmt.Sprintf("Edited %s %s.", target.Name, planned.report)
	return planned, nil
}

// apply matches with line ends left out of account, since read_file does not show them.
func (args editArgs) apply(from state) (change, error) {
	if from.format.Binary {
		return change{}, errors.New("it is a binary file")
	}
	before, err := from.format.decode(from.raw)
	if err != nil {
		return change{}, err
	}
	if err := checkEncodable(before, args.New); err != nil {
		return change{}, err
	}
	text, old, replacement := unixLines(before), unixLines(args.Old), args.New
	if text != before || old != args.Old {
		replacement = unixLines(replacement)
	}
	if replacement == old {
		return change{}, errors.New("the strings differ only in line ends, which edits keep; convert those with a command")
	}
	starts, err := locate(text, old, args.ReplaceAll)
	if err != nil {
		return change{}, err
	}
	if len(before)+len(starts)*(len(replacement)-len(old)) > maxChanged {
		return change{}, fmt.Errorf("it would grow to over %d MB; change it with a command such as sed", maxChanged>>20)
	}

	var edits []udiff.Edit
	within := diff.LineEdits(old, replacement)
	for _, start := range starts {
		edits = append(edits, shifted(start, within)...)
	}
	planned := change{from: from, before: before, after: splice(before, edits)}
	planned.raw = from.format.encode(planned.after)
	planned.report = fmt.Sprintf("at line %d", lineAt(text, starts[0]))
	if len(starts) > 1 {
		planned.report = fmt.Sprintf("in %d places", len(starts))
	}
	return planned, nil
}

// locate finds where old is to be replaced.
func locate(text, old string, all bool) ([]int, error) {
	// Matches that overlap are ambiguous too, but only one of them can be replaced.
	step := 1
	if all {
		step = len(old)
	}
	var starts []int
	for at := 0; all || len(starts) <= maxListedMatches; at += step {
		found := strings.Index(text[at:], old)
		if found < 0 {
			break
		}
		at += found
		starts = append(starts, at)
	}
	switch {
	case len(starts) == 0:
		return nil, notFound(text, old)
	case len(starts) == 1 || all:
		return starts, nil
	}
	var lines []string
	for _, start := range starts {
		lines = append(lines, strconv.Itoa(lineAt(text, start)))
	}
	if len(lines) > maxListedMatches {
		lines[maxListedMatches] = "…"
	}
	return nil, fmt.Errorf("old_string occurs more than once, at lines %s; add the text around the one you mean, or set replace_all",
		strings.Join(lines, ", "))
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }
