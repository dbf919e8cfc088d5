// Package chat speaks OpenAI's Chat Completions API, through go-openai, to
// OpenRouter and any compatible server.
package chat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/internal/wire"
)

type provider struct {
	client wire.Client
	google bool
	// noNull is set once the server has taken "" where it refused null.
	noNull atomic.Bool
	// noMarks is set once it has taken without cache marks what it refused with them.
	noMarks atomic.Bool
}

// New returns a provider for an endpoint whose BaseURL includes /v1.
func New(endpoint llm.Endpoint) llm.Provider {
	endpoint.API = llm.APIChat
	google := endpoint.Name == "google" || strings.Contains(endpoint.BaseURL, "//generativelanguage.googleapis.com/")
	return &provider{client: wire.Client{Endpoint: endpoint}, google: google}
}

func (p *provider) Models(ctx context.Context) ([]string, error) { return p.client.OpenAIModels(ctx) }

func (p *provider) Describe(ctx context.Context, model string) (llm.Info, error) {
	return p.client.OpenAIDescribe(ctx, model)
}

func (p *provider) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	// Claude caches only up to a mark.
	form := form{noNull: p.noNull.Load(), marks: !p.noMarks.Load() && catalog.IsClaude(req.Model)}
	response, err := p.stream(ctx, req, form, emit)
	if !form.noNull && refusesNull(err, req.Messages) {
		form.noNull = true
		response, err = p.stream(ctx, req, form, emit)
		p.noNull.Store(err == nil)
	}
	if form.marks && refusesMarks(err) {
		form.marks = false
		response, err = p.stream(ctx, req, form, emit)
		p.noMarks.Store(err == nil)
	}
	return response, err
}

// Refresh asks for one token, the least that this API allows. It is for Claude, unless that has a budget
// for thinking: a gateway takes the budget from the output limit, and another budget misses the cache.
func (p *provider) Refresh(ctx context.Context, req llm.Request) (llm.Usage, error) {
	marks := !p.noMarks.Load() && catalog.IsClaude(req.Model)
	if !marks || !catalog.ThinksAdaptively(req.Model) || p.client.SetsAny("max_tokens", "max_completion_tokens") {
		return llm.Usage{}, llm.ErrNoRefresh
	}
	response, err := p.stream(ctx, req, form{noNull: p.noNull.Load(), marks: true, oneToken: true}, func(llm.Part) {})
	return response.Usage, err
}

// form holds the choices in writing a request, mostly those on which servers disagree.
type form struct{ noNull, marks, oneToken bool }

// refusesMarks reports whether err may be about a cache mark, or the list of content that holds it.
func refusesMarks(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok || failure.Status == 0 || failure.Kind != llm.ErrRequest {
		return false
	}
	names := func(word string) bool { return strings.Contains(strings.ToLower(failure.Message), word) }
	return slices.ContainsFunc([]string{"cache", "string", "unknown", "unrecognized", "extra", "additional"}, names)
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
	ctx context.Context, req llm.Request, form form, emit func(llm.Part),
) (llm.Response, error) {
	reply := &reply{emit: emit}
	open := func(ctx context.Context, x *wire.Exchange) (wire.Source, error) {
		reply.exchange = x
		envelope, patches := p.envelope(req)
		if form.oneToken {
			patches = append(patches, `{"max_tokens":1,"max_completion_tokens":null}`)
		}
		x.Patches = patches
		return x.OpenAI().CreateChatCompletionStream(ctx, envelope)
	}
	response, err := wire.Stream(ctx, &p.client, req.Stall, p.history(req, form), open, reply)
	// Another server's cost may not be in dollars, and the user's own price wins.
	if !p.client.Quirks.Bills || p.client.Price != nil {
		response.Usage.Cost = 0
	}
	return response, err
}
