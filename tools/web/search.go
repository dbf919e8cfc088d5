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
	"agentrc/permissions"
	"agentrc/tools"
)

const maxQuery, maxResults, maxSnippet = 500, 8, 1000

// searchService has the addresses of DuckDuckGo's two ways to answer.
type searchService struct{ instant, results string }

type searchArgs struct {
	Query string `json:"query"`
}

func (c client) searchTool(service searchService) tools.Tool {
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
		run := c.timed(func(ctx context.Context) (tools.Result, error) { return c.search(ctx, service, query) })
		return tools.Action{Effects: permissions.Effects{Search: true}, Subject: query, Run: run}, nil
	})
}

// search fails unless it has something to show, or both parts say that there is nothing.
func (c client) search(ctx context.Context, service searchService, query string) (tools.Result, error) {
	var (
		answer    string
		answerErr error
		both      sync.WaitGroup
	)
	both.Go(func() {
		options := url.Values{"q": {query}, "format": {"json"}, "no_html": {"1"}, "no_redirect": {"1"}}
		answer, answerErr = c.ask(ctx, service.instant, options, instantAnswer)
	})
	results, resultsErr := c.ask(ctx, service.results, url.Values{"q": {query}}, listResults)
	both.Wait()
	if answerErr != nil {
		answerErr = fmt.Errorf("the search for an instant answer failed: %w", answerErr)
	}
	if resultsErr != nil {
		resultsErr = fmt.Errorf("the search for pages failed: %w", resultsErr)
	}
	text, err := strings.TrimSpace(answer+"\n\n"+results), errors.Join(resultsErr, answerErr)
	switch {
	case text == "" && err != nil:
		return tools.Result{}, err
	case text == "":
		return tools.Text("No results."), nil
	case err != nil:
		text += fmt.Sprintf("\n\n[%v]", err)
	}
	return tools.Text(text), nil
}

func (c client) ask(
	ctx context.Context, address string, query url.Values, parse func(body string) (string, error),
) (string, error) {
	target, err := url.Parse(address + "?" + query.Encode())
	if err != nil {
		return "", err
	}
	resp, err := c.send(ctx, http.MethodGet, target)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	// A normal answer is a few dozen kilobytes. This one is parsed
	// without being simplified, so its size is bounded.
	body, _, err := readBody(http.MaxBytesReader(nil, resp.Body, 500_000))
	if err != nil {
		return "", err
	}
	text, err := parse(text.Valid(body))
	if resp.StatusCode/100 != 2 && !errors.Is(err, errChallenge) {
		return "", errors.New("the service answered " + status(resp))
	}
	return text, err
}

var (
	errChallenge = errors.New("the service wants proof that a person is asking; " +
		"try later, or fetch a page whose URL you know")
	errUnreadable = errors.New("the service's answer cannot be understood; its format may have changed")
)

func instantAnswer(body string) (string, error) {
	var reply struct {
		Abstract    *string
		AbstractURL string
		Answer      json.RawMessage
	}
	if json.Unmarshal([]byte(body), &reply) != nil || reply.Abstract == nil {
		return "", errUnreadable
	}
	var answer string
	_ = json.Unmarshal(reply.Answer, &answer) // otherwise it is an object, which describes a widget
	answer = snippet(answer + " " + *reply.Abstract)
	if answer == "" {
		return "", nil
	}
	return strings.TrimSpace("Instant answer: " + answer + "\n" + snippet(reply.AbstractURL)), nil
}

// listResults returns no text only if the page itself says that nothing was found.
func listResults(body string) (string, error) {
	doc, err := html.Parse(strings.NewReader(body))
	if err != nil {
		return "", errUnreadable
	}
	var results []string
	// described is set once the last title has its snippet, or was left out.
	described, none := true, errUnreadable
	for n := range doc.Descendants() {
		classes := strings.Fields(attribute(n.Attr, "class"))
		switch {
		case slices.Contains(classes, "result__a"):
			target := resultTarget(attribute(n.Attr, "href"))
			described = target == "" || len(results) == maxResults
			if !described {
				results = append(results, fmt.Sprintf("%d. %s\n   %s", len(results)+1, textOf(n), target))
			}
		case slices.Contains(classes, "result__snippet") && !described:
			results[len(results)-1] += "\n   " + textOf(n)
			described = true
		case slices.Contains(classes, "no-results"), slices.Contains(classes, "result--no-result"):
			none = nil
		case attribute(n.Attr, "id") == "challenge-form", len(classes) > 0 && strings.HasPrefix(classes[0], "anomaly-modal"):
			return "", errChallenge
		}
	}
	if len(results) == 0 {
		return "", none
	}
	return strings.Join(results, "\n"), nil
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

func snippet(content string) string { return text.Clip([]byte(text.OneLine(content)), maxSnippet) }
