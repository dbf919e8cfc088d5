package slash

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/agent/undo"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
)

// Counting lines reads the files, so it is done only for the last turns that changed some, and not very many.
const maxCountedTurns, maxCountedFiles = 20, 100

// The ways to go back.
const (
	withFiles        = ""
	conversationOnly = "c"
	inFork           = "f"
)

func rewindCommand(ctx context.Context, h *host.Host, _ string) error {
	if err := h.Agent().Gate().RecordBackground(false); err != nil {
		return err
	}
	turns := h.Agent().Recorder().Conversation().Turns
	items, counts := rewindItems(ctx, h, turns)
	if len(items) == 0 {
		return frontend.Usagef("there is no message to go back to")
	}
	ways := []frontend.Action{{Key: withFiles, Label: "all"}, {Key: conversationOnly, Label: "conversation only"}}
	if h.Session().Log().Saved() {
		ways = append(ways, frontend.Action{Key: inFork, Label: "fork"})
	}
	picked, way, err := h.User.PickAction(ctx, "Go back to before", items, ways)
	switch {
	case errors.Is(err, event.ErrNobody):
		return frontend.Usagef("/rewind needs someone to ask; /undo N goes back N turns")
	case err != nil:
		return err
	}
	err = goBack(ctx, h, way, counts[picked])
	offerUndone(h, turns)
	return err
}

func goBack(ctx context.Context, h *host.Host, way string, count int) error {
	_, sawWays := h.User.UI.(frontend.Keyboard)
	switch {
	case !sawWays:
		return undo.Undo(ctx, h.Agent(), count, false)
	case way == withFiles:
		return undo.Rewind(ctx, h.Agent(), count)
	case way == inFork:
		if err := forkCommand(ctx, h, ""); err != nil {
			return err
		}
	}
	if err := undo.Forget(ctx, h.Agent(), count); err != nil {
		return err
	}
	h.User.Notifyf("Went back %s in the conversation. No file was changed.", text.Count(count, "turn"))
	return nil
}

// rewindItems lists the user's messages, the last first, and for each how many turns back it lies.
func rewindItems(ctx context.Context, h *host.Host, turns []session.Turn) (items []string, counts []int) {
	const summaryCells, fewestCells, mostCells = 30, 14, 56
	cells := mostCells
	if width := h.User.Width(); width > 0 {
		cells = max(fewestCells, min(mostCells, width-summaryCells))
	}
	var rows [][]string
	counted, end := 0, len(turns)
	for i, turn := range slices.Backward(turns) {
		if turn.Automatic { // what it did counts towards the message before it
			continue
		}
		work := session.Combined(turns[i:end])
		end = i
		summary := "no files"
		if files := transcript.ChangedFiles(work.Changes); len(files) > 0 {
			summary = text.Count(len(files), "file")
			counted++
			if counted <= maxCountedTurns && len(files) <= maxCountedFiles {
				summary += countLines(ctx, h, files)
			}
		}
		if work.From.Commit != work.To.Commit {
			summary += ", commits"
		}
		rows = append(rows, []string{frontend.Clip(turn.Prompt, cells), summary})
		counts = append(counts, len(turns)-i)
	}
	return frontend.Aligned(rows), counts
}

// countLines is empty if there are none to count.
func countLines(ctx context.Context, h *host.Host, changes []checkpoint.Change) string {
	patch, _ := h.Agent().Checkpoints().Diff(ctx, changes)
	added, removed := render.DiffCount(patch)
	if added+removed == 0 {
		return ""
	}
	return fmt.Sprintf(" +%d -%d", added, removed)
}

// offerUndone puts into the input the first of the user's messages that are among before, and no longer there.
func offerUndone(h *host.Host, before []session.Turn) {
	kept := len(h.Agent().Recorder().Conversation().Turns)
	if kept < len(before) {
		h.Session().AwaitUser() // a task's turn would carry on the work that was taken back
	}
	for _, turn := range before[min(kept, len(before)):] {
		if !turn.Automatic {
			h.User.SetDraft(turn.Prompt)
			return
		}
	}
}
