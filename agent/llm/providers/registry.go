// Package providers knows the providers by name: where each is, where its key
// comes from, and which wire API it speaks.
package providers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/llm"
	"agentrc/agent/llm/auth"
	"agentrc/agent/llm/internal/wire"
	"agentrc/internal/suggest"
)

// ModelRef names a provider and a model. An empty field means the default.
type ModelRef struct {
	Provider, Model string
}

func (c ModelRef) String() string { return strings.TrimSuffix(c.Provider+"/"+c.Model, "/") }

// ErrNoProvider means that nothing was chosen and no provider has credentials.
var ErrNoProvider = errors.New(`no provider is set up. Do one of these:
  set OPENAI_API_KEY, ANTHROPIC_API_KEY, OPENROUTER_API_KEY, GEMINI_API_KEY or another service's key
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
	// DataDir is where the limits that providers tell are kept. If it is empty, they last for this run.
	DataDir string
	// ReadOnly leaves DataDir as it is.
	ReadOnly bool
	// CustomURL is the address of the custom provider, if nothing else gives one.
	CustomURL string
	// StoredCustomURL is the address that its stored key was given for.
	StoredCustomURL string
	Stored          auth.Credentials
	ChatGPT         auth.ChatGPT
}

// Registry holds every provider. It is safe for concurrent use.
type Registry struct {
	mu      sync.Mutex
	entries []*entry
}

// Reset describes the providers, at first or after a key was stored. It contacts none.
func (d *Registry) Reset(sources Sources) {
	builtins := rowsFor(sources)
	entries, memory := make([]*entry, len(builtins)), &memory{dataDir: sources.DataDir, readOnly: sources.ReadOnly}
	for i, builtin := range builtins {
		entries[i] = newEntry(builtin, sources)
		entries[i].memory = memory
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entries = entries
}

// Addresses lists where the providers are, whether or not they are in use. A local
// server that nobody has chosen is left out, since its port is a favourite of other programs.
func (d *Registry) Addresses() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var addresses []string
	for _, e := range d.entries {
		if !e.row.Server || e.BaseURL != e.row.BaseURL || e.offered || e.defaultModel != "" || e.chosen.Load() {
			addresses = append(addresses, e.BaseURL)
		}
	}
	return addresses
}

// Secrets returns the credentials in the providers' headers and addresses.
func (d *Registry) Secrets() []string {
	var secrets []string
	for _, e := range d.all() {
		secrets = append(secrets, e.Secrets()...)
	}
	return secrets
}

// Only returns a registry in which one provider answers under each of the names.
func Only(names []string, provider llm.Provider) *Registry {
	d := &Registry{}
	for _, name := range names {
		endpoint := llm.Endpoint{Name: name, Price: &llm.Price{}}
		answer := func() llm.Provider { return provider }
		d.entries = append(d.entries, &entry{
			Endpoint: endpoint, defaultModel: "stand-in", offered: true, wire: answer,
		})
	}
	return d
}

func (d *Registry) all() []*entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.entries
}

// Names lists the providers.
func (d *Registry) Names() []string {
	var names []string
	for _, e := range d.all() {
		names = append(names, e.Name)
	}
	return names
}

// Offered lists the providers that the user has set up.
func (d *Registry) Offered() []string {
	var names []string
	for _, e := range d.all() {
		if e.offered && e.problem == nil {
			names = append(names, e.Name)
		}
	}
	return names
}

// Check refuses a name that is no provider's.
func (d *Registry) Check(name string) error {
	_, err := d.find(name)
	return err
}

func (d *Registry) find(name string) (*entry, error) {
	for _, e := range d.all() {
		if e.Name == Canonical(name) || name == "" && e.offered {
			return e, nil
		}
	}
	if name == "" {
		return nil, ErrNoProvider
	}
	return nil, suggest.Unknown("provider", name, d.Names())
}

// usable finds a provider that is ready for a request.
func (d *Registry) usable(name string) (*entry, error) {
	e, err := d.find(name)
	if err != nil {
		return nil, err
	}
	e.chosen.Store(true)
	return e, e.problem
}

// Parse reads PROVIDER/MODEL where PROVIDER is known, and otherwise takes name
// for a model of provider.
func (d *Registry) Parse(name, provider string) ModelRef {
	prefix, model, found := strings.Cut(name, "/")
	if !found || !slices.Contains(d.Names(), Canonical(prefix)) || d.isGatewaysPrefix(prefix, provider) {
		return ModelRef{provider, name}
	}
	return ModelRef{Canonical(prefix), model}
}

// isGatewaysPrefix reports whether the provider in use has models such as deepseek/…, while deepseek is not set up.
func (d *Registry) isGatewaysPrefix(prefix, inUse string) bool {
	if !slices.ContainsFunc(furtherRows(), func(b Builtin) bool { return b.Name == prefix && !b.Server }) {
		return false
	}
	named, _ := d.find(prefix)
	gateway, err := d.find(inUse)
	return err == nil && !named.offered && gateway != named && gateway.mayBeGateway()
}

// Settle fills in the defaults that are known without a request, and checks
// that the provider is ready.
func (d *Registry) Settle(ref ModelRef) (ModelRef, error) {
	e, err := d.usable(ref.Provider)
	if e == nil {
		return ref, err
	}
	return ModelRef{e.Name, cmp.Or(ref.Model, e.knownDefault())}, err
}

// Open readies a model for requests. With no model chosen or known as the
// default, it asks the provider for its first.
func (d *Registry) Open(ctx context.Context, ref ModelRef) (llm.Model, error) {
	e, err := d.usable(ref.Provider)
	if err != nil {
		return llm.Model{}, err
	}
	id := cmp.Or(ref.Model, e.knownDefault())
	if id == "" {
		id, err = e.findDefault(ctx)
		if err != nil {
			return llm.Model{}, err
		}
	}
	info := func() llm.Info { return e.info(id) }
	return llm.Model{ProviderName: e.Name, ID: id, Provider: e.wireFor(id), Info: info}, nil
}

// Connect opens a connection to a provider ahead of a request. It sends nothing, not even the key.
func (d *Registry) Connect(ctx context.Context, provider string) {
	e, err := d.usable(provider)
	if err == nil {
		wire.Connect(ctx, e.BaseURL)
	}
}

// SearchHost says where a provider's own web search is. It is empty if there is none.
func (d *Registry) SearchHost(provider string) string {
	e, err := d.usable(provider)
	if err != nil || e.API == "" || e.Quirks.Search.API != e.API || e.ChatGPT {
		return ""
	}
	return hostOf(e.BaseURL)
}

// Models asks a provider which models it has.
func (d *Registry) Models(ctx context.Context, provider string) ([]string, error) {
	e, err := d.usable(provider)
	if err != nil {
		return nil, err
	}
	return e.models(ctx)
}

// Info returns what the configuration, the provider and the catalogue say of a model. It makes no request.
func (d *Registry) Info(ref ModelRef) llm.Info {
	e, err := d.find(ref.Provider)
	if err != nil {
		return llm.Info{}
	}
	return e.info(ref.Model)
}
