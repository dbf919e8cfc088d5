package app

import (
	"context"
	"time"

	"agentrc/agent/llm/catalog"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
)

// menuTimeout is short because a session waits for the list, and works without it.
const menuTimeout = time.Second

// Models lists the models to offer in a menu: the catalogue's, for each provider
// that is set up, and those that the provider in use lists if the catalogue has none.
func (a *App) Models(ctx context.Context) []providers.ModelRef {
	ctx, cancel := context.WithTimeout(ctx, menuTimeout)
	defer cancel()
	var refs []providers.ModelRef
	for _, provider := range a.providers.Offered() {
		ids := catalog.Models(provider)
		if len(ids) == 0 && provider == a.Agent().Choice().Provider {
			ids, _ = a.providers.Models(ctx, provider) // a turn says what is wrong
		}
		for _, id := range ids {
			if ref := (providers.ModelRef{Provider: provider, Model: id}); a.Config.CheckPrice(a.providers, ref) == nil {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// Store returns the saved sessions.
func (a *App) Store() session.Store { return a.sessions }

// Reload is /reload, even where a skill has taken that name.
func (a *App) Reload(ctx context.Context) error { return a.reloadCommand(ctx, "") }

// IsSkill tells a skill from the built-in command whose name it may have taken.
func (c Command) IsSkill() bool { return c.skill != nil }
