// Package wire is what the wire APIs share: HTTP, event streams, errors and
// tool schemas.
package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrc/agent/llm"
	"agentrc/internal/text"
)

const (
	listTimeout  = 20 * time.Second
	maxListBytes = 16 << 20
)

// Client talks to one endpoint. It is safe for concurrent use.
type Client struct {
	llm.Endpoint
	schemas sync.Map // a tool's own schema → the adapted one
}

// List makes a request for the list of models.
func (c *Client) List(ctx context.Context, list func(context.Context, *Exchange) error) error {
	return c.exchange(ctx, listTimeout, maxListBytes, list)
}

// Said is a message of plain text, as several APIs take one.
type Said struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Ask posts a question as JSON, with the key as a bearer token, and reads the JSON answer.
func Ask[Answer, Question any](
	ctx context.Context, c *Client, stall time.Duration, path string, question Question,
) (Answer, error) {
	authorize := func(x *Exchange) { x.Authorize("Authorization", "Bearer ") }
	return AskWith[Answer](ctx, c, stall, authorize, path, question)
}

// AskWith is Ask for an API with headers of its own.
func AskWith[Answer, Question any](
	ctx context.Context, c *Client, stall time.Duration, setHeaders func(*Exchange), path string, question Question,
) (answer Answer, err error) {
	err = c.exchange(ctx, stall, maxListBytes, func(ctx context.Context, x *Exchange) error {
		setHeaders(x)
		x.Header.Set("Content-Type", "application/json")
		if err := x.request(ctx, http.MethodPost, path, text.JSON(question)); err != nil {
			return err
		}
		return json.NewDecoder(x).Decode(&answer)
	})
	return answer, err
}

// Once makes a request whose body gets the history, and whose answer is not streamed.
func (c *Client) Once(
	ctx context.Context, stall time.Duration, history *History, post func(context.Context, *Exchange) error,
) error {
	return c.exchange(ctx, stall, maxEventBytes, func(ctx context.Context, x *Exchange) error {
		x.history = history
		return post(ctx, x)
	})
}

// SetsAny reports whether the user's extra fields include one of these.
func (c *Client) SetsAny(fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return c.Body[field] != nil })
}

// exchange makes a request, and makes it once more if a key that was refused has a successor.
func (c *Client) exchange(
	ctx context.Context, stall time.Duration, limit int, run func(context.Context, *Exchange) error,
) error {
	var sent string
	err := c.attempt(ctx, stall, limit, func(ctx context.Context, x *Exchange) error {
		sent = x.key
		return run(ctx, x)
	})
	failure, _ := errors.AsType[*llm.Error](err)
	if c.ForgetKey == nil || failure == nil || failure.Status != http.StatusUnauthorized {
		return err
	}
	c.ForgetKey()
	return c.attempt(ctx, stall, limit, func(ctx context.Context, x *Exchange) error {
		if x.key == sent {
			return err
		}
		return run(ctx, x)
	})
}

func (c *Client) attempt(
	parent context.Context, stall time.Duration, limit int, run func(context.Context, *Exchange) error,
) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	x := &Exchange{Header: http.Header{"User-Agent": {"agent"}}, client: c, room: limit}
	x.watchdog = watchdog{stall: stall, cancel: cancel}
	err := x.fetchKey(ctx)
	if err == nil {
		err = x.computeHeaders(ctx)
	}
	if err == nil {
		err = run(ctx, x)
	}
	stalled := context.Cause(ctx)
	x.end(err == nil)
	noteUse(c.BaseURL) // an error status, and over HTTP/2 an interruption, leaves the connection open too
	switch {
	case err == nil:
		return nil
	case parent.Err() != nil:
		return parent.Err()
	case x.room < 0:
		return x.fail(llm.ErrOversize, fmt.Sprintf("the answer is longer than %d MiB", limit>>20))
	case stalled != nil:
		return x.fail(llm.ErrTransient, stalled.Error())
	default:
		return x.explain(err)
	}
}

func (x *Exchange) fetchKey(ctx context.Context) error {
	if x.client.Key == nil {
		return nil
	}
	key, err := x.client.Key(ctx)
	if llm.KindOf(err) != "" {
		return err
	} else if err != nil {
		return x.fail(llm.ErrAuth, "no key could be had: "+err.Error())
	}
	x.key = strings.TrimSpace(key)
	if strings.ContainsFunc(x.key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return x.fail(llm.ErrAuth, "the key holds a line break or another character that no key has")
	}
	return nil
}
