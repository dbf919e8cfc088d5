package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
)

// maxNamedMatches bounds the list in an error.
const maxNamedMatches = 8

// offerMatches asks what was meant by a model that is not among its provider's ids. The name as typed is offered
// too, since services take aliases that they do not list. With nobody to ask, that is used only if its provider
// is explicit or the catalogue has it.
func (m *Models) offerMatches(
	ctx context.Context, typed providers.ModelRef, ids []string, explicit bool,
) (providers.ModelRef, error) {
	matches := m.matchesOf(ctx, typed, ids, explicit)
	info := catalog.Lookup(typed.Provider, typed.Model)
	// The whole name of a known model, with nothing else on offer, leaves nothing to choose.
	if len(matches) == 0 && info.ContextWindow > 0 && info.Like == "" {
		return m.asTyped(typed), nil
	}
	var names []string
	var rows [][]string
	for _, ref := range matches {
		names = append(names, ref.String())
		rows = append(rows, []string{frontend.Clip(ref.String(), 200), describeModel(m.Registry.Info(ref))})
	}
	rows = append(rows, []string{typed.Model, "as typed, although " + typed.Provider + " does not list it"})
	title := "Models like " + typed.Model
	if len(matches) == 0 {
		title = "No model is like " + typed.Model
	}
	picked, err := m.User.Pick(ctx, title, frontend.Aligned(rows))
	switch {
	case errors.Is(err, event.ErrNobody) && (explicit || catalog.Has(typed.Provider, typed.Model)):
		return m.asTyped(typed), nil
	case errors.Is(err, event.ErrNobody):
		return typed, unlisted(typed, names)
	case err != nil || picked == len(matches):
		return typed, err
	default:
		return matches[picked], nil
	}
}

func (m *Models) asTyped(typed providers.ModelRef) providers.ModelRef {
	m.User.Warnf("%s does not list %s, so it is used as typed.", typed.Provider, typed.Model)
	return typed
}

func unlisted(typed providers.ModelRef, matches []string) error {
	problem := fmt.Sprintf("%s does not list %q", typed.Provider, typed.Model)
	if len(matches) > 0 {
		problem += "; there are " + text.List(matches, maxNamedMatches)
	}
	return fmt.Errorf("%s. To use it as typed, give the provider as a word before it", problem)
}

// matchesOf finds the models whose ids hold what was typed: the provider's, else those of the others that are set up,
// unless the provider is explicit. Failing that, it finds the nearest spelling.
func (m *Models) matchesOf(
	ctx context.Context, typed providers.ModelRef, ids []string, explicit bool,
) (matches []providers.ModelRef) {
	consider := func(ref providers.ModelRef) {
		if strings.Contains(strings.ToLower(ref.Model), strings.ToLower(typed.Model)) {
			matches = append(matches, ref)
		}
	}
	for _, id := range ids {
		consider(providers.ModelRef{Provider: typed.Provider, Model: id})
	}
	if len(matches) == 0 && !explicit {
		for _, ref := range m.Menu(ctx, "") {
			if ref.Provider != typed.Provider {
				consider(ref)
			}
		}
	}
	if nearest, found := suggest.Nearest(typed.Model, ids); found && len(matches) == 0 {
		matches = append(matches, providers.ModelRef{Provider: typed.Provider, Model: nearest})
	}
	return matches
}
