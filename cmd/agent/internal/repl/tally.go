package repl

import (
	"context"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
)

// The prompt waits for a turn's lines to be counted, so that has limits.
const (
	maxCountedFiles = 100
	countTimeout    = time.Second
)

// tally adds a turn up for its closing line. It takes only stored events, so a replay comes to the same.
type tally struct {
	began, ended time.Time
	calls        int
	cost         float64
	changes      []checkpoint.Change
}

func (t *tally) add(ev event.Event) {
	switch data := ev.Data.(type) {
	case event.Prompt, event.Began:
		if t.began.IsZero() && ev.Agent == "" {
			*t = tally{began: ev.Time}
		}
	case event.Reply:
		t.ended, t.cost = ev.Time, t.cost+data.Usage.Cost
	case event.Spent:
		t.cost += data.Usage.Cost
	case event.CallEnd:
		t.ended, t.calls, t.changes = ev.Time, t.calls+1, append(t.changes, data.Changes...)
	case event.Changed:
		t.changes = append(t.changes, data.Changes...)
	case event.Reverted:
		t.changes = append(t.changes, data.Changes...)
	}
}

// closingLine sums a turn up, unless there is nothing to say but how long it took. It reads the checkpoints.
func (t *Terminal) closingLine(turn tally) string {
	if turn.began.IsZero() || turn.ended.IsZero() || turn.calls == 0 && turn.cost == 0 {
		return ""
	}
	style := t.style()
	line := transcript.Indent + duration(turn.ended.Sub(turn.began))
	changed := transcript.ChangedFiles(turn.changes)
	if len(changed) > 0 {
		line += separator + text.Count(len(changed), "file") + t.countLines(style, changed)
	}
	if turn.cost > 0 {
		line += separator + dollars(turn.cost)
	}
	if hint := separator + "/diff /undo"; len(changed) > 0 && render.Cells(line+hint) <= style.Width {
		line += hint
	}
	return style.Dim(line) + "\n"
}

// countLines gives the size of the diff that /diff would show for some changes, or nothing if that cannot be had.
func (t *Terminal) countLines(style render.Style, changes []checkpoint.Change) string {
	if t.host == nil || len(changes) > maxCountedFiles {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), countTimeout)
	defer cancel()
	diff, err := t.host.Agent().Checkpoints().Diff(ctx, changes)
	added, removed := render.DiffCount(diff)
	if err != nil || added+removed == 0 {
		return ""
	}
	return changeCount(style, added, removed)
}
