package providers

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
)

const (
	askTimeout = 2 * time.Second
	askAgain   = 24 * time.Hour
	// A window outside these bounds is taken for a slip of the server's.
	leastTold, mostTold = 512, 100_000_000
	// minCheapWindow is the least room that is worth keeping to. Some models' prices rise from 32,000 tokens on.
	minCheapWindow = 100_000
)

// info joins what is known of a model. The configuration wins over the provider's word, and that over the catalogue.
func (e *entry) info(model string) llm.Info {
	info := llm.Info{ContextWindow: e.ServerWindow}
	if e.API != llm.APIOllama { // its models only share their names with hosted ones
		info = catalog.Lookup(e.table(), model)
	}
	var said told
	if e.asks(model) {
		said = e.memory.get(memoryKey(e.BaseURL, model))
	}
	info.ContextWindow = cmp.Or(said.ContextWindow, info.ContextWindow)
	info.ContextWindow = cheapWindow(info)

	given := e.endpointFor(model)
	info.ContextWindow = cmp.Or(given.ContextWindow, info.ContextWindow)
	info.MaxOutput = cmp.Or(given.MaxOutput, said.MaxOutput, info.MaxOutput)
	info.SearchFee = e.Quirks.Search.Fee
	info.Metered = !e.ChatGPT && (given.Price != nil || !e.row.Local)
	if info.Like != "" || info.Price == nil { // the catalogue's has the tiers
		given.Price = cmp.Or(given.Price, said.Price)
	}
	if given.Price != nil {
		info.Price, info.Like = given.Price, ""
	}
	return info
}

// cheapWindow ends the window where the price rises, so that a conversation is compacted before that.
func cheapWindow(info llm.Info) int {
	if info.Price != nil {
		if tier := info.Price.For(minCheapWindow).Tier; tier != nil {
			return min(info.ContextWindow, tier.Above)
		}
	}
	return info.ContextWindow
}

// asks reports whether the provider may know more of a model than the catalogue and the configuration do.
func (e *entry) asks(model string) bool {
	listed := e.BaseURL == e.row.BaseURL && catalog.Has(e.table(), model)
	return e.memory != nil && !e.row.NoList && !listed && e.endpointFor(model).ContextWindow == 0
}

// asker is a provider that asks for a model's limits beside its first request, and never at start-up.
type asker struct {
	llm.Provider
	describer llm.Describer
	entry     *entry

	mu    sync.Mutex
	asked bool
}

func (a *asker) Stream(ctx context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	if a.entry.API == llm.APIOllama { // its requests name the window
		a.ask(ctx, req.Model)
		return a.Provider.Stream(ctx, req, emit)
	}
	// Asking afterwards does not delay the reply, and a server that loads models on demand has loaded this one.
	response, err := a.Provider.Stream(ctx, req, emit)
	if err == nil || llm.KindOf(err) == llm.ErrOverflow {
		limited, cancel := context.WithTimeout(ctx, askTimeout)
		defer cancel()
		a.ask(limited, req.Model)
	}
	return response, err
}

func (a *asker) ask(ctx context.Context, model string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	e, key := a.entry, memoryKey(a.entry.BaseURL, model)
	before := e.memory.get(key)
	fresh := time.Since(before.At) < askAgain
	// A server of the user's own may have been started with another window.
	changeable := e.API == llm.APIOllama || e.row.Local && before.ContextWindow > 0
	if a.asked || fresh && !changeable {
		return
	}
	info, err := a.describer.Describe(ctx, model)
	// An interrupted question is asked again, and so is an Ollama that was not running yet.
	if errors.Is(ctx.Err(), context.Canceled) || e.API == llm.APIOllama && llm.KindOf(err) == llm.ErrUnreachable {
		return
	}
	a.asked = true
	said := told{Price: info.Price, At: time.Now()}
	if leastTold <= info.ContextWindow && info.ContextWindow <= mostTold {
		said.ContextWindow, said.MaxOutput = info.ContextWindow, min(max(0, info.MaxOutput), info.ContextWindow)
	}
	if err != nil {
		said.ContextWindow, said.MaxOutput, said.Price = before.ContextWindow, before.MaxOutput, before.Price
	}
	if !fresh || said.ContextWindow != before.ContextWindow {
		e.memory.put(key, said)
	}
}

// Search implements llm.Searcher, if the provider within does.
func (a *asker) Search(ctx context.Context, model, query string) (llm.Found, error) {
	if searcher, ok := a.Provider.(llm.Searcher); ok {
		return searcher.Search(ctx, model, query)
	}
	return llm.Found{}, llm.ErrNoSearch
}

// Refresh implements llm.Refresher, if the provider within does.
func (a *asker) Refresh(ctx context.Context, req llm.Request) (llm.Usage, error) {
	if refresher, ok := a.Provider.(llm.Refresher); ok {
		return refresher.Refresh(ctx, req)
	}
	return llm.Usage{}, llm.ErrNoRefresh
}
