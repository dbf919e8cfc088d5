// Package ollama speaks Ollama's native API, which, unlike its compatible ones,
// can set the context window.
package ollama

import (
	"context"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type provider struct{ client wire.Client }

// New returns a provider for an endpoint whose BaseURL has no path.
func New(endpoint llm.Endpoint) llm.Provider {
	endpoint.API = llm.APIOllama
	return &provider{wire.Client{Endpoint: endpoint}}
}

func (p *provider) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	open := func(ctx context.Context, x *wire.Exchange) (wire.Source, error) {
		x.Authorize("Authorization", "Bearer ")
		return x.Post(ctx, "/api/chat", p.envelope(req))
	}
	response, err := wire.Stream(ctx, &p.client, req.Stall, history(req), open, &reply{emit: emit})
	// As elsewhere, effort means nothing to a model that cannot reason.
	if req.Effort != "" && llm.KindOf(err) == llm.ErrRequest &&
		strings.Contains(err.Error(), "does not support thinking") {
		req.Effort = ""
		return p.Stream(ctx, req, emit)
	}
	return response, err
}
