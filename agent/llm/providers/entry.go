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
	"agentrc/agent/llm/messages"
	"agentrc/agent/llm/ollama"
	"agentrc/agent/llm/responses"
	"agentrc/agent/llm/sim"
)

// entry is one provider, as the built-in table, the configuration and the environment together describe it.
type entry struct {
	llm.Endpoint
	defaultModel string
	// listed is the first model on the provider's list, once findDefault has fetched it.
	listed  atomic.Pointer[string]
	finding sync.Mutex
	// offered is set if the user has set the provider up, so that it can be the default.
	offered bool
	// problem says why it cannot be used.
	problem error
	wire    func() llm.Provider
	wires   sync.Map // a model in Models → its llm.Provider
}

func newEntry(builtin Builtin, sources Sources) *entry {
	e := &entry{Endpoint: llm.Endpoint{Name: builtin.Name}, defaultModel: builtin.DefaultModel}
	if i := slices.IndexFunc(sources.Configured, func(c llm.Endpoint) bool { return c.Name == builtin.Name }); i >= 0 {
		e.Endpoint = sources.Configured[i]
	}
	for _, pair := range sources.DefaultModels {
		if provider, model, _ := strings.Cut(pair, "/"); Canonical(provider) == builtin.Name {
			e.defaultModel = model
		}
	}
	firstSet := func(names []string) string {
		for _, name := range names {
			if value := strings.TrimSpace(sources.Getenv(name)); value != "" {
				return value
			}
		}
		return ""
	}
	address := cmp.Or(e.BaseURL, firstSet(builtin.URLVars))
	builtin = builtin.orCompatible(e.API, address)
	key := cmp.Or(firstSet(builtin.KeyVars), sources.Stored.Keys[builtin.Name])
	if builtin.Name == Custom {
		// The stored key belongs to the stored address, and must not be sent to any other.
		address = cmp.Or(address, sources.CustomURL)
		if address != sources.StoredCustomURL {
			key = firstSet(builtin.KeyVars)
		}
	}
	// Likewise, a built-in provider's key must not go to an address that the configuration has substituted.
	moved := e.BaseURL != "" && cmp.Or(firstSet(builtin.URLVars), builtin.BaseURL, e.BaseURL) != e.BaseURL
	if moved {
		key = ""
	}
	e.API = cmp.Or(e.API, builtin.API)
	e.BaseURL = strings.TrimRight(cmp.Or(address, builtin.BaseURL), "/")
	e.ChatGPT = builtin.Name == Codex

	switch {
	case e.Key != nil:
		e.KeyHint = "check api_key at " + e.Source
	case moved || len(builtin.KeyVars) == 0:
		e.KeyHint = "give api_key at " + e.Source
	case e.ChatGPT:
		e.KeyHint = `run "agent login"`
	default:
		e.KeyHint = "set " + builtin.KeyVars[0] + " or run /setup"
	}
	if e.Key == nil && key != "" {
		e.Key = func(context.Context) (string, error) { return key, nil }
	}
	if e.Key == nil && e.ChatGPT && sources.Stored.SignedIn && !moved {
		e.Key = sources.ChatGPT.Token
	}
	e.offered = e.Key != nil || builtin.Local && address != ""

	if e.API == llm.APIOllama {
		e.problem = tuneOllama(&e.Endpoint, sources.Getenv)
	}
	switch {
	case builtin.Name == Sim || e.problem != nil:
	case e.BaseURL == "":
		e.problem = fmt.Errorf("the provider %s has no address: set CUSTOM_BASE_URL, or base_url in a provider block", e.Name)
	case CheckURL(e.BaseURL) != nil:
		e.problem = fmt.Errorf("%s: %w", strings.Join(builtin.URLVars, " or "), CheckURL(e.BaseURL))
	// At another address, such as a local server's, a key may not be needed.
	case e.Key == nil && !builtin.Local && e.BaseURL == builtin.BaseURL:
		e.problem = fmt.Errorf("the provider %s has %w: %s", e.Name, ErrNoKey, e.KeyHint)
	}
	e.wire = sync.OnceValue(func() llm.Provider { return dial(e.Endpoint) })
	return e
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
	ids, err := e.wire().Models(ctx)
	if err != nil {
		return "", fmt.Errorf("no model is chosen (pass --model), and none could be listed: %w", err)
	}
	if len(ids) == 0 {
		return "", fmt.Errorf("%s has no models at %s; install one, or pass --model", e.Name, e.BaseURL)
	}
	e.listed.Store(&ids[0])
	return ids[0], nil
}

func (e *entry) info(model string) llm.Info {
	var info llm.Info
	if e.API != llm.APIOllama { // its models only share their names with hosted ones
		info = catalog.Lookup(e.Name, model)
	}
	info.ContextWindow = cheapWindow(info)
	given := e.endpointFor(model)
	info.ContextWindow = cmp.Or(given.ContextWindow, info.ContextWindow)
	info.MaxOutput = cmp.Or(given.MaxOutput, info.MaxOutput)
	if given.Price != nil {
		info.Price, info.Like = given.Price, ""
	}
	return info
}

// minCheapWindow is the least room that is worth keeping to. Some models' prices rise from 32,000 tokens on.
const minCheapWindow = 100_000

// cheapWindow ends the window where the price rises, so that a conversation is compacted before that.
func cheapWindow(info llm.Info) int {
	if info.Price != nil {
		if tier := info.Price.For(minCheapWindow).Tier; tier != nil {
			return min(info.ContextWindow, tier.Above)
		}
	}
	return info.ContextWindow
}

// endpointFor applies what the configuration says of one model.
func (e *entry) endpointFor(model string) llm.Endpoint {
	endpoint, own := e.Endpoint, e.Models[model]
	endpoint.ContextWindow = cmp.Or(own.ContextWindow, e.ContextWindow)
	endpoint.MaxOutput = cmp.Or(own.MaxOutput, e.MaxOutput)
	endpoint.Price = cmp.Or(own.Price, e.Price)
	return endpoint
}

// wireFor returns the client for a model. Only one with settings of its own needs its own.
func (e *entry) wireFor(model string) llm.Provider {
	if _, found := e.Models[model]; !found {
		return e.wire()
	}
	wire, _ := e.wires.LoadOrStore(model, dial(e.endpointFor(model)))
	return wire.(llm.Provider)
}
