package messages

import (
	"context"
	"encoding/json"
	"fmt"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// maxSearchTokens leaves room for a model that always thinks.
const maxSearchTokens = 4096

type searchRequest struct {
	Model     string          `json:"model"`
	MaxTokens int             `json:"max_tokens"`
	System    string          `json:"system"`
	Messages  []wire.Said     `json:"messages"`
	Tools     json.RawMessage `json:"tools"`
}

type searchReply struct {
	Content []struct {
		Type, Text string
		Citations  []searchResult
		// Content is a search's list of results, or an object with its error.
		Content json.RawMessage
	}
	Usage struct {
		usage
		Tools struct {
			Searches int `json:"web_search_requests"`
		} `json:"server_tool_use"`
	}
}

type searchResult struct {
	Title, URL string
	Snippet    string `json:"cited_text"`
}

// Search implements llm.Searcher.
func (p *provider) Search(ctx context.Context, model, query string) (llm.Found, error) {
	answer, err := wire.AskWith[searchReply](ctx, &p.client, 0, setHeaders, "/v1/messages", searchRequest{
		Model: model, MaxTokens: maxSearchTokens, System: llm.SearchInstructions,
		Messages: []wire.Said{{Role: "user", Content: query}},
		Tools:    json.RawMessage(`[{"type":"web_search_20250305","name":"web_search","max_uses":1}]`),
	})
	var counted reply
	counted.count(answer.Usage.usage)
	found := llm.Found{Usage: counted.usage, Searches: answer.Usage.Tools.Searches}
	var cited, listed []searchResult
	var failure struct {
		Code string `json:"error_code"`
	}
	for _, block := range answer.Content {
		switch block.Type {
		case "text":
			found.Summary += block.Text
			cited = append(cited, block.Citations...)
		case "web_search_tool_result":
			found.Summary = "" // what came before is a preamble
			var results []searchResult
			if json.Unmarshal(block.Content, &results) != nil {
				_ = json.Unmarshal(block.Content, &failure)
			}
			listed = append(listed, results...)
		}
	}
	for _, result := range append(cited, listed...) {
		found.Pages = append(found.Pages, llm.Page(result))
	}
	if len(found.Pages) == 0 && failure.Code != "" {
		err = fmt.Errorf("the search failed: %.100s", failure.Code)
	}
	return found, err
}
