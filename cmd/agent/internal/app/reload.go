package app

import (
	"context"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/tools/mcp"
)

func (a *App) reloadCommand(ctx context.Context, _ string) error {
	err := a.reload(ctx, func(*mcp.Set) {})
	if err == nil {
		a.notice("Reloaded %s.", count(len(a.loaded), "file"))
	}
	return err
}

// reload loads the configuration anew, beside the old one, which stays if that
// fails. rescue may take servers from the old set before that is closed.
func (a *App) reload(ctx context.Context, rescue func(old *mcp.Set)) error {
	old, current := a.configured, a.Agent()
	configuredChoice := a.Config.ModelRef(a.providers)
	a.configured = configured{}
	err := a.Load(ctx)
	if err == nil {
		a.sandbox.Follow(old.sandbox)
	}
	if err == nil && a.Config.Mode != old.Config.Mode {
		err = a.checkMode(a.Config.Mode)
	}
	ref := current.Choice()
	if err == nil {
		// A model that was picked with /model stays, unless the configuration now names another.
		if wanted := a.Config.ModelRef(a.providers); wanted != configuredChoice {
			ref = wanted
		}
		ref, err = a.providers.Settle(ref)
	}
	var next *agent.Agent
	details := hook.SessionDetails{ID: current.Log().ID(), Reason: "reload"}
	if err == nil {
		agent.Observe(ctx, current, hook.SessionEnd, details)
		next, err = current.Reload(a.setup(current.Log(), nil, ref))
	}
	if err != nil {
		a.release()
		a.configured = old
		a.lastPolicy.Store(old.policy)
		a.lastServers.Store(old.servers)
		return usagef("the old configuration stays: %w", err)
	}
	rescue(old.servers)
	a.current.Store(next)
	old.release()
	a.servers.Start()
	agent.Observe(ctx, next, hook.SessionStart, details)
	return nil
}
