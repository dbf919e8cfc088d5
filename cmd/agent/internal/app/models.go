package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/providers"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
)

const listTimeout = 10 * time.Second

// listModels asks the provider. Its error means that no request would work;
// a service that merely has no list gives the catalogue's, or none.
func (a *App) listModels(ctx context.Context, provider string) ([]string, error) {
	if _, err := a.providers.Settle(providers.ModelRef{Provider: provider}); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	ids, err := a.providers.Models(limited, provider)
	if kind := llm.KindOf(err); kind == llm.ErrAuth || kind == llm.ErrUnreachable {
		return nil, err
	}
	if err != nil && ctx.Err() == nil {
		a.warn("%s gave no list of models: %v", provider, err)
		ids = catalog.Models(provider)
	}
	return ids, ctx.Err()
}

func (a *App) modelCommand(ctx context.Context, args string) error {
	_, err := a.switchModel(ctx, strings.Fields(args))
	return err
}

func (a *App) switchModel(ctx context.Context, words []string) (switched bool, _ error) {
	current := a.Agent().Choice()
	ref, err := a.nextModel(ctx, current, words)
	if err == nil {
		err = a.Config.CheckPrice(a.providers, ref)
	}
	switch {
	case errors.Is(err, event.ErrNobody):
		return false, nil
	case err != nil:
		return false, usagef("staying with %s: %w", current, err)
	}
	a.Agent().SetChoice(ref)
	a.notice("Model: %s.", ref)
	return true, nil
}

func (a *App) nextModel(ctx context.Context, current providers.ModelRef, words []string) (providers.ModelRef, error) {
	ref := providers.ModelRef{Provider: current.Provider}
	switch {
	case len(words) > 2:
		return ref, errors.New("use /model, /model MODEL or /model PROVIDER MODEL")
	case len(words) == 2:
		ref = providers.ModelRef{Provider: providers.Canonical(words[0]), Model: words[1]}
	case len(words) == 1 && a.providers.Check(words[0]) == nil:
		ref.Provider = providers.Canonical(words[0])
	case len(words) == 1:
		ref.Model = words[0]
	}
	// A name such as openai/gpt-5 is a model of the current provider if that lists it.
	if named := a.providers.Parse(ref.Model, ref.Provider); len(words) == 1 && named != ref {
		if ids, _ := a.listModels(ctx, ref.Provider); !slices.Contains(ids, ref.Model) {
			ref = named
		}
	}
	ids, err := a.listModels(ctx, ref.Provider)
	if err != nil {
		return ref, err
	}
	if ref.Model == "" {
		return a.pickModel(ctx, ref.Provider, ids, current)
	}
	// Services take aliases that they do not list, so this is no refusal.
	if len(ids) > 0 && !slices.Contains(ids, ref.Model) && !slices.Contains(ids, ref.Model+":latest") {
		a.warn("%s does not list it: %v", ref.Provider, suggest.Unknown("model", ref.Model, ids))
	}
	return ref, nil
}

// pickModel offers ids, with preferred first, and takes any other that is typed. With nobody to ask it prints them.
func (a *App) pickModel(ctx context.Context, provider string, ids []string, preferred providers.ModelRef) (providers.ModelRef, error) {
	if i := slices.Index(ids, preferred.Model); i > 0 && provider == preferred.Provider {
		ids = slices.Concat(ids[i:i+1], ids[:i], ids[i+1:])
	}
	if len(ids) > 0 {
		rows := rowsOf(ids, func(id string) []string { return []string{clip(id, 200), describeModel(catalog.Lookup(provider, id))} })
		picked, err := a.ui.Pick(ctx, "Choose a model of "+provider, append(aligned(rows), "(another)"))
		if errors.Is(err, event.ErrNobody) {
			a.ui.Print(strings.Join(ids, "\n"))
		}
		if err != nil {
			return providers.ModelRef{}, err
		}
		if picked < len(ids) {
			return providers.ModelRef{Provider: provider, Model: ids[picked]}, nil
		}
	}
	id, err := a.ui.Input(ctx, "Model: ")
	if id = strings.TrimSpace(id); err == nil && id == "" {
		err = context.Canceled
	}
	return providers.ModelRef{Provider: provider, Model: id}, err
}

func describeModel(info llm.Info) string {
	var facts []string
	if info.ContextWindow > 0 {
		facts = append(facts, fmt.Sprintf("%dk window", info.ContextWindow/1000))
	}
	if price := info.Price; price != nil {
		facts = append(facts, fmt.Sprintf("$%.4g in, $%.4g out", price.Input, price.Output))
	}
	return strings.Join(facts, ", ")
}

func (a *App) effortCommand(ctx context.Context, level string) error {
	setting, err := a.chooseEffort(ctx, level, "/effort")
	if setting == nil {
		return err
	}
	if err := a.apply(*setting); err != nil {
		return err
	}
	a.notice("Reasoning effort: %s.", a.Agent().Options().ReasoningEffort)
	return nil
}

// chooseEffort offers the model's levels, unless one is given. With nobody to ask it prints them, and returns nil.
func (a *App) chooseEffort(ctx context.Context, level, source string) (*config.Setting, error) {
	if level == "" {
		ref, current := a.Agent().Choice(), a.Agent().Options().ReasoningEffort
		known := catalog.Lookup(ref.Provider, ref.Model).Efforts
		levels := slices.DeleteFunc(config.Efforts(), func(effort string) bool {
			return len(known) > 0 && !slices.Contains(known, effort) && effort != config.DefaultEffort && effort != current
		})
		var items []string
		for _, effort := range levels {
			items = append(items, marked(effort, effort == current))
		}
		picked, err := a.ui.Pick(ctx, "Reasoning effort", items)
		if errors.Is(err, event.ErrNobody) {
			a.ui.Print(strings.Join(items, "\n"))
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		level = levels[picked]
	}
	return &config.Setting{Name: "reasoning_effort", Value: text.JSON(level), Source: source}, nil
}
