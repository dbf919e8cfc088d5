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
	"agentrc/internal/text"
	"agentrc/tools"
)

// Name is the tool's name.
const Name = "write_todos"

type arguments struct {
	Todos []tools.Todo `json:"todos"`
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

// Listed returns the steps that one of the tool's results set.
func Listed(result tools.Result) []tools.Todo {
	if result.Todos != nil {
		return result.Todos
	}
	// Logs from before that field have the list only as it was shown.
	var list []tools.Todo
	for line := range strings.SplitSeq(result.Show, "\n") {
		for status, box := range boxes() {
			if content, found := strings.CutPrefix(line, box+" "); found {
				list = append(list, tools.Todo{Content: content, Status: status})
			}
		}
	}
	return list
}

func prepare(_ *tools.Env, args arguments) (tools.Action, error) {
	boxes := boxes()
	var list []tools.Todo
	var lines []string
	done := 0
	for _, item := range args.Todos {
		todo := tools.Todo{Content: text.OneLine(item.Content), Status: cmp.Or(item.Status, "pending")}
		box, known := boxes[todo.Status]
		if !known {
			return tools.Action{}, suggest.Unknown("status", item.Status, slices.Collect(maps.Keys(boxes)))
		}
		list = append(list, todo)
		lines = append(lines, box+" "+todo.Content)
		if todo.Status == "completed" {
			done++
		}
	}
	result := tools.Result{
		Text:  fmt.Sprintf("%d of %d done.", done, len(list)),
		Show:  strings.Join(lines, "\n"),
		Todos: list,
		Pins:  map[string]string{"todos": ""},
	}
	if len(list) > 0 {
		result.Pins["todos"] = "Your todo list:\n" + result.Show
	}
	run := func(context.Context, tools.ExecContext) (tools.Result, error) { return result, nil }
	return tools.Action{Run: run}, nil
}
