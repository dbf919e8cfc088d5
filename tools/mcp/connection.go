package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/internal/text"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
)

const (
	// retryAfter spaces the attempts at a remote server that has never answered.
	retryAfter = 30 * time.Second
	maxProblem = 1000
)

// connection is one server over its whole life, which may take several links.
type connection struct {
	// Server has its variables replaced. flaw, if set, is why it is never started.
	Server
	flaw    error
	options Options
	remote  func() *remote

	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// listed is nil until the server has answered. It outlasts a link, since the next call makes another.
	listed atomic.Pointer[listing]
	// relisting lets one caller ask for a changed list.
	relisting sync.Mutex
	calls     calls

	mu          sync.Mutex
	first, link *link
}

func newConnection(server Server, options Options) *connection {
	c := &connection{options: options}
	c.Server, c.flaw = server.resolve(options)
	if c.flaw != nil {
		c.flaw = fmt.Errorf("skipped: %w", c.flaw)
	}
	c.remote = sync.OnceValue(c.newRemote)
	c.alive, c.stop = context.WithCancel(context.Background())
	return c
}

// connect returns the latest link. It makes one if there is none, or if that one has ended and began over pause ago.
func (c *connection) connect(pause time.Duration) (latest, first *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil && (c.link.ended.Err() == nil || time.Since(c.link.began) < pause) {
		return c.link, c.first
	}
	l := newLink()
	c.link = l
	if c.first == nil {
		c.first = l
	}
	l.err = errors.Join(c.flaw, c.alive.Err())
	if l.err != nil {
		l.end(l.err)
		close(l.ready)
	} else {
		c.running.Go(func() { c.serve(l) })
	}
	return l, c.first
}

// never is the pause with which connect never replaces a link.
const never time.Duration = 1<<63 - 1

func (c *connection) close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.running.Wait()
}

// await waits for a link to start, for what is left of the server's timeout.
func (c *connection) await(ctx context.Context, l *link) error {
	if !l.isReady() {
		select {
		case <-l.ready:
		case <-ctx.Done():
			return fmt.Errorf("still starting: %w", ctx.Err())
		case <-time.After(time.Until(l.began.Add(c.Timeout))):
			return fmt.Errorf("no answer within %v; its tools are added if it answers soon%s", c.Timeout, l.stderrAtTimeout())
		}
	}
	if errors.Is(l.err, context.DeadlineExceeded) {
		return fmt.Errorf("given up after %v with no answer%s", c.Timeout+startGrace, l.stderrAtTimeout())
	}
	return l.err
}

// currentListing returns what the server offers, or why that is not known. Only its first start is waited for.
func (c *connection) currentListing(ctx context.Context) (*listing, error) {
	pause := never
	if c.Command == "" && c.listed.Load() == nil {
		pause = retryAfter // the network may be back, or the user signed in
	}
	l, awaited := c.connect(pause)
	if l.isReady() {
		awaited = l
	}
	if c.listed.Load() == nil {
		if err := c.await(ctx, awaited); err != nil {
			return nil, err
		}
	}
	c.relisting.Lock()
	defer c.relisting.Unlock()
	if l.isReady() && l.ended.Err() == nil && l.changed.Load() {
		limited, cancel := context.WithTimeout(ctx, c.Timeout)
		defer cancel()
		if err := c.list(limited, l); ctx.Err() != nil {
			l.changed.Store(true)
		} else if err != nil {
			return c.listed.Load(), fmt.Errorf("its changed list of tools could not be read: %w", err)
		}
	}
	return c.listed.Load(), nil
}

// ask makes a request, over a new link if the last has ended. A request that may have been received is never
// repeated, since it may have had its effect. The note, if any, says why the server got no input from the user.
func (c *connection) ask(
	ctx context.Context, request func(context.Context, *client.Client) error,
) (note string, err error) {
	attempt := func() error {
		l, _ := c.connect(0)
		if err := c.await(ctx, l); err != nil {
			return err
		}
		call := c.calls.begin(ctx, c.CallTimeout)
		defer func() { note = c.calls.finish(call) }()
		return c.failure(call.ctx, l, c.offerVisits(call.ctx, request(call.ctx, l.client)))
	}
	err = attempt()
	if errors.Is(err, errSessionUnknown) {
		err = attempt()
	}
	switch {
	case err == nil:
		return note, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	default:
		return "", errors.New(withNote(c.problem(err).Error(), note))
	}
}

var errSessionUnknown = errors.New("it no longer knows the session")

// failure says what a request's error means, and ends the link if that is broken.
func (c *connection) failure(limited context.Context, l *link, err error) error {
	_, undelivered := errors.AsType[*transport.Error](err)
	_, unsigned := errors.AsType[*refusal](err)
	switch {
	case !undelivered || unsigned: // the link itself is sound
		return err
	case limited.Err() != nil:
		return fmt.Errorf("no answer within %v (its call_timeout); the call may still take effect", c.CallTimeout)
	case sessionUnknown(err):
		l.end(err)
		return errSessionUnknown
	case c.Command == "" && l.ended.Err() == nil:
		return fmt.Errorf("%w; the call may have taken effect", err)
	}
	// How a program ended is known a moment after its streams close.
	select {
	case <-l.ended.Done():
	case <-time.After(5 * exitGrace):
		l.end(err)
	}
	return fmt.Errorf("%w; the call may have taken effect, and the next one starts it afresh", context.Cause(l.ended))
}

// sessionUnknown reports whether a server refused a request without reading it.
// If the error came in resuming a stream, the request had already been read.
func sessionUnknown(err error) bool {
	unknown := errors.Is(err, transport.ErrSessionTerminated) || errors.Is(err, errSessionUnknown)
	return unknown && !strings.Contains(err.Error(), "resume")
}

// problem names the server, and keeps what it said to one line of plain text with no secret.
func (c *connection) problem(err error) error {
	message := fmt.Sprintf("MCP server %q: %s", c.Name, c.explain(err))
	if c.Source != "" {
		message = c.Source + ": " + message
	}
	return errors.New(text.OneLine(message))
}

func (c *connection) explain(err error) string {
	message := err.Error()
	// The address may hold a key.
	if request, is := errors.AsType[*url.Error](err); is {
		message = strings.Replace(message, request.Error(), request.Err.Error(), 1)
	}
	// Such a path segment is hidden only in errors. In results it may be an id that the model needs.
	for step := range strings.SplitSeq(c.URL, "/") {
		if looksLikeKey(step) && !strings.Contains(c.Target(), step) {
			message = strings.ReplaceAll(message, step, "…")
		}
	}
	message = strings.NewReplacer(
		"transport error: ", "", "failed to send request: ", "", "failed to connect to SSE stream: ", "",
		transport.ErrMessageTooLarge.Error(), fmt.Sprintf("it sent a message of over %d MB", maxMessage>>20),
	).Replace(message)
	return text.Shorten(text.OneLine(c.options.Launcher.Secrets.Mask(message)), maxProblem)
}
