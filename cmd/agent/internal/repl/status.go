package repl

import (
	"context"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/gitdir"
	"agentrc/lua/caller"
)

// staleMode is how long the user's status line may show a mode that is no longer on.
const staleMode = 300 * time.Millisecond

// statusKeeper works the status line out on its own goroutine, since the user's
// status_line may be slow and the prompt must not wait for it.
type statusKeeper struct {
	stale chan struct{}
}

func keepStatus(ctx context.Context, spawn func(func()), t *Terminal, h *host.Host) *statusKeeper {
	keeper := &statusKeeper{make(chan struct{}, 1)}
	t.onChange = keeper.refresh
	keeper.refresh()
	spawn(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-keeper.stale:
			}
			row, custom := builtInStatus(h), h.Config().StatusLine
			if custom != nil && !t.isOff(custom) {
				line, err := t.customStatus(ctx, custom, row.Status)
				if err == nil {
					row.custom = &line
				} else if ctx.Err() == nil && custom == h.Config().StatusLine {
					t.turnOff(custom, err)
				}
			}
			t.set(func(v *view) { v.status = row })
		}
	})
	return keeper
}

func builtInStatus(h *host.Host) statusRow {
	current := h.Agent()
	status := current.Status()
	status.Mode = current.Live().ShownMode()
	running, scheduled := h.Session().Tasks.Counts()
	return statusRow{
		Status: status,
		effort: current.Live().Options().ReasoningEffort,
		branch: gitdir.Branch(h.Dirs.Workspace),
		name:   h.Session().Log().Name(),
		tasks:  running + scheduled,
	}
}

// customStatus may have to wait for other Lua. If the mode changes meanwhile, the built-in row shows it.
func (t *Terminal) customStatus(ctx context.Context, custom *config.StatusLine, status event.Status) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		defer t.restoreOnPanic()
		var err error
		line, err = custom.Run(caller.With(ctx, t.host.Agent()), status)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return line, err
		case <-time.After(staleMode):
			row := builtInStatus(t.host)
			t.set(func(v *view) {
				if v.status.Mode != row.Mode {
					v.status = row
				}
			})
		}
	}
}

func (k *statusKeeper) refresh() {
	select {
	case k.stale <- struct{}{}:
	default:
	}
}
