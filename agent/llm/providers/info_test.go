package providers

import (
	"cmp"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
)

func registryOf(env map[string]string, blocks ...llm.Endpoint) *Registry {
	registry := &Registry{}
	registry.Reset(Sources{Getenv: func(name string) string { return env[name] }, Configured: blocks})
	return registry
}

func TestDefaultModelsAreKnown(t *testing.T) {
	for _, builtin := range Builtins() {
		if builtin.DefaultModel == "" || builtin.Name == Sim {
			continue
		}
		info := catalog.Lookup(cmp.Or(builtin.Table, builtin.Name), builtin.DefaultModel)
		if info.ContextWindow < 128_000 || info.Like != "" || (info.Price == nil) != (builtin.Name == Codex) {
			t.Errorf("%s/%s: %+v", builtin.Name, builtin.DefaultModel, info)
		}
	}
}

func TestWindowEndsWhereThePriceRises(t *testing.T) {
	ref := ModelRef{"openrouter", "openai/gpt-6.2-sol"}
	if got := registryOf(nil).Info(ref).ContextWindow; got != 272_000 {
		t.Errorf("by default the window is %d", got)
	}
	block := llm.Endpoint{Name: ref.Provider, Models: map[string]llm.Info{ref.Model: {ContextWindow: 900_000}}}
	info := registryOf(nil, block).Info(ref)
	if info.ContextWindow != 900_000 || info.Price.For(300_000).Input != 2*info.Price.Input {
		t.Errorf("with a window of its own: %+v", info)
	}
}
