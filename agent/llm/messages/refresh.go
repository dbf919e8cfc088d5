package messages

import (
	"context"
	"encoding/json"
	"net/url"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// planToken begins the token of a Claude subscription, which is not billed by use.
const planToken = "sk-ant-oat"

// Refresh sends the request with max_tokens of 0, which reads the cache and writes no reply. The API takes
// that neither streamed nor with a budget for thinking, and a request without its budget would miss the cache.
func (p *provider) Refresh(ctx context.Context, req llm.Request) (llm.Usage, error) {
	envelope := p.envelope(req)
	if envelope.Thinking.BudgetTokens > 0 || p.client.SetsAny("max_tokens", "stream", "thinking") {
		return llm.Usage{}, llm.ErrNoRefresh
	}
	envelope.MaxTokens, envelope.Stream = 0, false
	path := "/v1/messages"
	var answer struct{ Usage usage }
	onPlan := false
	err := p.client.Once(ctx, req.Stall, history(req), func(ctx context.Context, x *wire.Exchange) error {
		onPlan = x.HasKeyPrefix(planToken)
		if onPlan {
			return nil
		}
		setHeaders(x)
		if p.client.Quirks.Vertex {
			x.Header.Del("Anthropic-Version")
			path = "/models/" + url.PathEscape(req.Model) + ":rawPredict"
		}
		if _, err := x.Post(ctx, path, envelope); err != nil {
			return err
		}
		return json.NewDecoder(x).Decode(&answer)
	})
	if onPlan {
		return llm.Usage{}, llm.ErrNoRefresh
	}
	var counted reply
	counted.count(answer.Usage)
	return counted.usage, err
}
