package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"agentrc/internal/text"
)

// duck has the addresses of DuckDuckGo's two ways to answer.
type duck struct{ instant, pages string }

// searchDuck fails unless it has something to show, or both parts say that there is nothing.
func (c client) searchDuck(ctx context.Context, query string) (Found, error) {
	var (
		answer    Found
		answerErr error
		both      sync.WaitGroup
	)
	both.Go(func() {
		options := url.Values{"q": {query}, "format": {"json"}, "no_html": {"1"}, "no_redirect": {"1"}}
		answer, answerErr = c.askDuck(ctx, c.duck.instant, options, instantAnswer)
	})
	found, pagesErr := c.askDuck(ctx, c.duck.pages, url.Values{"q": {query}}, listResults)
	both.Wait()
	if answerErr != nil {
		answerErr = fmt.Errorf("the search for an instant answer failed: %w", answerErr)
	}
	if pagesErr != nil {
		pagesErr = fmt.Errorf("the search for pages failed: %w", pagesErr)
	}
	found.Summary, found.Trouble = answer.Summary, errors.Join(pagesErr, answerErr)
	if found.Summary == "" && len(found.Pages) == 0 {
		return Found{}, found.Trouble
	}
	return found, nil
}

func (c client) askDuck(
	ctx context.Context, address string, query url.Values, parse func(body string) (Found, error),
) (Found, error) {
	target, err := url.Parse(address + "?" + query.Encode())
	if err != nil {
		return Found{}, err
	}
	ctx, cancel := c.limited(ctx)
	defer cancel()
	resp, err := c.send(ctx, http.MethodGet, target)
	if err != nil {
		return Found{}, err
	}
	defer resp.Body.Close()
	// A normal answer is a few dozen kilobytes. This one is parsed
	// without being simplified, so its size is bounded.
	body, _, err := readBody(http.MaxBytesReader(nil, resp.Body, 500_000))
	if err != nil {
		return Found{}, err
	}
	found, err := parse(text.Valid(body))
	if resp.StatusCode/100 != 2 && !errors.Is(err, errChallenge) {
		return Found{}, errors.New("the service answered " + status(resp))
	}
	return found, err
}

var errChallenge = errors.New("the service wants proof that a person is asking; try later, " +
	"or fetch a page whose URL you know. The user can set BRAVE_API_KEY, TAVILY_API_KEY, EXA_API_KEY or SEARXNG_URL")

func instantAnswer(body string) (Found, error) {
	var reply struct {
		Abstract    *string
		AbstractURL string
		Answer      json.RawMessage
	}
	if json.Unmarshal([]byte(body), &reply) != nil || reply.Abstract == nil {
		return Found{}, errUnreadable
	}
	var answer string
	_ = json.Unmarshal(reply.Answer, &answer) // otherwise it is an object, which describes a widget
	answer = snippet(answer + " " + *reply.Abstract)
	if answer == "" {
		return Found{}, nil
	}
	return Found{Summary: answer + " " + reply.AbstractURL}, nil
}

// listResults returns no page only if the page itself says that nothing was found.
func listResults(body string) (Found, error) {
	doc, err := html.Parse(strings.NewReader(body))
	if err != nil {
		return Found{}, errUnreadable
	}
	var results []Page
	// described is set once the last title has its snippet, or was left out.
	described, none := true, errUnreadable
	for n := range doc.Descendants() {
		classes := strings.Fields(attribute(n.Attr, "class"))
		switch {
		case slices.Contains(classes, "result__a"):
			target := resultTarget(attribute(n.Attr, "href"))
			described = target == ""
			if !described {
				results = append(results, Page{Title: textOf(n), URL: target})
			}
		case slices.Contains(classes, "result__snippet") && !described:
			results[len(results)-1].Snippet = textOf(n)
			described = true
		case slices.Contains(classes, "no-results"), slices.Contains(classes, "result--no-result"):
			none = nil
		case attribute(n.Attr, "id") == "challenge-form", len(classes) > 0 && strings.HasPrefix(classes[0], "anomaly-modal"):
			return Found{}, errChallenge
		}
	}
	if len(results) == 0 {
		return Found{}, none
	}
	return Found{Pages: results}, nil
}

// resultTarget takes a link out of the service's redirect. It is empty for an advertisement.
func resultTarget(href string) string {
	u, err := url.Parse(href)
	if err == nil && u.Path == "/l/" && u.Query().Has("uddg") {
		u, err = url.Parse(u.Query().Get("uddg"))
	}
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "duckduckgo.com" && u.Path == "/y.js" {
		return ""
	}
	return u.String()
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return snippet(text.String())
}
