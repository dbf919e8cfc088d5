package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"

	"agentrc/internal/text"
)

func searxRequest(query string) (url.Values, []byte) {
	return url.Values{"q": {query}, "format": {"json"}}, nil
}

// readSearx tells a search that found nothing from one whose engines failed, which has status 200 too.
func readSearx(answer []byte) (Found, error) {
	found, err := readResults(answer)
	var reply struct {
		Failed [][]string `json:"unresponsive_engines"`
	}
	if err == nil && len(found.Pages) == 0 && json.Unmarshal(answer, &reply) == nil && len(reply.Failed) > 0 {
		err = fmt.Errorf("its engines did not answer: %v", reply.Failed)
	}
	return found, err
}

func braveRequest(query string) (url.Values, []byte) {
	return url.Values{"q": {query}, "count": {strconv.Itoa(maxResults)}, "text_decorations": {"false"}}, nil
}

func readBrave(answer []byte) (found Found, _ error) {
	var reply struct {
		Type string
		// Web is left out if nothing was found.
		Web struct {
			Results []struct{ Title, URL, Description string }
		}
	}
	if json.Unmarshal(answer, &reply) != nil || reply.Type != "search" {
		return found, errUnreadable
	}
	for _, r := range reply.Web.Results {
		found.Pages = append(found.Pages, Page{html.UnescapeString(r.Title), r.URL, html.UnescapeString(r.Description)})
	}
	return found, nil
}

func tavilyRequest(query string) (url.Values, []byte) {
	words, only, except := splitSites(query)
	return nil, text.JSON(struct {
		Query  string   `json:"query"`
		Count  int      `json:"max_results"`
		Only   []string `json:"include_domains,omitempty"`
		Except []string `json:"exclude_domains,omitempty"`
	}{words, maxResults, only, except})
}

func exaRequest(query string) (url.Values, []byte) {
	words, only, except := splitSites(query)
	return nil, text.JSON(struct {
		Query    string          `json:"query"`
		Count    int             `json:"numResults"`
		Only     []string        `json:"includeDomains,omitempty"`
		Except   []string        `json:"excludeDomains,omitempty"`
		Contents json.RawMessage `json:"contents"`
	}{words, maxResults, only, except, fmt.Appendf(nil, `{"highlights":{"maxCharacters":%d}}`, maxSnippet)})
}

// readResults reads the list that SearXNG, Tavily and Exa have in common.
func readResults(answer []byte) (found Found, _ error) {
	var reply struct {
		Results []struct {
			Title, URL, Content string
			Highlights          []string
		}
	}
	if json.Unmarshal(answer, &reply) != nil || reply.Results == nil {
		return found, errUnreadable
	}
	for _, r := range reply.Results {
		found.Pages = append(found.Pages, Page{r.Title, r.URL, cmp.Or(r.Content, strings.Join(r.Highlights, " … "))})
	}
	return found, nil
}

// splitSites takes the site: terms out of a query, for a service that has fields for them.
func splitSites(query string) (words string, only, except []string) {
	var kept []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(query, " OR site:", " site:")) {
		if site, found := strings.CutPrefix(word, "site:"); found && site != "" {
			only = append(only, site)
		} else if site, found := strings.CutPrefix(word, "-site:"); found && site != "" {
			except = append(except, site)
		} else {
			kept = append(kept, word)
		}
	}
	return cmp.Or(strings.Join(kept, " "), query), only, except
}
