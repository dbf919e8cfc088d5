package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type searchRequest struct {
	Model    string          `json:"model"`
	Messages []wire.Said     `json:"messages"`
	Tools    json.RawMessage `json:"tools"`
}

type searchReply struct {
	Choices []struct {
		Message struct {
			Content     string
			Annotations []struct {
				Citation struct{ Title, URL, Content string } `json:"url_citation"`
			}
		}
	}
	Usage struct {
		usage
		Tools struct {
			Searches int `json:"web_search_requests"`
		} `json:"server_tool_use_details"`
	}
	// Error comes with status 200 if the model had begun.
	Error struct{ Message string }
}

// Search implements llm.Searcher, by OpenRouter's own tool.
func (p *provider) Search(ctx context.Context, model, query string) (llm.Found, error) {
	answer, err := wire.Ask[searchReply](ctx, &p.client, 0, "/chat/completions", searchRequest{
		Model:    model,
		Messages: []wire.Said{{Role: "system", Content: llm.SearchInstructions}, {Role: "user", Content: query}},
		Tools:    json.RawMessage(`[{"type":"openrouter:web_search","parameters":{"max_uses":1}}]`),
	})
	found := llm.Found{Usage: answer.Usage.count(), Searches: answer.Usage.Tools.Searches}
	for _, choice := range answer.Choices {
		found.Summary += choice.Message.Content
		for _, note := range choice.Message.Annotations {
			page := note.Citation
			found.Pages = append(found.Pages, llm.Page{Title: page.Title, URL: page.URL, Snippet: page.Content})
		}
	}
	if answer.Error.Message != "" {
		err = cmp.Or(err, fmt.Errorf("the search failed: %.300s", answer.Error.Message))
	}
	return found, err
}
