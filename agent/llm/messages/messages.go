// Package messages speaks Anthropic's Messages API.
package messages

import (
	"context"
	"net/url"

	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/internal/wire"
)

type provider struct{ client wire.Client }

// New returns a provider for an endpoint whose BaseURL has no /v1.
func New(endpoint llm.Endpoint) llm.Provider {
	endpoint.API = llm.APIMessages
	return &provider{wire.Client{Endpoint: endpoint}}
}

func setHeaders(x *wire.Exchange) {
	x.Header.Set("Anthropic-Version", "2023-06-01")
	x.Authorize("X-Api-Key", "")
}

func (p *provider) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	open := func(ctx context.Context, x *wire.Exchange) (wire.Source, error) {
		setHeaders(x)
		envelope := p.envelope(req)
		if envelope.Thinking.BudgetTokens > 0 && catalog.IsClaude(req.Model) { // or it thinks only before its first call
			x.Header.Set("Anthropic-Beta", "interleaved-thinking-2025-05-14")
		}
		if p.client.Quirks.Vertex {
			x.Header.Del("Anthropic-Version")
			return x.Post(ctx, "/models/"+url.PathEscape(req.Model)+":streamRawPredict", envelope)
		}
		return x.Post(ctx, "/v1/messages", envelope)
	}
	return wire.Stream(ctx, &p.client, req.Stall, history(req), open, &reply{emit: emit})
}

func (p *provider) list(ctx context.Context) (list wire.Listing, err error) {
	err = p.client.List(ctx, func(ctx context.Context, x *wire.Exchange) error {
		setHeaders(x)
		return x.Get(ctx, "/v1/models?limit=1000", &list)
	})
	return list, err
}

func (p *provider) Models(ctx context.Context) ([]string, error) {
	list, err := p.list(ctx)
	return list.IDs(), err
}

func (p *provider) Describe(ctx context.Context, model string) (llm.Info, error) {
	list, err := p.list(ctx)
	return list.Find(model).Limits(), err
}
