package compact

import (
	"fmt"
	"strings"

	"agentrc/agent/llm"
	"agentrc/internal/text"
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
