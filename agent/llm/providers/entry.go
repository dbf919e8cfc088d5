package providers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/chat"
	"agentrc/agent/llm/gemini"
	"agentrc/agent/llm/internal/wire"
	"agentrc/agent/llm/messages"
	"agentrc/agent/llm/ollama"
	"agentrc/agent/llm/responses"
	"agentrc/agent/llm/sim"
)

// entry is one provider, as the built-in table, the configuration and the environment together describe it.
type entry struct {
	llm.Endpoint
	row          Builtin
	defaultModel string
	// listed is the first model on the provider's list, once findDefault has fetched it.
	listed  atomic.Pointer[string]
	finding sync.Mutex
	// offered is set if the user has set the provider up, so that it can be the default.
	offered bool
	// chosen is set once it has been settled on or opened.
	chosen atomic.Bool
	// problem says why it cannot be used.
	problem error
	wire    func() llm.Provider
	wires   sync.Map // a model's id → its llm.Provider
	// memory is nil for a stand-in.
	memory *memory
}

func dial(endpoint llm.Endpoint) llm.Provider {
	switch endpoint.API {
	case llm.APIChat:
		return chat.New(endpoint)
	case llm.APIResponses:
		return responses.New(endpoint)
	case llm.APIMessages:
		return messages.New(endpoint)
	case llm.APIGemini:
		return gemini.New(endpoint)
	case llm.APIOllama:
		return ollama.New(endpoint)
	default:
		return sim.Provider{}
	}
}

func (e *entry) knownDefault() string {
	if listed := e.listed.Load(); listed != nil {
		return *listed
	}
	return e.defaultModel
}

// findDefault asks for the list once, however many subagents start together.
func (e *entry) findDefault(ctx context.Context) (string, error) {
	e.finding.Lock()
	defer e.finding.Unlock()
	if id := e.knownDefault(); id != "" {
		return id, nil
	}
	ids, err := e.models(ctx)
	if err != nil {
		return "", fmt.Errorf("no model is chosen (pass --model), and none could be listed: %w", err)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return strings.Contains(id, "embed") })
	if len(ids) == 0 {
		return "", fmt.Errorf("%s has no models at %s; install one, or pass --model", e.Name, wire.DisplayURL(e.BaseURL))
	}
	e.listed.Store(&ids[0])
	return ids[0], nil
}

// mayBeGateway reports whether its models may be named after other providers.
func (e *entry) mayBeGateway() bool {
	elsewhere := e.row.locate == nil && e.BaseURL != e.row.BaseURL
	return e.row.Local || e.Name == "openrouter" || elsewhere
}

// table names the provider's rows in the catalogue.
func (e *entry) table() string { return cmp.Or(e.row.Table, e.Name) }

func (e *entry) models(ctx context.Context) ([]string, error) {
	if e.row.NoList {
		return catalog.Models(e.table()), nil
	}
	return e.wire().Models(ctx)
}

// endpointFor applies what the configuration says of one model.
func (e *entry) endpointFor(model string) llm.Endpoint {
	endpoint, own := e.Endpoint, e.Models[model]
	endpoint.ContextWindow = cmp.Or(own.ContextWindow, e.ContextWindow)
	endpoint.MaxOutput = cmp.Or(own.MaxOutput, e.MaxOutput)
	endpoint.Price = cmp.Or(own.Price, e.Price)
	return endpoint
}

// wireFor returns the client for a model. It lasts, since it learns what the service takes for that model.
func (e *entry) wireFor(model string) llm.Provider {
	if e.memory == nil {
		return e.wire()
	}
	if client, found := e.wires.Load(model); found {
		return client.(llm.Provider)
	}
	client := dial(e.endpointFor(model))
	if describer, ok := client.(llm.Describer); ok && e.asks(model) {
		client = &asker{Provider: client, describer: describer, entry: e}
	}
	stored, _ := e.wires.LoadOrStore(model, client)
	return stored.(llm.Provider)
}
