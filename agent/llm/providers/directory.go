// Package providers knows the providers by name: where each is, where its key
// comes from, and which wire API it speaks.
package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"agentrc/agent/llm"
	"agentrc/agent/llm/auth"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/chat"
	"agentrc/agent/llm/messages"
	"agentrc/agent/llm/ollama"
	"agentrc/agent/llm/responses"
	"agentrc/agent/llm/sim"
	"agentrc/tools/spell"
)

// Choice names a provider and a model. An empty field means the default.
type Choice struct {
	Provider, Model string
}

func (c Choice) String() string { return strings.TrimSuffix(c.Provider+"/"+c.Model, "/") }

// ErrNoProvider means that nothing was chosen and no provider has credentials.
var ErrNoProvider = errors.New(`no provider is set up. Do one of these:
  set OPENAI_API_KEY, ANTHROPIC_API_KEY, OPENROUTER_API_KEY or GEMINI_API_KEY
  run "agent login" to use a ChatGPT plan, or "agent" in a terminal for guided set-up
  pass --provider ollama, or set CUSTOM_BASE_URL, for a local model
  pass --provider sim to try the offline simulator`)

// ErrNoKey means that a provider needs a key and has none.
var ErrNoKey = errors.New("no key")

// Sources are where providers are described.
type Sources struct {
	Getenv func(string) string
	// Configured are the provider blocks. One with a built-in name changes only what it sets.
	Configured []llm.Endpoint
	// DefaultModels holds a PROVIDER/MODEL for each provider whose default the user has replaced.
	DefaultModels []string
	// CustomURL is the address of the custom provider, if nothing else gives one.
	CustomURL string
	// StoredCustomURL is the address that its stored key was given for.
	StoredCustomURL string
	Stored          auth.Credentials
	ChatGPT         auth.ChatGPT
}

// Directory holds every provider. It is safe for concurrent use.
type Directory struct {
	mu      sync.Mutex
	entries []*entry
}

type entry struct {
	llm.Endpoint
	defaultModel string
	// listed is the first model on its list, once finding has fetched that.
	listed  atomic.Pointer[string]
	finding sync.Mutex
	// offered: the user has set it up, so it may be picked unasked.
	offered bool
	// problem says why it cannot be used.
	problem error
	wire    func() llm.Provider
}

// Reset describes the providers, at first or after a key was stored. It contacts none.
func (d *Directory) Reset(sources Sources) {
	builtins := Builtins()
	for _, endpoint := range sources.Configured {
		if !slices.ContainsFunc(builtins, func(b Builtin) bool { return b.Name == endpoint.Name }) {
			builtins = append(builtins, Builtin{Name: endpoint.Name, API: llm.APIChat, Local: true})
		}
	}
	entries := make([]*entry, len(builtins))
	for i, builtin := range builtins {
		entries[i] = newEntry(builtin, sources)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entries = entries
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
	key := cmp.Or(firstSet(builtin.KeyVars), sources.Stored.Keys[builtin.Name])
	if builtin.Name == Custom {
		// Its stored key was given for the stored address, and another may be any server.
		if address = cmp.Or(address, sources.CustomURL); address != sources.StoredCustomURL {
			key = firstSet(builtin.KeyVars)
		}
	}
	// Nor was a key given for an address that the configuration puts in the place of its own.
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
	e.wire = sync.OnceValue(e.dial)
	return e
}

func (e *entry) dial() llm.Provider {
	switch e.API {
	case llm.APIChat:
		return chat.New(e.Endpoint)
	case llm.APIResponses:
		return responses.New(e.Endpoint)
	case llm.APIMessages:
		return messages.New(e.Endpoint)
	case llm.APIOllama:
		return ollama.New(e.Endpoint)
	default:
		return sim.Provider{}
	}
}

// Only returns a directory in which stand-in answers for every provider that names has.
func Only(names []string, standIn llm.Provider) *Directory {
	d := &Directory{}
	for _, name := range names {
		endpoint := llm.Endpoint{Name: name, Price: &llm.Price{}}
		d.entries = append(d.entries, &entry{Endpoint: endpoint, defaultModel: "stand-in", offered: true, wire: func() llm.Provider { return standIn }})
	}
	return d
}

func (d *Directory) all() []*entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.entries
}

// Names lists the providers.
func (d *Directory) Names() []string {
	var names []string
	for _, e := range d.all() {
		names = append(names, e.Name)
	}
	return names
}

// Offered lists the providers that the user has set up.
func (d *Directory) Offered() []string {
	var names []string
	for _, e := range d.all() {
		if e.offered && e.problem == nil {
			names = append(names, e.Name)
		}
	}
	return names
}

// Check refuses a name that is no provider's.
func (d *Directory) Check(name string) error {
	_, err := d.find(name)
	return err
}

func (d *Directory) find(name string) (*entry, error) {
	for _, e := range d.all() {
		if e.Name == Canonical(name) || name == "" && e.offered {
			return e, nil
		}
	}
	if name == "" {
		return nil, ErrNoProvider
	}
	return nil, spell.Unknown("provider", name, d.Names())
}

// usable finds a provider that is ready for a request.
func (d *Directory) usable(name string) (*entry, error) {
	e, err := d.find(name)
	if err != nil {
		return nil, err
	}
	return e, e.problem
}

// Parse reads PROVIDER/MODEL where PROVIDER is known, and otherwise takes name
// for a model of provider.
func (d *Directory) Parse(name, provider string) Choice {
	if prefix, model, found := strings.Cut(name, "/"); found && slices.Contains(d.Names(), Canonical(prefix)) {
		return Choice{Canonical(prefix), model}
	}
	return Choice{provider, name}
}

// Settle fills in the defaults that are known without a request, and checks
// that the provider is ready.
func (d *Directory) Settle(choice Choice) (Choice, error) {
	e, err := d.usable(choice.Provider)
	if e == nil {
		return choice, err
	}
	return Choice{e.Name, cmp.Or(choice.Model, e.knownDefault())}, err
}

// Open readies a model for requests. With no model chosen or known as the
// default, it asks the provider for its first.
func (d *Directory) Open(ctx context.Context, choice Choice) (llm.Model, error) {
	e, err := d.usable(choice.Provider)
	if err != nil {
		return llm.Model{}, err
	}
	id := cmp.Or(choice.Model, e.knownDefault())
	if id == "" {
		if id, err = e.findDefault(ctx); err != nil {
			return llm.Model{}, err
		}
	}
	return llm.Model{ProviderName: e.Name, ID: id, Provider: e.wire(), Info: func() llm.Info { return e.info(id) }}, nil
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

// Models asks a provider which models it has.
func (d *Directory) Models(ctx context.Context, provider string) ([]string, error) {
	e, err := d.usable(provider)
	if err != nil {
		return nil, err
	}
	return e.wire().Models(ctx)
}

// Info returns what the configuration and the catalogue say of a model.
func (d *Directory) Info(choice Choice) llm.Info {
	e, err := d.find(choice.Provider)
	if err != nil {
		return llm.Info{}
	}
	return e.info(choice.Model)
}

func (e *entry) info(model string) llm.Info {
	info := catalog.Lookup(e.Name, model)
	info.ContextWindow = cmp.Or(e.ContextWindow, info.ContextWindow)
	info.MaxOutput = cmp.Or(e.MaxOutput, info.MaxOutput)
	info.Price = cmp.Or(e.Price, info.Price)
	return info
}
