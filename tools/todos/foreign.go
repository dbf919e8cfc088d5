package todos

import (
	"encoding/json"
	"strings"

	"agentrc/tools"
)

// adapt takes Claude Code's and Codex's lists, and a list of plain strings.
func adapt(_ string, args tools.Args) error {
	args.Rename("todos", "plan", "items", "tasks", "steps")
	var plain []string
	if json.Unmarshal(args["todos"], &plain) == nil {
		list := make([]tools.Todo, len(plain))
		for i, content := range plain {
			list[i].Content = content
		}
		tools.Set(args, "todos", list)
		return nil
	}
	items, found, err := tools.Take[[]tools.Args](args, "todos")
	if err != nil || !found {
		return err
	}
	for _, item := range items {
		if item == nil {
			continue
		}
		item.Rename("content", "step", "task", "title", "text", "description")
		item.Drop("id", "activeForm", "priority")
		if status, given, _ := tools.Take[string](item, "status"); given {
			tools.Set(item, "status", statusOf(status))
		}
	}
	tools.Set(args, "todos", items)
	return nil
}

func statusOf(written string) string {
	status := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(written))
	switch status {
	case "todo", "open", "not_started":
		return "pending"
	case "inprogress", "doing", "active":
		return "in_progress"
	case "done", "complete":
		return "completed"
	default:
		return status
	}
}
