package headless

import (
	"fmt"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

// showProgress gives a line to whatever takes long enough to be noticed. u.mu is held.
func (u *UI) showProgress(payload event.Payload) {
	switch data := payload.(type) {
	case event.Activity:
		if data.Text != "" {
			fmt.Fprintln(u.Stderr, "… "+data.Text)
		}
	case event.CallStart:
		if u.running == nil {
			u.running = map[string]bool{}
		}
		u.running[data.ID] = true
		time.AfterFunc(event.Unnoticed, func() {
			u.mu.Lock()
			defer u.mu.Unlock()
			if u.running[data.ID] {
				fmt.Fprintln(u.Stderr, "… "+transcript.Title(render.Style{}, data.Call, progressWidth))
			}
		})
	case event.CallEnd:
		delete(u.running, data.ID)
	}
}
