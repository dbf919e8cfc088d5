package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"agentrc/agent/llm"
)

const (
	maxRedirects = 5
	maxErrorBody = 64 << 10
	// drainTime is how long a finished reply may take to end its body, which
	// frees the connection for the next request.
	drainTime = 100 * time.Millisecond
)

// Exchange is one request and its response.
type Exchange struct {
	// Header is added to the request.
	Header http.Header
	// Patches are JSON merge patches for the body, of which the empty ones are left out. The user's come after them.
	Patches []string

	client          *Client
	key             string
	computedHeaders map[string]string
	history         *History
	watchdog        watchdog
	body            io.ReadCloser
	// room is how many more bytes of the body may be read.
	room int
	// done is set once the stream has said [DONE].
	done bool
}

// Post sends an envelope as JSON and returns the events of the reply.
func (x *Exchange) Post(ctx context.Context, path string, envelope any) (Source, error) {
	data, err := json.Marshal(envelope)
	if err != nil {
		return nil, err
	}
	x.Header.Set("Content-Type", "application/json")
	if err := x.request(ctx, http.MethodPost, path, data); err != nil {
		return nil, err
	}
	return newEvents(x), nil
}

// Get reads a JSON document.
func (x *Exchange) Get(ctx context.Context, path string, into any) error {
	if err := x.request(ctx, http.MethodGet, path, nil); err != nil {
		return err
	}
	return json.NewDecoder(x).Decode(into)
}

// Done reports whether the stream has ended with [DONE].
func (x *Exchange) Done() bool { return x.done }

// HasKeyPrefix reports whether the credential begins with prefix.
func (x *Exchange) HasKeyPrefix(prefix string) bool { return strings.HasPrefix(x.key, prefix) }

// Authorize sends the key, if there is one, in a header.
func (x *Exchange) Authorize(header, prefix string) {
	own := x.client.Quirks.KeyHeader
	switch own {
	case "":
	case "Authorization":
		header, prefix = own, "Bearer "
	default:
		header, prefix = own, ""
	}
	if x.key != "" {
		x.Header.Set(header, prefix+x.key)
	}
}

func (x *Exchange) request(ctx context.Context, method, path string, body []byte) error {
	address, _ := x.client.base()
	req, err := http.NewRequestWithContext(ctx, method, address+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	return x.send(req)
}

// base parts the address that a path is added to from its query.
func (c *Client) base() (address, query string) {
	address, query, _ = strings.Cut(c.BaseURL, "?")
	return strings.TrimRight(address, "/"), query
}

// send completes a request and makes it. On success x reads the response's body.
func (x *Exchange) send(req *http.Request) error {
	if x.history != nil {
		envelope, err := io.ReadAll(req.Body)
		if err != nil {
			return err
		}
		envelope, err = x.history.patched(envelope, x.Patches)
		if err != nil {
			return err
		}
		extra, err := x.extraFields(req.Context(), envelope)
		if err != nil {
			return err
		}
		body, err := x.history.body(envelope, extra)
		if err != nil {
			return err
		}
		req.ContentLength = int64(len(body))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
	}
	if _, query := x.client.base(); query != "" {
		req.URL.RawQuery = strings.TrimSuffix(query+"&"+req.URL.RawQuery, "&")
	}
	// This header is not sent. It lets net/http try a new connection when a kept one
	// turns out to be closed, as llama-server's is after each stream.
	req.Header["Idempotency-Key"] = nil
	maps.Copy(req.Header, x.Header)
	for _, headers := range []map[string]string{x.client.Headers, x.computedHeaders} {
		for name, value := range headers {
			req.Header.Set(name, value)
		}
	}
	x.watchdog.start()
	client := http.Client{CheckRedirect: sameOrigin}
	res, err := client.Do(req) //nolint:bodyclose // end closes it
	if err != nil {
		return err
	}
	x.body = res.Body
	x.watchdog.heard()
	if res.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(x, maxErrorBody)) // the status is enough to go on
	if target, err := res.Location(); err == nil && res.StatusCode < http.StatusBadRequest {
		return x.fail(llm.ErrUnreachable, "the address redirects to "+DisplayURL(target.String())+", which is not followed")
	}
	return x.refusal(res.StatusCode, res.Header, body)
}

// sameOrigin keeps keys and the conversation from any other server. net/http
// would pass on the body, x-api-key and the user's own headers.
func sameOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	sameOrigin := next.URL.Scheme == first.URL.Scheme && next.URL.Host == first.URL.Host
	if !sameOrigin || next.Method != first.Method || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// Read reads the response's body. Any byte resets the stall timer.
func (x *Exchange) Read(p []byte) (int, error) {
	n, err := x.body.Read(p)
	x.watchdog.heard()
	x.room -= n
	if x.room < 0 {
		return 0, io.ErrUnexpectedEOF // exchange says why
	}
	return n, err
}

func (x *Exchange) end(drain bool) {
	x.watchdog.stop()
	if x.body == nil {
		return
	}
	if drain {
		defer time.AfterFunc(drainTime, func() { x.watchdog.cancel(nil) }).Stop()
		_, _ = io.Copy(io.Discard, x.body)
	}
	x.body.Close()
}
