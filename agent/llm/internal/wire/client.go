// Package wire is what the wire APIs share: HTTP, event streams, errors and
// tool schemas.
package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"agentrc/agent/llm"
)

const (
	listTimeout  = 20 * time.Second
	maxListBytes = 16 << 20
	// maxStreamBytes holds half a million tokens, each in an event of its own.
	maxStreamBytes = 256 << 20
	maxEventBytes  = 32 << 20
	// MaxParts bounds a reply's calls and blocks, among which each event looks for its own.
	MaxParts = 1000
)

// Client talks to one endpoint. It is safe for concurrent use.
type Client struct {
	llm.Endpoint
	schemas sync.Map // a tool's own schema → the adapted one
}

// Source gives a stream's events, and then io.EOF.
type Source interface {
	RecvRaw() ([]byte, error)
}

// Reply builds a response from the events of type E.
type Reply[E any] interface {
	// Add reports whether the event is the stream's last.
	Add(event *E) (last bool)
	// Parts counts the calls and blocks so far.
	Parts() int
	// Response reports false unless the service said that the reply was finished.
	Response() (llm.Response, bool)
}

// Stream makes one request through open, whose body gets the history, and
// feeds the events to reply. Its error is an *llm.Error, or that of ctx.
func Stream[E any](ctx context.Context, c *Client, stall time.Duration, history *History,
	open func(context.Context, *Exchange) (Source, error), reply Reply[E],
) (llm.Response, error) {
	var response llm.Response
	err := c.exchange(ctx, stall, maxStreamBytes, func(ctx context.Context, x *Exchange) error {
		x.history = history
		source, err := open(ctx, x)
		if err != nil {
			return err
		}
		for last := false; !last; {
			data, err := source.RecvRaw()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			var event E
			if err := json.Unmarshal(data, &event); err != nil {
				return x.fail(llm.ErrTransient, "an event of the reply cannot be read: "+err.Error())
			}
			last = reply.Add(&event)
			if reply.Parts() > MaxParts {
				return x.fail(llm.ErrOversize, fmt.Sprintf("the reply has more than %d calls and blocks", MaxParts))
			}
		}
		var finished bool
		response, finished = reply.Response()
		if !finished {
			return x.fail(llm.ErrTransient, "the reply was cut off")
		}
		return nil
	})
	if err != nil {
		return llm.Response{}, err
	}
	return response, nil
}

// List makes a request for the list of models.
func (c *Client) List(ctx context.Context, list func(context.Context, *Exchange) error) error {
	return c.exchange(ctx, listTimeout, maxListBytes, list)
}

func (c *Client) exchange(
	parent context.Context, stall time.Duration, limit int, run func(context.Context, *Exchange) error,
) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	x := &Exchange{Header: http.Header{"User-Agent": {"agent"}}, client: c, stall: stall, cancel: cancel, room: limit}
	err := x.fetchKey(ctx)
	if err == nil {
		err = run(ctx, x)
	}
	stalled := ctx.Err() != nil
	x.end(err == nil)
	switch {
	case err == nil:
		return nil
	case parent.Err() != nil:
		return parent.Err()
	case x.room < 0:
		return x.fail(llm.ErrOversize, fmt.Sprintf("the answer is longer than %d MiB", limit>>20))
	case stalled:
		return x.fail(llm.ErrTransient, "nothing arrived for "+stall.String())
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
