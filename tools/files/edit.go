package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentrc/internal/match"
	"agentrc/internal/notebook"
	"agentrc/tools"
)

const (
	// maxEdits bounds a list of edits, each of which takes a pass over the file.
	maxEdits = 200
	// maxListedLines is how many lines the result of a list names.
	maxListedLines = 10
)

type editArgs struct {
	Path       string     `json:"path"`
	Old        string     `json:"old_string,omitempty"`
	New        *string    `json:"new_string,omitempty"`
	ReplaceAll bool       `json:"replace_all,omitempty"`
	Edits      []editItem `json:"edits,omitempty"`
}

type editItem struct {
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

// editList is the edits of one call, which land together.
type editList []editItem

func (c *changer) prepareEdit(env *tools.Env, args editArgs) (tools.Action, error) {
	list, err := args.list()
	if err != nil {
		return tools.Action{}, err
	}
	return c.action(env, args.Path, list.plan)
}

func (args editArgs) list() (editList, error) {
	list := editList(args.Edits)
	switch {
	case len(list) > maxEdits:
		return nil, fmt.Errorf("edits has over %d items; make several calls", maxEdits)
	case len(list) > 0 && (args.Old != "" || args.New != nil || args.ReplaceAll):
		return nil, errors.New("with edits, give old_string, new_string and replace_all only within its items")
	case len(list) == 0 && args.New == nil:
		return nil, errors.New(`give old_string and new_string ("" to delete), or edits, a list of such pairs`)
	case len(list) == 0:
		list = editList{{Old: args.Old, New: *args.New, ReplaceAll: args.ReplaceAll}}
	}
	for i, item := range list {
		if item.Old == "" {
			return nil, list.blame(i, errEmptyOld)
		}
	}
	if !slices.ContainsFunc(list, func(item editItem) bool { return item.Old != item.New }) {
		return nil, errors.New("old_string and new_string are the same, so there is nothing to change")
	}
	return list, nil
}

var errEmptyOld = errors.New("old_string is empty; give the text to replace, or use write_file for a whole file")

func (list editList) blame(index int, err error) error {
	if len(list) == 1 {
		return err
	}
	return fmt.Errorf("edit %d of %d: %w", index+1, len(list), err)
}

func (list editList) plan(target Target, from state, execCtx tools.ExecContext) (change, error) {
	if !from.exists {
		return change{}, target.missing(execCtx.Hidden)
	}
	planned, err := list.apply(target.Real, from)
	if err != nil && from.outdated {
		return change{}, fmt.Errorf("%s has changed since you last read it, and was not edited: %w", target.Name, err)
	} else if err != nil {
		return change{}, fmt.Errorf("%s was not edited: %w", target.Name, err)
	}
	planned.report = fmt.Sprintf("Edited %s %s", target.Name, planned.report)
	return planned, nil
}

func (list editList) apply(path string, from state) (change, error) {
	if from.format.Binary {
		return change{}, errors.New("it is a binary file")
	}
	before, err := from.format.decode(from.raw)
	if err != nil {
		return change{}, err
	}
	if from.format.BOM != "" {
		list = list.mapped(func(text string) string { return strings.TrimLeft(text, bomUTF8) })
	}
	var result edited
	book, isNotebook := parseNotebook(path, before)
	if isNotebook {
		result, err = list.editNotebook(book, before)
	} else {
		result, err = list.edit(before)
	}
	if err != nil {
		return change{}, err
	}
	planned := change{from: from, before: before, after: result.text, report: result.report()}
	planned.report += IndentNote(before, result.text)
	planned.raw = from.format.encode(result.text)
	return planned, CheckText(path, from.raw, planned.raw)
}

func (list editList) mapped(change func(string) string) editList {
	list = slices.Clone(list)
	for i, item := range list {
		list[i].Old, list[i].New = change(item.Old), change(item.New)
	}
	return list
}

// editNotebook edits the cells' text or, for what that does not show, the JSON.
func (list editList) editNotebook(book *notebook.Notebook, raw string) (edited, error) {
	result, err := list.mapped(notebook.WithoutOutputs).edit(book.Text())
	if err == nil {
		result.text, err = book.Rewritten(result.text)
	}
	if err == nil {
		result.inCells = true
		return result, nil
	}
	// Without a quote it would only be the text of an output.
	if errors.Is(err, match.ErrNotFound) && strings.Contains(list[0].Old, `"`) {
		inJSON, jsonErr := list.edit(raw)
		if jsonErr == nil {
			return inJSON, nil
		}
	}
	return edited{}, fmt.Errorf("%w\nIt is a notebook, whose lines count here without outputs. %s", err, notebook.Help)
}

// edited is a text after some edits.
type edited struct {
	text string
	// lines holds where each replacement is.
	lines   []int
	level   match.Level
	remark  string
	inCells bool
}

func (e *edited) add(p placement) {
	e.lines = append(e.lines, p.lines...)
	e.level = max(e.level, p.level)
	e.remark = cmp.Or(e.remark, p.remark)
}

func (e edited) report() string {
	var report string
	switch {
	case e.inCells:
		report = "in its cells; outputs are as they were."
	case len(e.lines) == 1:
		report = fmt.Sprintf("at line %d.", e.lines[0])
	case len(e.lines) > maxListedLines:
		report = fmt.Sprintf("in %d places.", len(e.lines))
	default:
		var lines []string
		for _, line := range e.lines {
			lines = append(lines, strconv.Itoa(line))
		}
		report = fmt.Sprintf("in %d places, at lines %s.", len(lines), strings.Join(lines, ", "))
	}
	return report + LooseNote(e.level) + e.remark
}

// LooseNote follows the report of a change whose text was matched at a level.
func LooseNote(level match.Level) string {
	if level == match.Exact {
		return ""
	}
	return fmt.Sprintf(" It matched loosely, ignoring %v; the new text follows the file's own.", level)
}

// IndentNote follows the report of a change that mixes tabs and spaces. It is empty for any other.
func IndentNote(before, after string) string {
	mixed := match.MixedIndentation(before, after)
	if mixed == "" {
		return ""
	}
	return " The " + mixed + "; check that this is meant."
}
