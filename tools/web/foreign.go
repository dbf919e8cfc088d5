package web

import (
	"errors"
	"strings"

	"agentrc/tools"
)

var (
	fetchAliases  = []string{"fetch", "fetch_url", "fetch_webpage", "read_url", "open_url"}
	searchAliases = []string{"search_web", "google_web_search", "internet_search"}
)

func adaptFetch(_ string, args tools.Args) error {
	args.Rename("url", "uri", "link", "address")
	// The model gets the whole page, and so can answer its own prompt.
	args.Drop("prompt", "query", "timeout", "max_length")
	format, _, formatErr := tools.Take[string](args, "format")
	offset, _, offsetErr := tools.Take[int](args, "offset", "start_index")
	switch {
	case format != "" && format != "markdown" && format != "text":
		return errors.New("a page comes as Markdown, and anything else as it is; leave format out")
	case offset != 0:
		return errors.New("it takes no offset: a long page is saved to a file that the result names, for read_file")
	}
	return errors.Join(formatErr, offsetErr)
}

func adaptSearch(_ string, args tools.Args) error {
	args.Rename("query", "q", "search_term", "search_query", "keywords")
	args.Drop("num_results", "max_results", "count", "limit") // there are only a few
	query, found, queryErr := tools.Take[string](args, "query")
	allowed, _, allowedErr := tools.Take[[]string](args, "allowed_domains", "domains")
	blocked, _, blockedErr := tools.Take[[]string](args, "blocked_domains")
	if len(allowed) > 0 {
		query += " site:" + strings.Join(allowed, " OR site:")
	}
	if len(blocked) > 0 {
		query += " -site:" + strings.Join(blocked, " -site:")
	}
	if found {
		tools.Set(args, "query", query)
	}
	return errors.Join(queryErr, allowedErr, blockedErr)
}
