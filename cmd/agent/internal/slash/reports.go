package slash

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"agentrc/agent/llm"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

func toolsCommand(ctx context.Context, h *host.Host, _ string) error {
	var rows [][]string
	for _, tool := range h.Agent().Tools(ctx).All() {
		rows = append(rows, []string{tool.Spec().Name, frontend.Clip(tool.Spec().Description, 60)})
	}
	text := frontend.Table(h.User.Width(), rows)
	if off := offRows(h); len(off) > 0 {
		text += "\n\nOff\n" + frontend.Table(h.User.Width(), off)
	}
	h.User.Print(text)
	return ctx.Err()
}

// offRows names the tools that are off, in one row for each cause.
func offRows(h *host.Host) [][]string {
	var rows [][]string
	for _, tool := range h.Config().ToolStates() {
		if !tool.Off {
			continue
		}
		cause := cmp.Or(tool.OffBy, "until enable_tool turns it on")
		if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == cause }); i >= 0 {
			rows[i][1] += " " + tool.Name
		} else {
			rows = append(rows, []string{cause, tool.Name})
		}
	}
	return rows
}

func skillsCommand(_ context.Context, h *host.Host, _ string) error {
	var rows [][]string
	for _, skill := range h.AllSkills() {
		rows = append(rows, []string{"/" + skill.Name, frontend.Clip(skill.Description, 60), skill.Source})
	}
	h.User.Print(frontend.Table(h.User.Width(), rows))
	return nil
}

func cwdCommand(_ context.Context, h *host.Host, _ string) error {
	text := h.Dirs.Dir
	if h.Dirs.Workspace != h.Dirs.Dir {
		text += " (in the workspace " + h.Dirs.Workspace + ")"
	}
	h.User.Print(text)
	return nil
}

func usageCommand(_ context.Context, h *host.Host, _ string) error {
	turn, total := h.Agent().Recorder().Meter().Usage()
	priced := h.Config().ProviderRegistry.Info(h.Agent().Live().Model()).Price != nil
	row := func(label string, show func(llm.Usage) string) []string {
		return []string{label, show(turn), show(total)}
	}
	h.User.Print(frontend.Table(h.User.Width(), [][]string{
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

func contextCommand(_ context.Context, h *host.Host, _ string) error {
	conversation, window := h.Agent().Recorder().Conversation(), h.Agent().Model().Window()
	if conversation.Setup == nil {
		h.User.Print(fmt.Sprintf("Nothing has been sent yet. The window holds %d tokens.", window))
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
	percent := 100 * float64(used) / float64(window)
	table := frontend.Table(h.User.Width(), rows)
	h.User.Print(fmt.Sprintf("%d of %d tokens in use (%.0f%%), made up of:\n%s", used, window, percent, table))
	return nil
}
