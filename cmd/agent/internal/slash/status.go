package slash

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/text"
)

func statusCommand(_ context.Context, h *host.Host, _ string) error {
	current := h.Agent()
	status, fromHome := current.Status(), paths.Dirs{Home: h.Dirs.Home}
	var rows [][]string
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, []string{label, value})
		}
	}
	add("Version", h.Options.Version)
	add("Session", cmp.Or(status.ID, "not saved"))
	add("Name", h.Session().Log().Name())
	add("Folder", fromHome.Show(h.Dirs.Dir))
	add("Branch", gitdir.Branch(h.Dirs.Workspace))
	add("Model", current.Live().Model().String())
	if effort := current.Live().Options().ReasoningEffort; effort != config.DefaultEffort {
		add("Effort", effort)
	}
	add("Mode", fmt.Sprintf("%s (%s)", status.Mode, DescribeMode(status.Mode)))
	add("Sandbox", h.DescribeSandbox())
	if status.Context > 0 {
		add("Context", fmt.Sprintf("%.0f%% of the window in use", 100*status.Context))
	}
	if status.Usage.Cost > 0 {
		add("Cost", fmt.Sprintf("$%.2f", status.Usage.Cost))
	}
	if running, scheduled := h.Session().Tasks.Counts(); running+scheduled > 0 {
		add("Background", fmt.Sprintf("%d running, %d scheduled", running, scheduled))
	}
	if servers := len(h.Config().Declared); servers > 0 {
		add("MCP", text.Count(servers, "server")+" (/mcp lists them)")
	}
	var files []string
	for _, path := range h.Config().Files {
		files = append(files, h.Dirs.Show(path))
	}
	add("Config", strings.Join(files, ", "))
	h.User.Print(frontend.Table(h.User.Width(), rows))
	return nil
}
