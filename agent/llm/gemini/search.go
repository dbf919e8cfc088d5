package gemini

import (
	"context"
	"encoding/json"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type searchRequest struct {
	System   searchContent   `json:"systemInstruction"`
	Contents []searchContent `json:"contents"`
	Tools    json.RawMessage `json:"tools"`
}

type searchContent struct {
	Role  string       `json:"role"`
	Parts []searchPart `json:"parts"`
}

type searchPart struct {
	Text string `json:"text"`
}

type searchReply struct {
	Candidates []struct {
		Content           searchContent
		GroundingMetadata struct {
			WebSearchQueries []string
			GroundingChunks  []struct{ Web struct{ Title, URI string } }
		}
	}
	UsageMetadata usage
}

// Search implements llm.Searcher, by what Google calls grounding.
func (p *provider) Search(ctx context.Context, model, query string) (llm.Found, error) {
	authorize := func(x *wire.Exchange) { x.Authorize(keyHeader, "") }
	answer, err := wire.AskWith[searchReply](ctx, &p.client, 0, authorize, modelPath(model)+":generateContent",
		searchRequest{
			System:   searchContent{"user", []searchPart{{llm.SearchInstructions}}},
			Contents: []searchContent{{"user", []searchPart{{query}}}},
			Tools:    json.RawMessage(`[{"googleSearch":{}}]`),
		})
	found := llm.Found{Usage: answer.UsageMetadata.count()}
	for _, candidate := range answer.Candidates {
		for _, part := range candidate.Content.Parts {
			found.Summary += part.Text
		}
		found.Searches += len(candidate.GroundingMetadata.WebSearchQueries)
		for _, chunk := range candidate.GroundingMetadata.GroundingChunks {
			found.Pages = append(found.Pages, llm.Page{Title: chunk.Web.Title, URL: chunk.Web.URI})
		}
	}
	return found, err
}
