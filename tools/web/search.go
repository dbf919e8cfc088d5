package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

const maxQuery, maxResults, maxSnippet, maxSummary = 500, 8, 1000, 3000

// Service is somewhere that a query can go.
type Service struct {
	// Name tells the user where that is.
	Name string
	// Search fails for an answer that it does not understand, which must not pass for "no results".
	Search func(ctx context.Context, query string) (Found, error)
}

// Found is a service's answer.
type Found struct {
	// Summary is the service's own answer to the query, if it has one.
	Summary string
	Pages   []Page
	// Trouble says what part of the search failed.
	Trouble error
}

// Page is one result.
type Page struct{ Title, URL, Snippet string }

// Choice says which services a search may use.
type Choice struct {
	// Names are some of ServiceNames, in the order to try. With none, all that are set up are tried.
	Names []string
	// Provider is the search of the model's provider, if that has one.
	Provider Service
}

type searchArgs struct {
	Query string `json:"query"`
}

func (c client) searchTool(choose func() Choice) tools.Tool {
	return tools.New(tools.Spec{
		Name:        tools.WebSearchTool,
		Kind:        tools.KindFetch,
		Description: "Search the web for titles, URLs and snippets. Read a result with web_fetch.",
		Aliases:     searchAliases,
		Adapt:       adaptSearch,
	}, func(env *tools.Env, args searchArgs) (tools.Action, error) {
		query := text.OneLine(args.Query)
		switch {
		case query == "":
			return tools.Action{}, errors.New("the query is empty")
		case len(query) > maxQuery:
			return tools.Action{}, fmt.Errorf("the query is longer than %d bytes; use a few keywords", maxQuery)
		case holdsSecret(args.Query, &env.Launcher.Secrets):
			return tools.Action{}, errors.New("the query holds a secret, so it was not sent")
		}
		services, err := c.services(choose())
		return tools.Action{
			Effects: permissions.Effects{Search: describe(services)},
			Subject: query,
			Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
				return search(ctx, services, query)
			},
		}, err
	})
}

// describe names every place to which a query may go.
func describe(services []Service) string {
	var names []string
	for _, service := range services {
		names = append(names, service.Name)
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return names[0] + ", then if need be " + strings.Join(names[1:], ", ")
}

// search gives the first answer that there is, and says why those before it failed.
func search(ctx context.Context, services []Service, query string) (tools.Result, error) {
	var failures []string
	for _, service := range services {
		found, err := service.Search(ctx, query)
		if ctx.Err() != nil {
			return tools.Result{}, ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s failed: %s.", service.Name, snippet(err.Error())))
			continue
		}
		if found.Trouble != nil {
			failures = append(failures, snippet(found.Trouble.Error())+".")
		}
		source := strings.Join(append(failures, "Searched with "+service.Name+"."), " ")
		return tools.Text("[" + source + "]\n" + found.String()), nil
	}
	return tools.Result{}, errors.New(strings.Join(failures, "\n"))
}

// String keeps each text to one line, so that no page can forge a result.
func (f Found) String() string {
	var lines, listed []string
	if summary := text.OneLine(f.Summary); summary != "" {
		lines = append(lines, "Summary: "+text.Clip([]byte(summary), maxSummary))
	}
	for _, page := range f.Pages {
		address, err := url.Parse(page.URL)
		isWeb := err == nil && (address.Scheme == "http" || address.Scheme == "https") && len(page.URL) <= maxURL
		if !isWeb || slices.Contains(listed, page.URL) || len(listed) == maxResults {
			continue
		}
		listed = append(listed, page.URL)
		title := snippet(cmp.Or(page.Title, address.Host))
		lines = append(lines, fmt.Sprintf("%d. %s", len(listed), title), "   "+text.OneLine(address.String()))
		if about := snippet(page.Snippet); about != "" {
			lines = append(lines, "   "+about)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "No results.")
}

func snippet(content string) string { return text.Clip([]byte(text.OneLine(content)), maxSnippet) }
