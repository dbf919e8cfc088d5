package compact

import (
	"fmt"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/internal/text"
	"agentrc/tools"
)

// transcribe writes messages as plain text, with each tool result shortened to maxResult bytes.
func transcribe(messages []llm.Message, maxResult int) string {
	var out strings.Builder
	for _, message := range messages {
		for _, part := range message.Parts {
			switch part.Kind {
			case llm.PartText:
				fmt.Fprintf(&out, "[%s] %s\n", message.Role, part.Text)
			case llm.PartCall:
				fmt.Fprintf(&out, "[call] %s %s\n", part.Name, elideMiddle(part.Args, maxResult))
			case llm.PartResult:
				fmt.Fprintf(&out, "[result] %s\n", elideMiddle(part.Text, maxResult))
			case llm.PartImage:
				out.WriteString("[image]\n")
			}
		}
	}
	return text.Valid([]byte(out.String()))
}

// elideMiddle keeps the start and the end of a text that is longer than limit.
func elideMiddle(text string, limit int) string {
	const gap = " […] "
	if len(text) <= limit {
		return text
	}
	half := max(0, limit-len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}

// Recent is a transcript of a's conversation that fits well within the window
// of model, or of the one in use if that is empty.
func Recent(a Agent, model string) string {
	conversation := a.Recorder().Conversation()
	window := float64(a.Model().WindowOf(model))
	room := int(recentShare*window*conversation.BytesPerToken()) - session.SetupBytes(conversation.Setup)
	return elideMiddle(transcribe(conversation.Messages, tools.DefaultOutputLimit), max(room, maxResultBytes))
}
