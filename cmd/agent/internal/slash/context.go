package slash

import (
	"context"
	"fmt"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

func contextCommand(_ context.Context, h *host.Host, _ string) error {
	conversation, window := h.Agent().Recorder().Conversation(), h.Agent().Model().Window()
	if conversation.Setup == nil {
		h.User.Print(fmt.Sprintf("Nothing has been sent yet. The window holds %d tokens.", window))
		return nil
	}
	labels := []string{"system prompt", "tool list", "your messages", "notes", "replies", "tool results", "images"}
	const system, toolList, messages, notes, replies, results, images = 0, 1, 2, 3, 4, 5, 6
	sizes := make([]int, len(labels))
	sizes[system] = len(prompt.System(conversation.Setup.Instructions, conversation.Setup.Facts))
	for _, tool := range conversation.Setup.Tools {
		sizes[toolList] += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, message := range conversation.Messages {
		for _, part := range message.Parts {
			switch {
			case part.Kind == llm.PartImage:
				sizes[images] += session.Bytes(llm.Message{Parts: []llm.Part{part}})
			case part.Kind == llm.PartResult:
				sizes[results] += len(part.Text)
			case message.Role == llm.Assistant:
				sizes[replies] += len(part.Text) + len(part.Args)
			case part.IsNote():
				sizes[notes] += len(part.Text)
			default:
				sizes[messages] += len(part.Text)
			}
		}
	}
	whole := 0
	for _, size := range sizes {
		whole += size
	}
	used := conversation.Tokens()
	var rows [][]string
	for i, size := range sizes {
		if share := float64(size) / float64(whole); size > 0 {
			rows = append(rows, []string{labels[i], render.Style{}.Bar(share, 12), fmt.Sprintf("~%.0f", share*float64(used))})
		}
	}
	percent := 100 * float64(used) / float64(window)
	table := frontend.Table(h.User.Width(), rows)
	lines := []string{fmt.Sprintf("%d of %d tokens in use (%.0f%%), made up of:", used, window, percent), table}
	h.User.Print(strings.Join(append(lines, costLines(h, used)...), "\n"))
	return nil
}

// costLines say what it costs to carry so many tokens, and what clearing takes off that.
func costLines(h *host.Host, used int) (lines []string) {
	price := priceOf(h, "", used)
	if read := price.Cost(llm.Usage{CacheRead: used}); read > 0 {
		lines = append(lines, fmt.Sprintf("Each request pays about $%.4f for this, or $%.4f if it misses the cache.",
			read, read+price.MissCost(used)))
	}
	if cleared := h.Agent().Recorder().ClearedTokens(); cleared > 0 {
		lines = append(lines, fmt.Sprintf("About %d more tokens of old calls and results have been cleared.", cleared))
	}
	if saving := ledgerOf(h).saving(); saving != "" {
		lines = append(lines, saving)
	}
	return lines
}
