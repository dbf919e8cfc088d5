// Package chat speaks OpenAI's Chat Completions API, through go-openai, to
// OpenRouter and any compatible server.
package chat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

type provider struct {
	client                       wire.Client
	openRouter, google, deepSeek bool
	// noNull is set once the server has taken "" where it refused null.
	noNull atomic.Bool
}

// New returns a provider for an endpoint whose BaseURL includes /v1.
func New(endpoint llm.Endpoint) llm.Provider {
	endpoint.API = llm.APIChat
	is := func(name, host string) bool {
		return endpoint.Name == name || strings.Contains(endpoint.BaseURL+"/", "//"+host+"/")
	}
	return &provider{
		client:     wire.Client{Endpoint: endpoint},
		openRouter: is("openrouter", "openrouter.ai"),
		google:     is("google", "generativelanguage.googleapis.com"),
		deepSeek:   is("deepseek", "api.deepseek.com"),
	}
}

func (p *provider) Models(ctx context.Context) ([]string, error) { return p.client.OpenAIModels(ctx) }

func (p *provider) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	noNull := p.noNull.Load()
	response, err := p.stream(ctx, req, noNull, emit)
	if !noNull && refusesNull(err, req.Messages) {
		response, err = p.stream(ctx, req, true, emit)
		p.noNull.Store(err == nil)
	}
	return response, err
}

// refusesNull reports whether err may be about the null content of a reply that only made calls.
// A chat template that trips over it gives status 500.
func refusesNull(err error, history []llm.Message) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok || failure.Status == 0 || !failure.MayBlameForm() {
		return false
	}
	said := strings.ToLower(failure.Message)
	names := func(word string) bool { return strings.Contains(said, word) }
	hasNoText := func(m llm.Message) bool { return m.Role == llm.Assistant && m.Text() == "" }
	return slices.ContainsFunc([]string{"null", "nonetype", "string", "required", "missing"}, names) &&
		(names("content") || names("nonetype")) && slices.ContainsFunc(history, hasNoText)
}

func (p *provider) stream(
	ctx context.Context, req llm.Request, noNull bool, emit func(llm.Part),
) (llm.Response, error) {
	reply := &reply{emit: emit}
	open := func(ctx context.Context, x *wire.Exchange) (wire.Source, error) {
		reply.exchange = x
		return x.OpenAI().CreateChatCompletionStream(ctx, p.envelope(req))
	}
	response, err := wire.Stream(ctx, &p.client, req.Stall, p.history(req, noNull), open, reply)
	// Only OpenRouter's cost is known to be in dollars, and the user's own price wins.
	if !p.openRouter || p.client.Price != nil {
		response.Usage.Cost = 0
	}
	return response, err
}

//nolint:staticcheck // MaxTokens is deprecated at OpenAI, but most servers know no other
func (p *provider) envelope(req llm.Request) openai.ChatCompletionRequest {
	envelope := openai.ChatCompletionRequest{
		Model:           req.Model,
		Tools:           p.client.Functions(req.Tools),
		StreamOptions:   &openai.StreamOptions{IncludeUsage: true},
		ReasoningEffort: req.FittedEffort(),
		MaxTokens:       p.client.MaxOutput,
	}
	if errors.Is(openai.NewReasoningValidator().Validate(envelope), openai.ErrReasoningModelMaxTokensDeprecated) {
		envelope.MaxTokens, envelope.MaxCompletionTokens = 0, p.client.MaxOutput
	}
	return envelope
}
