package app

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"agentrc/agent/llm"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/render"
)

func (a *App) toolsCommand(ctx context.Context, _ string) error {
	var rows [][]string
	for _, tool := range a.Agent().Tools(ctx).All() {
		rows = append(rows, []string{tool.Spec().Name, clip(tool.Spec().Description, 60)})
	}
	text := table(a.ui.Width(), rows)
	if off := a.offRows(); len(off) > 0 {
		text += "\n\nOff\n" + table(a.ui.Width(), off)
	}
	a.ui.Print(text)
	return ctx.Err()
}

// offRows names the tools that are off, in one row for each cause.
func (a *App) offRows() [][]string {
	var rows [][]string
	for _, tool := range a.toolRows() {
		name, state, cause := tool[0], tool[1], tool[2]
		if state == "on" {
			continue
		}
		if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == cause }); i >= 0 {
			rows[i][1] += " " + name
		} else {
			rows = append(rows, []string{cause, name})
		}
	}
	return rows
}

func (a *App) skillsCommand(context.Context, string) error {
	var rows [][]string
	for _, skill := range a.allSkills(a.Config) {
		rows = append(rows, []string{"/" + skill.Name, clip(skill.Description, 60), skill.Source})
	}
	a.ui.Print(table(a.ui.Width(), rows))
	return nil
}

func (a *App) cwdCommand(context.Context, string) error {
	text := a.Dirs.Dir
	if a.Dirs.Workspace != a.Dirs.Dir {
		text += " (in the workspace " + a.Dirs.Workspace + ")"
	}
	a.ui.Print(text)
	return nil
}

func (a *App) usageCommand(context.Context, string) error {
	turn, total := a.Agent().Usage()
	priced := a.providers.Info(a.Agent().Choice()).Price != nil
	row := func(label string, show func(llm.Usage) string) []string {
		return []string{label, show(turn), show(total)}
	}
	a.ui.Print(table(a.ui.Width(), [][]string{
		{"", "last turn", "session"},
		row("input", func(u llm.Usage) string { return strconv.Itoa(u.Input) }),
		row("output", func(u llm.Usage) string { return strconv.Itoa(u.Output) }),
		row("cache read", func(u llm.Usage) string { return strconv.Itoa(u.CacheRead) }),
		row("cache write", func(u llm.Usage) string { return strconv.Itoa(u.CacheWrite) }),
		row("cache hit rate", func(u llm.Usage) string {
			return fmt.Sprintf("%.0f%%", 100*float64(u.CacheRead)/float64(max(1, u.Prompt())))
		}),
		row("cost", func(u llm.Usage) string {
			if !priced && u.Cost == 0 {
				return "unknown"
			}
			return fmt.Sprintf("$%.4f", u.Cost)
		}),
	}))
	return nil
}

func (a *App) contextCommand(context.Context, string) error {
	conversation, window := a.Agent().Conversation(), a.Agent().Window()
	if conversation.Setup == nil {
		a.ui.Print(fmt.Sprintf("Nothing has been sent yet. The window holds %d tokens.", window))
		return nil
	}
	labels := []string{"system prompt", "tool list", "your messages", "replies", "tool results", "images"}
	const system, toolList, messages, replies, results, images = 0, 1, 2, 3, 4, 5
	sizes := make([]int, len(labels))
	sizes[system] = len(prompt.System(conversation.Setup.Instructions, conversation.Setup.Facts))
	for _, tool := range conversation.Setup.Tools {
		sizes[toolList] += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, message := range conversation.Messages {
		for _, part := range message.Parts {
			switch {
			case part.Kind == llm.PartImage:
				sizes[images] += session.Bytes(llm.Message{Parts: []llm.Part{part}})
			case part.Kind == llm.PartResult:
				sizes[results] += len(part.Text)
			case message.Role == llm.Assistant:
				sizes[replies] += len(part.Text) + len(part.Args)
			default:
				sizes[messages] += len(part.Text)
			}
		}
	}
	whole := 0
	for _, size := range sizes {
		whole += size
	}
	used := conversation.Tokens()
	var rows [][]string
	for i, size := range sizes {
		if share := float64(size) / float64(whole); size > 0 {
			rows = append(rows, []string{labels[i], render.Style{}.Bar(share, 12), fmt.Sprintf("~%.0f", share*float64(used))})
		}
	}
	a.ui.Print(fmt.Sprintf("%d of %d tokens in use (%.0f%%), made up of:\n%s", used, window, 100*float64(used)/float64(window), table(a.ui.Width(), rows)))
	return nil
}
