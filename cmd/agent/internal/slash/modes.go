package slash

import (
	"context"
	"slices"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/text"
	"agentrc/permissions"
)

// DescribeMode says in a few words what a mode allows.
func DescribeMode(mode permissions.Mode) string {
	switch mode {
	case permissions.ModeEdit:
		return "edits in the workspace are free; commands ask"
	case permissions.ModeAuto:
		return "edits and sandboxed commands are free"
	case permissions.ModePlan:
		return "only reads, until you approve a plan"
	case permissions.ModeRead:
		return "only reads"
	default:
		return "edits and commands ask"
	}
}

func announceMode(h *host.Host) {
	mode := h.Agent().Live().Mode()
	h.User.Notifyf("Mode: %s (%s).", mode, DescribeMode(mode))
}

// NextMode proposes the following mode that works here.
func NextMode(h *host.Host) {
	live, modes := h.Agent().Live(), permissions.Modes()
	next := (slices.Index(modes, live.ShownMode()) + 1) % len(modes)
	if h.Config().CheckMode(modes[next]) != nil {
		next++
	}
	live.ProposeMode(modes[next])
}

func planCommand(_ context.Context, h *host.Host, task string) error {
	live := h.Agent().Live()
	switch {
	case live.Mode() != permissions.ModePlan:
		live.SetMode(permissions.ModePlan)
	case task == "":
		live.LeavePlan()
	}
	announceMode(h)
	return nil
}

func modeCommand(_ context.Context, h *host.Host, name string) error {
	if name == "" {
		var rows [][]string
		for _, mode := range permissions.Modes() {
			rows = append(rows, []string{frontend.Marked(string(mode), mode == h.Agent().Live().Mode()), DescribeMode(mode)})
		}
		h.User.Print(frontend.Table(h.User.Width(), rows))
		return nil
	}
	if err := h.Change(config.Setting{Name: "mode", Value: text.JSON(name), Source: "/mode"}); err != nil {
		return err
	}
	announceMode(h)
	return nil
}
