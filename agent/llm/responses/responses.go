// Package responses speaks OpenAI's Responses API, through go-openai. Nothing
// is stored at the service: reasoning travels with the history, encrypted.
package responses

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

const minOutputTokens = 16

type provider struct {
	client wire.Client
	// noSummary is set once the service has refused to summarise reasoning, as it does for an unverified organisation.
	noSummary atomic.Bool
}

// New returns a provider for an endpoint whose BaseURL includes /v1.
func New(endpoint llm.Endpoint) llm.Provider {
	endpoint.API = llm.APIResponses
	return &provider{client: wire.Client{Endpoint: endpoint}}
}

func (p *provider) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	summary := !p.noSummary.Load()
	response, err := p.stream(ctx, req, summary, emit)
	if summary && refusesSummary(err) {
		response, err = p.stream(ctx, req, false, emit)
		p.noSummary.Store(err == nil)
	}
	return response, err
}

func refusesSummary(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && failure.Status == http.StatusBadRequest &&
		(strings.Contains(failure.Message, "reasoning summar") || strings.Contains(failure.Message, "reasoning.summary"))
}

func (p *provider) stream(
	ctx context.Context, req llm.Request, summary bool, emit func(llm.Part),
) (llm.Response, error) {
	open := func(ctx context.Context, x *wire.Exchange) (wire.Source, error) {
		envelope := p.envelope(req.Thinking(), summary)
		if envelope.PromptCacheKey != "" { // a plan's cache follows the header, not the field
			x.Header.Set("Session-Id", envelope.PromptCacheKey)
		}
		return x.OpenAI().CreateResponseStream(ctx, envelope)
	}
	return wire.Stream(ctx, &p.client, req.Stall, p.history(req), open, &reply{emit: emit})
}

func (p *provider) envelope(req llm.Request, summary bool) openai.CreateResponseRequest {
	envelope := openai.CreateResponseRequest{
		Model:        req.Model,
		Instructions: req.System,
		Store:        new(false),
		Include:      []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent},
	}
	if req.CacheKey != "" { // hashed, since it may have 64 characters at most
		envelope.PromptCacheKey = fmt.Sprintf("%.16x", sha256.Sum256([]byte(req.CacheKey)))
	}
	if effort := req.FittedEffort(); effort != "" {
		envelope.Reasoning = &openai.ResponseReasoning{Effort: effort}
		if summary && effort != openai.ReasoningEffortNone {
			envelope.Reasoning.Summary = "auto"
		}
	}
	if !p.client.ChatGPT {
		envelope.Tools = p.tools(req)
		if p.client.MaxOutput > 0 {
			envelope.MaxOutputTokens = max(p.client.MaxOutput, minOutputTokens)
		}
	}
	return envelope
}

func (p *provider) tools(req llm.Request) []openai.ResponseTool {
	tools := make([]openai.ResponseTool, len(req.Tools))
	for i, tool := range req.Tools {
		tools[i] = openai.NewResponseFunctionTool(openai.FunctionDefinition{
			Name: tool.Name, Description: tool.Description, Parameters: p.client.Schema(tool),
		})
		// Left out, it means true, which makes every optional argument required.
		tools[i].Parameters["strict"] = false
	}
	return tools
}

func (p *provider) Models(ctx context.Context) ([]string, error) { return p.client.OpenAIModels(ctx) }

func (p *provider) Describe(ctx context.Context, model string) (llm.Info, error) {
	return p.client.OpenAIDescribe(ctx, model)
}
