package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"agentrc/internal/netguard"
	"agentrc/tools/mcp/oauth"
)

// remote carries the requests to a server at a URL, and adds its credentials.
type remote struct {
	name    string
	headers http.Header
	pool    *netguard.Pool
	account oauth.Account
	// machine, if set, gives the tokens in place of a sign-in.
	machine *oauth.Machine
	// moved is where the server's own address has been found to redirect.
	moved atomic.Pointer[url.URL]
	// anonymous sends no stored token, to see what the server asks for.
	anonymous bool
}

func (c *connection) newRemote() *remote {
	address, _ := ParseURL(c.URL) // checked by resolve
	guard, origin := c.options.Guard.From(address.Hostname())
	pool := guard.Pool()
	context.AfterFunc(c.alive, pool.Close)
	r := &remote{name: c.Name, headers: http.Header{}, pool: pool, account: oauth.Account{
		URL: address, DataDir: c.options.Dirs.DataDir, Transport: guard.Transport(), Private: origin.Private,
		Mask: func(secret string) { c.options.Launcher.Secrets.Add("mcp_token", secret) },
	}}
	if c.OAuth.Unattended() {
		r.machine = &oauth.Machine{Account: r.account, Settings: c.OAuth}
	}
	for name, value := range c.Headers {
		r.headers.Set(name, strings.TrimSpace(value))
	}
	return r
}

func (c *connection) openRemote(ctx context.Context, l *link) error {
	// Nothing but the server itself gets a request from this client: the SSE transport
	// checks its endpoint, and follow checks each redirect.
	web, quiet := &http.Client{Transport: c.remote()}, slog.New(slog.DiscardHandler)
	if !c.SSE {
		streamable, err := transport.NewStreamableHTTP(c.URL,
			transport.WithHTTPBasicClient(web), transport.WithHTTPLogger(quiet), transport.WithHTTPMaxMessageBytes(maxMessage),
			// Servers before 2026-07-28 announce changes in no other way.
			transport.WithContinuousListening(),                                //nolint:staticcheck // older servers need it
			transport.WithContinuousListeningBackoff(time.Second, time.Minute)) //nolint:staticcheck // likewise
		if err == nil {
			err = c.handshake(ctx, l, streamable, c.Timeout)
		}
		if !errors.Is(err, transport.ErrLegacySSEServer) {
			return err
		}
		_ = streamable.Close() // it has no session to end
	}
	sse, err := transport.NewSSE(c.URL,
		transport.WithHTTPClient(web), transport.WithSSELogger(quiet), transport.WithMaxMessageBytes(maxMessage),
		transport.WithEndpointTimeout(c.Timeout), transport.WithResponseTimeout(never))
	if err != nil {
		return err
	}
	sse.SetConnectionLostHandler(func(err error) { l.end(fmt.Errorf("its event stream ended: %w", err)) })
	err = c.handshake(ctx, l, sse, c.Timeout)
	if _, refused := errors.AsType[*refusal](err); err != nil && !refused && sse.GetEndpoint() == nil {
		return fmt.Errorf("no MCP server answers at its url: %w", err)
	}
	return err
}

// refusal is a server's answer that the credentials will not do.
type refusal struct {
	oauth.Challenge
	text string
}

func (r *refusal) Error() string { return r.text }

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ownToken := r.headers.Get("Authorization") != "" || request.Header.Get("Authorization") != ""
	var token string
	var err error
	switch {
	case ownToken || r.anonymous:
	case r.machine != nil:
		token = r.machine.Token()
	default:
		token, err = r.account.Token(request.Context(), "")
		if err != nil {
			return nil, &refusal{text: err.Error()}
		}
	}
	response, err := r.send(request, token)
	if err == nil && !ownToken {
		renewed, renewErr := r.renew(request.Context(), token, response)
		switch {
		case renewErr != nil:
			response.Body.Close()
			return nil, &refusal{text: renewErr.Error()}
		case renewed != token && renewed != "":
			response.Body.Close()
			response, err = r.send(request, renewed)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := r.responseError(request, response, ownToken); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

// renew returns another token if the response refuses this one, and one is to be had without the user.
func (r *remote) renew(ctx context.Context, token string, response *http.Response) (string, error) {
	unauthorized := response.StatusCode == http.StatusUnauthorized
	if r.machine != nil && (unauthorized || response.StatusCode == http.StatusForbidden) {
		if challenge := oauth.ChallengeOf(response.Header); unauthorized || challenge.Code == "insufficient_scope" {
			return r.machine.Renew(ctx, token, challenge)
		}
	}
	if unauthorized && token != "" {
		return r.account.Token(ctx, token)
	}
	return "", nil
}

// send leaves request as it is, so that it can be sent again.
func (r *remote) send(request *http.Request, token string) (*http.Response, error) {
	signed := request.Clone(request.Context())
	for name, values := range r.headers {
		// Other clients' files set Accept and the like, which the protocol needs as they are.
		if signed.Header.Get(name) == "" {
			signed.Header[name] = values
		}
	}
	if token != "" {
		signed.Header.Set("Authorization", "Bearer "+token)
	}
	return r.follow(signed)
}

// responseError turns the answers that the library would misread into errors.
func (r *remote) responseError(request *http.Request, response *http.Response, ownToken bool) error {
	if response.StatusCode == http.StatusBadRequest && request.Header.Get(transport.HeaderKeySessionID) != "" {
		// Many servers say this with a 400, where the protocol has a 404.
		said, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
		response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(said))
		if bytes.Contains(bytes.ToLower(said), []byte("session id")) {
			return errSessionUnknown
		}
	}
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return nil
	}
	refused := &refusal{Challenge: oauth.ChallengeOf(response.Header)}
	login := fmt.Sprintf(`run "agent mcp login %s", or "/mcp login %[1]s" in a session`, r.name)
	switch {
	case ownToken:
		refused.text = fmt.Sprintf("it refuses its Authorization header (%s)", response.Status)
	case r.machine != nil:
		refused.text = fmt.Sprintf("it refuses the token that its oauth credentials give (%s)", response.Status)
		return refused
	case response.StatusCode == http.StatusUnauthorized:
		refused.text = "it needs a sign-in; " + login
	case refused.Code == "insufficient_scope":
		refused.text = fmt.Sprintf("it needs more rights (%s); %s", strings.Join(refused.Scopes, " "), login)
	default:
		refused.text = "it refuses access (" + response.Status + ")"
		return refused
	}
	if len(refused.Scopes) > 0 && !ownToken && !r.anonymous {
		return errors.Join(refused, r.account.Want(refused.Scopes))
	}
	return refused
}
