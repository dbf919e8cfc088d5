// Package todos holds the tool with which the model keeps its list of steps.
package todos

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrc/internal/suggest"
	"agentrc/tools"
)

// Name is the tool's name.
const Name = "write_todos"

// Todo is one step.
type Todo struct {
	Content string `json:"content"`
	Status  string `json:"status,omitempty" jsonschema:"pending, in_progress or completed"`
}

type arguments struct {
	Todos []Todo `json:"todos"`
}

// Tool returns write_todos.
func Tool() tools.Tool {
	return tools.New(tools.Spec{
		Name:        Name,
		Kind:        tools.KindThink,
		Description: "Replace your todo list. Keep one for work of three steps or more; the user sees it.",
		Aliases:     []string{"TodoWrite", "update_plan", "update_todos", "todo", "todos"},
		Adapt:       adapt,
	}, prepare)
}

func boxes() map[string]string {
	return map[string]string{"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}
}

// Listed returns the steps that one of the tool's results shows.
func Listed(result tools.Result) []Todo {
	var list []Todo
	for line := range strings.SplitSeq(result.Show, "\n") {
		for status, box := range boxes() {
			if content, found := strings.CutPrefix(line, box+" "); found {
				list = append(list, Todo{content, status})
			}
		}
	}
	return list
}

func prepare(_ *tools.Env, args arguments) (tools.Action, error) {
	boxes := boxes()
	var lines []string
	done := 0
	for _, item := range args.Todos {
		box, known := boxes[cmp.Or(item.Status, "pending")]
		if !known {
			return tools.Action{}, suggest.Unknown("status", item.Status, slices.Collect(maps.Keys(boxes)))
		}
		if lines = append(lines, box+" "+tools.OneLine(item.Content)); item.Status == "completed" {
			done++
		}
	}
	result := tools.Result{Text: fmt.Sprintf("%d of %d done.", done, len(lines)), Show: strings.Join(lines, "\n"), Pins: map[string]string{"todos": ""}}
	if len(lines) > 0 {
		result.Pins["todos"] = "Your todo list:\n" + result.Show
	}
	return tools.Action{Run: func(context.Context, tools.ExecContext) (tools.Result, error) { return result, nil }}, nil
}
