package messages

import (
	"slices"
	"strings"

	"agentrc/agent/llm"
)

// beganWithoutThinking reports whether req goes on with a loop of calls whose first reply has no thinking
// block, as after a compaction or a change of model. Claude takes no budget of thinking until such a loop ends.
func beganWithoutThinking(req llm.Request) bool {
	if !strings.Contains(req.Model, "claude") {
		return false
	}
	first := llm.PartReasoning
	for _, message := range slices.Backward(req.Messages) {
		kind := message.Parts[0].Kind
		if message.Role == llm.Assistant {
			first = kind
		} else if kind != llm.PartResult {
			break
		}
	}
	return first != llm.PartReasoning
}
