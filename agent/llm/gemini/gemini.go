// Package gemini speaks Google's own API for Gemini, streamGenerateContent.
package gemini

import (
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

const keyHeader = "X-Goog-Api-Key"

type provider struct{ client wire.Client }

// New returns a provider for an endpoint whose BaseURL may end in the API's version.
func New(endpoint llm.Endpoint) llm.Provider {
	endpoint.API, endpoint.BaseURL = llm.APIGemini, withVersion(endpoint.BaseURL)
	return &provider{wire.Client{Endpoint: endpoint}}
}

// withVersion completes an address as Google's SDKs do. Vertex has its version earlier in the path.
func withVersion(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	if strings.HasPrefix(path.Base(parsed.Path), "v1") || strings.HasSuffix(parsed.Path, "/publishers/google") {
		return address
	}
	return parsed.JoinPath("v1beta").String()
}

// modelPath takes an id with or without the prefix that Google lists it under.
func modelPath(id string) string {
	return "/models/" + url.PathEscape(strings.TrimPrefix(id, "models/"))
}

func (p *provider) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	open := func(ctx context.Context, x *wire.Exchange) (wire.Source, error) {
		x.Authorize(keyHeader, "")
		return x.Post(ctx, modelPath(req.Model)+":streamGenerateContent?alt=sse", p.envelope(req))
	}
	reply := &reply{emit: emit, tools: req.Tools}
	response, err := wire.Stream(ctx, &p.client, req.Stall, history(req), open, reply)
	if failure, ok := errors.AsType[*llm.Error](err); ok && reply.ending.reason == missingSignature {
		failure.Kind = llm.ErrReasoning // so that the next try has stand-ins for all signatures
	}
	return response, err
}

// Models leaves out those that hold no conversation, such as the ones for embeddings.
func (p *provider) Models(ctx context.Context) ([]string, error) {
	var list struct {
		Models []struct {
			Name                       string
			SupportedGenerationMethods []string
		}
	}
	err := p.client.List(ctx, func(ctx context.Context, x *wire.Exchange) error {
		x.Authorize(keyHeader, "")
		return x.Get(ctx, "/models?pageSize=1000", &list)
	})
	var ids []string
	for _, model := range list.Models {
		if slices.Contains(model.SupportedGenerationMethods, "generateContent") {
			ids = append(ids, strings.TrimPrefix(model.Name, "models/"))
		}
	}
	return ids, err
}

func (p *provider) Describe(ctx context.Context, model string) (llm.Info, error) {
	var limits struct{ InputTokenLimit, OutputTokenLimit int }
	err := p.client.List(ctx, func(ctx context.Context, x *wire.Exchange) error {
		x.Authorize(keyHeader, "")
		return x.Get(ctx, modelPath(model), &limits)
	})
	return llm.Info{ContextWindow: limits.InputTokenLimit, MaxOutput: limits.OutputTokenLimit}, err
}
