package transcript

import (
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
)

// exportedCallWidth is the most cells that a call takes in a document.
const exportedCallWidth = 200

// Markdown writes exchanges as a document: the messages and the answers in full, and a line for each call.
func Markdown(title string, exchanges [][]event.Payload) string {
	var document strings.Builder
	fmt.Fprintf(&document, "# %s\n", title)
	speaker := ""
	say := func(who, paragraph string) {
		if who != speaker {
			fmt.Fprintf(&document, "\n## %s\n", who)
		}
		speaker = who
		fmt.Fprintf(&document, "\n%s\n", strings.Trim(paragraph, "\r\n"))
	}
	for _, exchange := range exchanges {
		for _, payload := range exchange {
			switch data := payload.(type) {
			case event.Prompt:
				if !data.Automatic {
					say("You", data.AsTyped())
				}
			case event.Reply:
				if answer := data.Message.Text(); strings.TrimSpace(answer) != "" {
					say("Agent", answer)
				}
			case event.CallEnd:
				line := CallLine(render.Style{Width: exportedCallWidth}, false, data)
				say("Agent", "```\n"+line+"\n```")
			}
		}
	}
	return document.String()
}
