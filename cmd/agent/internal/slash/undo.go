package slash

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"agentrc/agent/session"
	"agentrc/agent/undo"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

func undoCommand(ctx context.Context, h *host.Host, args string) error {
	count, all := strings.CutSuffix(args, "all")
	turns, err := strconv.Atoi(cmp.Or(strings.TrimSpace(count), "1"))
	if err != nil || turns < 1 {
		return frontend.Usagef("use /undo, or /undo N to go back N turns; add `all` to replace what others changed too")
	}
	defer offerUndone(h, h.Agent().Recorder().Conversation().Turns)
	return nothingIsUsage(undo.Undo(ctx, h.Agent(), turns, all))
}

func redoCommand(ctx context.Context, h *host.Host, args string) error {
	if args != "" && args != "all" {
		return frontend.Usagef("use /redo, or /redo all to replace what others changed too")
	}
	return nothingIsUsage(undo.Redo(ctx, h.Agent(), args == "all"))
}

func nothingIsUsage(err error) error {
	if errors.Is(err, undo.ErrNothing) {
		return frontend.Usage(err)
	}
	return err
}

func diffCommand(ctx context.Context, h *host.Host, _ string) error {
	if err := h.Agent().Gate().RecordBackground(false); err != nil {
		return err
	}
	record := session.Combined(h.Agent().Recorder().Conversation().Turns)
	diff, err := h.Agent().Checkpoints().Diff(ctx, record.Changes)
	if err != nil {
		return err
	}
	if diff == "" {
		h.User.Notifyf("This session has changed no files.")
	} else {
		h.User.PrintDiff(diff)
	}
	for _, gap := range record.Uncovered {
		h.User.Notifyf("Not covered: %s.", gap)
	}
	return nil
}
