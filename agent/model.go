package agent

import (
	"context"

	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
)

// Choice returns the provider and model in use. The model is empty while the
// provider has not yet been asked for its first.
func (a *Agent) Choice() providers.ModelRef {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ref
}

// SetChoice switches provider and model, from the next request on.
func (a *Agent) SetChoice(ref providers.ModelRef) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ref = ref
}

// settleChoice names the model in use, asking the provider for its first if need be.
func (a *Agent) settleChoice(ctx context.Context) error {
	ref := a.Choice()
	model, err := a.providers.Open(ctx, ref)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ref == ref {
		a.ref = providers.ModelRef{Provider: model.ProviderName, Model: model.ID}
	}
	return nil
}

// models opens the chosen model, followed by its fallbacks.
func (a *Agent) models(ctx context.Context, ref providers.ModelRef) ([]llm.Model, error) {
	first, err := a.providers.Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	models := []llm.Model{first}
	for _, name := range a.Options().Fallback {
		// One that lacks its key was reported at start-up, and must not stop the main model.
		if next, err := a.providers.Open(ctx, a.providers.Parse(name, first.ProviderName)); err == nil && next.Name() != first.Name() {
			models = append(models, next)
		}
	}
	for _, model := range models {
		if err := a.cfg.CheckPrice(a.providers, providers.ModelRef{Provider: model.ProviderName, Model: model.ID}); err != nil {
			return nil, err
		}
	}
	return models, nil
}
