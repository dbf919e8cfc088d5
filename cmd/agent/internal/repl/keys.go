package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"agentrc/agent"
	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/slash"
)

// escapeWindow is how long a second Esc has to follow the first.
const escapeWindow = time.Second

// escape stops the job. With none, the second of two runs /rewind.
func (r *repl) escape(ctx context.Context) {
	r.stopBeside()
	first := r.escapedAt
	r.escapedAt = time.Time{}
	switch {
	case r.job != nil:
		r.job.cancel()
	case time.Since(first) < escapeWindow:
		r.submit(ctx, r.host.BuiltInInput("rewind"), true)
	default:
		r.escapedAt = time.Now()
	}
}

// sendToBackground lets the running commands go on as tasks. With none, it lists the tasks.
func (r *repl) sendToBackground() {
	detached, err := r.host.Session().Tasks.Detach()
	if err != nil {
		r.warn(err)
	} else if detached == 0 {
		slash.ListTasks(r.host)
	}
}

// editQueued moves the last input that has not been taken up back into the draft.
func (r *repl) editQueued() {
	defer r.showQueue()
	if last := len(r.waiting) - 1; last >= 0 {
		r.input.SetDraft(r.waiting[last].Text)
		r.waiting = r.waiting[:last]
		return
	}
	last := len(r.steering) - 1
	if last < 0 {
		return
	}
	text, found := r.steering[last], false
	r.host.Agent().Inbox().TakeWhere(func(message agent.Message) bool {
		takes := !found && message.Text == text
		found = found || takes
		return takes
	})
	if found {
		r.steering = slices.Delete(r.steering, last, last+1)
		r.input.SetDraft(text)
	}
}

// Lend implements frontend.Lender.
func (t *Terminal) Lend(record io.Writer, run func(terminal *os.File)) error {
	open, j := t.current(), t.running.Load()
	if open == nil || j == nil {
		return frontend.ErrNoTerminal
	}
	err := open.Lend(record, j.cancel, run)
	if errors.Is(err, editor.ErrPlain) {
		return frontend.ErrNoTerminal
	}
	return err
}
