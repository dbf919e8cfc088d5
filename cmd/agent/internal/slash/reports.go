package slash

import (
	"cmp"
	"context"
	"slices"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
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
