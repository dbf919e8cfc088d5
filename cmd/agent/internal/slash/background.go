package slash

import (
	"context"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

func backgroundCommand(_ context.Context, h *host.Host, args string) error {
	tasks := h.Session().Tasks
	if id, found := strings.CutPrefix(args, "cancel "); found {
		if err := tasks.Cancel(strings.TrimSpace(id)); err != nil {
			return frontend.Usage(err)
		}
	} else if args != "" {
		return frontend.Usagef("use /background, or /background cancel ID")
	}
	ListTasks(h)
	return nil
}

// ListTasks prints the session's background tasks.
func ListTasks(h *host.Host) {
	var lines []string
	for _, task := range h.Session().Tasks.List() {
		lines = append(lines, task.String())
	}
	if len(lines) == 0 {
		lines = append(lines, "This session has no background tasks.")
	}
	h.User.Print(strings.Join(lines, "\n"))
}
