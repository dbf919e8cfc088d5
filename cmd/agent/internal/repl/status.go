package repl

import (
	"context"
	"fmt"
	"time"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/gitdir"
	"agentrc/lua/caller"
)

const statusTimeout = 2 * time.Second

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
		var broken *config.StatusLine
		for {
			select {
			case <-ctx.Done():
				return
			case <-keeper.stale:
			}
			current := h.Agent()
			status, custom := current.Status(), current.Config().StatusLine
			status.Mode = current.Live().ShownMode()
			running, scheduled := h.Session().Tasks.Counts()
			row := statusRow{
				Status: status,
				effort: current.Live().Options().ReasoningEffort,
				branch: gitdir.Branch(h.Dirs.Workspace),
				name:   h.Session().Log().Name(),
				tasks:  running + scheduled,
			}
			if custom != nil && custom != broken {
				limited, cancel := context.WithTimeout(caller.With(ctx, current), statusTimeout)
				line, err := custom.Run(limited, status)
				cancel()
				if err == nil {
					row.custom = &line
				} else if ctx.Err() == nil && custom == h.Config().StatusLine {
					t.warn(fmt.Errorf("%s: status_line failed and is turned off: %w", custom.Source, err))
					broken = custom
				}
			}
			t.set(func(v *view) { v.status = row })
		}
	})
	return keeper
}

func (k *statusKeeper) refresh() {
	select {
	case k.stale <- struct{}{}:
	default:
	}
}
