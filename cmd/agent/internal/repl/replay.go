package repl

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

const (
	replayedExchanges = 3
	replayedEvents    = 20
	replayedLines     = 6
)

// replay shows the last exchanges of a session, each cut down to its last events.
func replay(style render.Style, past []event.Event) string {
	exchanges := transcript.Exchanges(past)
	var text strings.Builder
	hidden := max(0, len(exchanges)-replayedExchanges)
	if hidden > 0 {
		text.WriteString(style.Dim(fmt.Sprintf("… %d earlier", hidden)) + "\n")
	}
	for _, exchange := range exchanges[hidden:] {
		for _, payload := range slices.Delete(exchange, 1, max(1, len(exchange)-replayedEvents)) {
			switch data := payload.(type) {
			case event.Prompt:
				if data.Automatic {
					text.WriteString(style.Dim("▸ told that background tasks had ended") + "\n")
				} else {
					text.WriteString(style.Dim(prompt) + firstLines(render.Safe(data.AsTyped()), replayedLines) + "\n")
				}
			case event.Reply:
				if reply := data.Message.Text(); strings.TrimSpace(reply) != "" {
					text.WriteString("\n" + style.Markdown(reply) + "\n")
				}
			case event.CallEnd:
				text.WriteString(transcript.CallRows(style, false, data) + "\n")
			}
		}
	}
	return text.String()
}

func firstLines(text string, count int) string {
	lines := strings.SplitN(text, "\n", count+1)
	if len(lines) > count {
		lines[count] = "…"
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", len(prompt)))
}
