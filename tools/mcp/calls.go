package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/internal/text"
	"agentrc/tools/mcp/elicit"
)

// call is a request that waits for its answer. Its time does not run while the user is asked.
type call struct {
	ctx   context.Context
	end   context.CancelCauseFunc
	timer *time.Timer
	// note tells the model why the server got no input. The lock of calls guards it.
	note string
}

// calls are those that one server is at. Only during one may it ask the user for input.
type calls struct {
	// asking lets the server put one question at a time.
	asking sync.Mutex

	mu   sync.Mutex
	open []*call
}

func (s *calls) begin(ctx context.Context, timeout time.Duration) *call {
	c := &call{}
	c.ctx, c.end = context.WithCancelCause(ctx)
	c.timer = time.AfterFunc(timeout, func() { c.end(context.DeadlineExceeded) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = append(s.open, c)
	return c
}

// finish withdraws any question that is still open, and returns the call's note.
func (s *calls) finish(c *call) string {
	c.end(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	c.timer.Stop()
	s.open = slices.DeleteFunc(s.open, func(other *call) bool { return other == c })
	return c.note
}

// pause stops the time of every call, since a request need not say which it is for, and returns the latest.
func (s *calls) pause() *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	var latest *call
	for _, latest = range s.open {
		latest.timer.Stop()
	}
	return latest
}

// resume starts the calls' time anew. It reports whether asker has been given its first note.
func (s *calls) resume(timeout time.Duration, asker *call, note string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.open {
		c.timer.Reset(timeout)
	}
	if asker.note != "" || note == "" {
		return false
	}
	asker.note = note
	return true
}

// elicitor takes the requests for input that come over one link.
type elicitor struct {
	*connection
	link *link
}

// Elicit implements client.ElicitationHandler. A server of 2026-07-28 or later is called again with the answer,
// which is of no use before the user has been to its page.
func (e elicitor) Elicit(
	ctx context.Context, request protocol.ElicitationRequest,
) (*protocol.ElicitationResult, error) {
	return &protocol.ElicitationResult{ElicitationResponse: e.elicit(ctx, request.Params, e.link.modern.Load())}, nil
}

func (c *connection) elicit(
	ctx context.Context, params protocol.ElicitationParams, awaitVisit bool,
) protocol.ElicitationResponse {
	c.calls.asking.Lock()
	defer c.calls.asking.Unlock()
	asker := c.calls.pause()
	if asker == nil {
		return protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionDecline}
	}
	// The question belongs to the call, whose context leads to the turn and to any hook that waits for it.
	asking, cancel := context.WithCancel(asker.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	params.Message = c.options.Launcher.Secrets.Mask(params.Message)
	request := elicit.Request{Server: c.Name, ElicitationParams: params, AwaitVisit: awaitVisit}
	response, err := request.Ask(asking, c.options.User)
	var note string
	if err != nil && !errors.Is(err, context.Canceled) {
		asked := text.Shorten(text.OneLine(params.Message+" "+params.URL), maxProblem)
		note = fmt.Sprintf("MCP server %q asked the user for input, which was declined: %v. It asked: %s", c.Name, err, asked)
	}
	if c.calls.resume(c.CallTimeout, asker, note) {
		c.options.User.Warn(note)
	}
	return response
}

// offerVisits handles a server's refusal to work before the user has been to some pages. Any other error stays.
func (c *connection) offerVisits(ctx context.Context, err error) error {
	required, is := errors.AsType[protocol.URLElicitationRequiredError](err)
	if !is || len(required.Elicitations) == 0 || c.options.User == nil {
		return err
	}
	for _, params := range required.Elicitations {
		params.Mode = protocol.ElicitationModeURL
		if c.elicit(ctx, params, true).Action != protocol.ElicitationResponseActionAccept {
			return errors.New("it needs the user to visit a page first, and they have not")
		}
	}
	return errors.New("it needed the user to visit a page first, which they have now done; call it again")
}

// withNote adds a note for the model to a result's text.
func withNote(result, note string) string {
	if note == "" {
		return result
	}
	return strings.TrimSuffix(result, "\n") + "\n[" + note + "]"
}
