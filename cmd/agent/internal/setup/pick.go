package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
)

const listTimeout = 10 * time.Second

// ListModels asks the provider. Its error means that no request would work;
// a service that merely has no list gives the catalogue's, or none.
func (m *Models) ListModels(ctx context.Context, provider string) ([]string, error) {
	if _, err := m.Registry.Settle(providers.ModelRef{Provider: provider}); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	ids, err := m.Registry.Models(limited, provider)
	if kind := llm.KindOf(err); kind == llm.ErrAuth || kind == llm.ErrUnreachable {
		return nil, err
	}
	if err != nil && ctx.Err() == nil {
		m.User.Warnf("%s gave no list of models: %v", provider, err)
		ids = catalog.Models(provider)
	}
	return ids, ctx.Err()
}

// NextModel reads the words after /model, and asks for what they leave open.
func (m *Models) NextModel(
	ctx context.Context, current providers.ModelRef, words []string,
) (providers.ModelRef, error) {
	ref := providers.ModelRef{Provider: current.Provider}
	switch {
	case len(words) > 2:
		return ref, errors.New("use /model, /model MODEL or /model PROVIDER MODEL")
	case len(words) == 2:
		ref = providers.ModelRef{Provider: providers.Canonical(words[0]), Model: words[1]}
	case len(words) == 1 && m.Registry.Check(words[0]) == nil:
		ref.Provider = providers.Canonical(words[0])
	case len(words) == 1:
		ref.Model = words[0]
	}
	// A name such as openai/gpt-5 is a model of the current provider if that lists it.
	if named := m.Registry.Parse(ref.Model, ref.Provider); len(words) == 1 && named != ref {
		if ids, _ := m.ListModels(ctx, ref.Provider); !slices.Contains(ids, ref.Model) {
			ref = named
		}
	}
	ids, err := m.ListModels(ctx, ref.Provider)
	if err != nil {
		return ref, err
	}
	if ref.Model == "" {
		return m.PickModel(ctx, ref.Provider, ids, current)
	}
	if len(ids) == 0 || slices.Contains(ids, ref.Model) || slices.Contains(ids, ref.Model+":latest") {
		return ref, nil
	}
	return m.offerMatches(ctx, ref, ids, len(words) == 2)
}

// PickModel offers ids, with preferred first, and takes any other that is typed. With nobody to ask it prints them.
func (m *Models) PickModel(
	ctx context.Context, provider string, ids []string, preferred providers.ModelRef,
) (providers.ModelRef, error) {
	if i := slices.Index(ids, preferred.Model); i > 0 && provider == preferred.Provider {
		ids = slices.Concat(ids[i:i+1], ids[:i], ids[i+1:])
	}
	if len(ids) > 0 {
		rows := frontend.RowsOf(ids, func(id string) []string {
			info := m.Registry.Info(providers.ModelRef{Provider: provider, Model: id})
			return []string{frontend.Clip(id, 200), describeModel(info)}
		})
		picked, err := m.User.Pick(ctx, "Choose a model of "+provider, append(frontend.Aligned(rows), "(another)"))
		if errors.Is(err, event.ErrNobody) {
			m.User.Print(strings.Join(ids, "\n"))
		}
		if err != nil {
			return providers.ModelRef{}, err
		}
		if picked < len(ids) {
			return providers.ModelRef{Provider: provider, Model: ids[picked]}, nil
		}
	}
	id, err := m.User.Input(ctx, "Model: ")
	id = strings.TrimSpace(id)
	if err == nil && id == "" {
		err = context.Canceled
	}
	return providers.ModelRef{Provider: provider, Model: id}, err
}

func describeModel(info llm.Info) string {
	if info.Like != "" {
		return "" // a guess is not shown as a fact
	}
	var facts []string
	if info.ContextWindow > 0 {
		facts = append(facts, fmt.Sprintf("%dk window", info.ContextWindow/1000))
	}
	if price := info.Price; price != nil {
		facts = append(facts, fmt.Sprintf("$%.4g in, $%.4g out", price.Input, price.Output))
	}
	return strings.Join(facts, ", ")
}

// menuTimeout is short because a session waits for the list, and works without it.
const menuTimeout = time.Second

// Menu lists the models to offer in a menu: the catalogue's, for each provider
// that is set up, and those that the provider in use lists if the catalogue has none.
func (m *Models) Menu(ctx context.Context, inUse string) []providers.ModelRef {
	ctx, cancel := context.WithTimeout(ctx, menuTimeout)
	defer cancel()
	var refs []providers.ModelRef
	for _, provider := range m.Registry.Offered() {
		ids := catalog.Models(provider)
		if len(ids) == 0 && provider == inUse {
			ids, _ = m.Registry.Models(ctx, provider) // a turn says what is wrong
		}
		for _, id := range ids {
			if ref := (providers.ModelRef{Provider: provider, Model: id}); m.cfg.CheckPrice(m.Registry, ref) == nil {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}
