// Package web has the tools that fetch a page and search the web.
package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"agentrc/internal/netguard"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

const (
	// maxBody is how many bytes of an answer are read, counted after decompression.
	maxBody      = 5_000_000
	maxRedirects = 10
	timeLimit    = 30 * time.Second
	userAgent    = "Mozilla/5.0 (compatible; agent)"
)

// Tools returns web_fetch and web_search, which connect only through guard. choose is called for each search.
func Tools(guard netguard.Guard, choose func() Choice) []tools.Tool {
	c := client{guard, timeLimit, duck{"https://api.duckduckgo.com/", "https://html.duckduckgo.com/html/"}}
	return []tools.Tool{c.fetchTool(), c.searchTool(choose)}
}

type client struct {
	guard netguard.Guard
	// timeLimit is for one action, so the time that the user takes to answer does not count.
	timeLimit time.Duration
	duck      duck
}

func (c client) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.timeLimit, fmt.Errorf("no complete answer within %s", c.timeLimit))
}

// timed makes an action's Run of work that must end within the time limit.
func (c client) timed(
	work func(context.Context) (tools.Result, error),
) func(context.Context, tools.ExecContext) (tools.Result, error) {
	return func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
		ctx, cancel := c.limited(ctx)
		defer cancel()
		result, err := work(ctx)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return result, err
	}
}

// send makes one request, with no cookie, credential or referrer, and follows no redirect.
func (c client) send(ctx context.Context, method string, target *url.URL) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	resp, err := c.guard.Transport().RoundTrip(req)
	if err != nil {
		return nil, explain(target, err)
	}
	return resp, nil
}

func explain(target *url.URL, err error) error {
	if private, ok := errors.AsType[*netguard.PrivateError](err); ok {
		return fmt.Errorf("%w, so nothing was sent; the user can allow it with %s",
			private, permissions.HostRule(private.Host, private.Port))
	}
	return fmt.Errorf("the request to %s failed: %w", target.Host, err)
}

// status leaves out the server's own words for it.
func status(resp *http.Response) string {
	return text.OneLine(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
}
