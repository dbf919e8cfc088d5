package responses

import (
	"context"
	"encoding/json"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// maxSearchCalls bounds the cost of a model that would go on searching and opening pages.
const maxSearchCalls = 3

type searchRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Input        []wire.Said     `json:"input"`
	Tools        json.RawMessage `json:"tools"`
	Include      []string        `json:"include"`
	MaxCalls     int             `json:"max_tool_calls"`
	Store        bool            `json:"store"`
}

type searchReply struct {
	Output []struct {
		Type, Status string
		Action       struct {
			Type    string
			Sources []llm.Page
		}
		Content []struct {
			Text        string
			Annotations []llm.Page
		}
	}
	Usage openai.ResponseUsage
}

// Search implements llm.Searcher.
func (p *provider) Search(ctx context.Context, model, query string) (llm.Found, error) {
	answer, err := wire.Ask[searchReply](ctx, &p.client, 0, "/responses", searchRequest{
		Model: model, Instructions: llm.SearchInstructions,
		Input:    []wire.Said{{Role: "user", Content: query}},
		Tools:    json.RawMessage(`[{"type":"web_search"}]`),
		MaxCalls: maxSearchCalls,
		Include:  []string{"web_search_call.action.sources"},
	})
	found := llm.Found{Usage: usageOf(answer.Usage)}
	var listed []llm.Page
	for _, item := range answer.Output {
		switch {
		case item.Type == "web_search_call" && item.Action.Type == "search" && item.Status == "completed":
			found.Searches++ // opening a page has no fee
			listed = append(listed, item.Action.Sources...)
		case item.Type == "message":
			for _, part := range item.Content {
				found.Summary += part.Text
				found.Pages = append(found.Pages, part.Annotations...)
			}
		}
	}
	found.Pages = append(found.Pages, listed...)
	return found, err
}
