package llm

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// searchTimeout is long, since the reply is not streamed, and the model reads what it finds.
const searchTimeout = 2 * time.Minute

// SearchInstructions is the system prompt of a request whose one message is a query.
const SearchInstructions = "Search the web once for the user's query. Keep to any site: or -site: terms in it. " +
	"Then say in a few sentences what the best results say, and cite them."

// ErrNoSearch means that nothing was sent, since the provider has no search of its own.
var ErrNoSearch = errors.New("the provider cannot search the web")

// Searcher is a Provider whose service can search the web for a model.
type Searcher interface {
	// Search sends one request, once. It has only the query, and nothing of any conversation.
	Search(ctx context.Context, model, query string) (Found, error)
}

// HostedSearch describes a service's own web search. The zero value is none.
type HostedSearch struct {
	// API is the one through which it is offered.
	API API
	// Fee is in dollars for each search, besides the tokens.
	Fee float64
}

// Found is what came of a search. Its Usage counts even if there is an error.
type Found struct {
	// Summary is what the model made of the pages.
	Summary string
	// Pages has those that the model cited first. One may come several times.
	Pages []Page
	// Searches is how many the service ran.
	Searches int
	Usage    Usage
}

// Page is one result. Only its URL is sure to be there.
type Page struct{ Title, URL, Snippet string }

// Search has the model search the web, and prices that.
func (m Model) Search(ctx context.Context, query string) (Found, error) {
	searcher, ok := m.Provider.(Searcher)
	if !ok {
		return Found{}, ErrNoSearch
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	found, err := searcher.Search(ctx, m.ID, query)
	found.Usage = m.priced(found.Usage)
	found.Usage.Cost += float64(max(0, found.Searches)) * m.Info().SearchFee
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer within %s", searchTimeout)
	case err == nil && found.Searches <= 0 && len(found.Pages) == 0:
		err = errors.New("the model answered without searching")
	}
	return found, err
}
