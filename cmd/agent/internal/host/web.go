package host

import (
	"context"

	"agentrc/agent"
	"agentrc/internal/netguard"
	"agentrc/tools"
	"agentrc/tools/web"
)

// webTools are one agent's, since its model may be what searches.
func (l loader) webTools(a *agent.Agent) []tools.Tool {
	guard := netguard.Guard{Getenv: l.Options.Getenv, Exempt: l.cfg.Rules.NamesHost}
	return web.Tools(guard, func() web.Choice {
		if a == nil {
			return web.Choice{}
		}
		return web.Choice{Names: a.Live().Options().SearchWith, Provider: providerSearch(a)}
	})
}

// providerSearch is the zero value if the provider in use has no search.
func providerSearch(a *agent.Agent) web.Service {
	model := a.Model()
	host := model.Providers.SearchHost(model.Live.Model().Provider)
	if host == "" {
		return web.Service{}
	}
	return web.Service{Name: host, Search: func(ctx context.Context, query string) (web.Found, error) {
		hosted, err := model.Search(ctx, query)
		found := web.Found{Summary: hosted.Summary}
		for _, page := range hosted.Pages {
			found.Pages = append(found.Pages, web.Page(page))
		}
		return found, err
	}}
}
