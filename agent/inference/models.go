package inference

import (
	"cmp"
	"context"
	"strings"

	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
)

const (
	// defaultWindow is assumed for a model whose context window nobody reports.
	defaultWindow = 128_000
	// minWindow is the least that an overflow can teach.
	minWindow = 2_000
)

// Parse reads MODEL or PROVIDER/MODEL. An empty name means the model in use.
func (c *Client) Parse(model string) providers.ModelRef {
	current := c.Live.Model()
	if model == "" {
		return current
	}
	return c.Providers.Parse(model, current.Provider)
}

// ResolveModel gives the model in use its name, asking the provider for its default if need be.
func (c *Client) ResolveModel(ctx context.Context) error {
	asked := c.Live.Model()
	model, err := c.Providers.Open(ctx, asked)
	if err != nil {
		return err
	}
	c.Live.ResolveModel(asked, refOf(model))
	return nil
}

// Connect opens a connection for the next request, unless a hook may send that elsewhere or withhold it.
func (c *Client) Connect(ctx context.Context) {
	if !c.Hooks.HasConfigured(hook.BeforeRequest) {
		c.Providers.Connect(ctx, c.Live.Model().Provider)
	}
}

func refOf(model llm.Model) providers.ModelRef {
	return providers.ModelRef{Provider: model.ProviderName, Model: model.ID}
}

// open returns a model, followed by the fallbacks.
func (c *Client) open(ctx context.Context, ref providers.ModelRef) ([]llm.Model, error) {
	first, err := c.Providers.Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	models := []llm.Model{first}
	for _, name := range c.Live.Options().Fallback {
		// One that lacks its key was reported at start-up, and must not stop the main model.
		next, err := c.Providers.Open(ctx, c.Providers.Parse(name, first.ProviderName))
		if err == nil && next.Name() != first.Name() {
			models = append(models, next)
		}
	}
	for _, model := range models {
		if err := c.Config.CheckPrice(c.Providers, refOf(model)); err != nil {
			return nil, err
		}
	}
	return models, nil
}

// Window returns the context window, in tokens, of the model in use.
func (c *Client) Window() int { return c.WindowOf("") }

// WindowOf returns that of the named model, or of the one in use if the name is empty.
func (c *Client) WindowOf(model string) int {
	ref := c.Parse(model)
	window := cmp.Or(c.Providers.Info(ref).ContextWindow, defaultWindow)
	if learnt, found := c.Windows.Load(ref); found {
		return min(window, learnt.(int))
	}
	return window
}

// Overflowed learns that the model in use refused a request of about so many
// tokens, which is news only if they should have fitted.
func (c *Client) Overflowed(tokens int) {
	if tokens < c.Window() {
		c.Windows.Store(c.Live.Model(), max(minWindow, tokens*3/4))
	}
}

// KnowsCost tells a request that was free from one whose price or size nobody gave.
// author is the PROVIDER/MODEL that answered, or empty for the model in use.
func (c *Client) KnowsCost(author string, usage llm.Usage) bool {
	if usage.Cost > 0 {
		return true
	}
	ref := c.Live.Model()
	if author != "" {
		ref.Provider, ref.Model, _ = strings.Cut(author, "/")
	}
	price := c.Providers.Info(ref).Price
	return price != nil && *price == llm.Price{}
}
