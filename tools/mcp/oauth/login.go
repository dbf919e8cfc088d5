package oauth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/client/transport"
	"golang.org/x/oauth2"

	"agentrc/internal/signin"
)

const callbackPath = "/callback"

// Settings are for an authorization server that does not register clients by itself.
type Settings struct {
	ClientID, ClientSecret string
	// CallbackPort fixes the redirect address at http://localhost:PORT/callback.
	CallbackPort int
	// Scopes, if set, are asked for in place of those that the server suggests.
	Scopes []string

	// Grant is GrantClientCredentials for a client that acts for no user.
	Grant string
	// Issuer is the authorization server that gave out the credentials of an unattended client.
	Issuer string
	// PrivateKeyFile holds a key that takes the place of ClientSecret, and KeyID is the issuer's name for it.
	PrivateKeyFile, KeyID string
	IdentityProvider      IdentityProvider
}

// scopesFor chooses the scopes to ask for. earlier are those that were granted or wanted before.
func (s Settings) scopesFor(asked Challenge, supported, earlier []string) []string {
	switch {
	case len(s.Scopes) > 0:
		return s.Scopes
	case len(asked.Scopes) > 0:
		return union(asked.Scopes, earlier)
	}
	return union(supported, earlier)
}

// Login signs in through the browser. challenge is nil if the server has not
// refused anything. An earlier sign-in stands until this one succeeds.
func (a Account) Login(ctx context.Context, settings Settings, challenge *Challenge, dialog signin.Dialog) error {
	next, err := a.plan(ctx, settings, challenge)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", settings.CallbackPort))
	if err != nil {
		return fmt.Errorf("cannot listen for the browser: %w", err)
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + callbackPath
	trip := signin.Trip{Redirect: redirect, Path: callbackPath, Listener: listener}
	if settings.CallbackPort != 0 {
		trip.Redirect = fmt.Sprintf("http://localhost:%d%s", settings.CallbackPort, callbackPath)
	}
	received := transport.NewMemoryTokenStore()
	attempt := &attempt{state: rand.Text(), verifier: oauth2.GenerateVerifier()}
	config := transport.OAuthConfig{RedirectURI: trip.Redirect, Scopes: next.Scopes, TokenStore: received}
	attempt.handler, err = a.handler(ctx, next, config)
	if err != nil {
		return err
	}
	trip.Address, err = a.begin(ctx, attempt)
	if err != nil {
		return err
	}
	attempt.save = func(ctx context.Context) error {
		token, err := received.GetToken(ctx)
		if err != nil || token.AccessToken == "" {
			return errors.New("the authorization server gave no token")
		}
		handler := attempt.handler
		next.Client = client{handler.GetClientID(), handler.GetClientSecret(), handler.GetTokenEndpointAuthMethod()}
		next.Authority.Issuer, next.Tokens = token.Issuer, tokensOf(token)
		return a.file().Update(func(r *storedSignIn) error {
			*r = next
			return nil
		})
	}
	trip.Offer = attempt.offer
	return attempt.close(dialog.Await(ctx, trip))
}

// plan returns the record that a sign-in starts from.
func (a Account) plan(ctx context.Context, settings Settings, challenge *Challenge) (storedSignIn, error) {
	stored, err := a.file().Read()
	if err != nil {
		return storedSignIn{}, err
	}
	var asked Challenge
	if challenge != nil {
		asked = *challenge
	}
	found, supported, err := a.discover(ctx, asked)
	if err != nil {
		return storedSignIn{}, err
	}
	if challenge == nil && found.Metadata == "" && stored.Scopes == nil {
		return storedSignIn{}, errors.New("it does not ask for a sign-in")
	}
	scopes := settings.scopesFor(asked, supported, stored.Scopes)
	a.Mask(settings.ClientSecret)
	given := client{ID: settings.ClientID, Secret: settings.ClientSecret}
	return storedSignIn{Authority: found, Client: given, Scopes: scopes}, nil
}

// begin registers a client if there is none, and returns where the browser starts.
func (a Account) begin(ctx context.Context, attempt *attempt) (string, error) {
	metadata, err := attempt.handler.GetServerMetadata(ctx)
	if err != nil {
		return "", err
	}
	start, err := url.Parse(metadata.AuthorizationEndpoint)
	if err == nil {
		err = a.checkScheme(start)
	}
	if err != nil {
		return "", err
	}
	if methods := metadata.CodeChallengeMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "S256") {
		return "", errors.New("its authorization server does not support PKCE with S256")
	}
	if attempt.handler.GetClientID() == "" {
		if err := attempt.handler.RegisterClient(ctx, "agent"); err != nil {
			return "", fmt.Errorf(`%w; if you can register a client with its provider, `+
				`give that as "oauth": {"clientId": ...}`, err)
		}
	}
	challenge := oauth2.S256ChallengeFromVerifier(attempt.verifier)
	address, err := attempt.handler.GetAuthorizationURL(ctx, attempt.state, challenge)
	if start.RawQuery != "" { // the library would begin a second query
		address = strings.Replace(address, metadata.AuthorizationEndpoint+"?", metadata.AuthorizationEndpoint+"&", 1)
	}
	return address, err
}

// attempt is one sign-in, from the browser's start to stored tokens.
type attempt struct {
	handler         *transport.OAuthHandler
	state, verifier string
	save            func(context.Context) error

	mu   sync.Mutex
	over bool
	err  error
}

func (a *attempt) offer(ctx context.Context, query url.Values, _ bool) (over bool, err error) {
	if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(a.state)) != 1 {
		return false, errors.New("that address is not from this sign-in")
	}
	if query.Get("code") == "" && !query.Has("error") {
		return false, errors.New("that address has no code")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.over {
		a.over, a.err = true, a.handler.ProcessAuthorizationCallback(ctx, query, a.verifier)
		if a.err == nil {
			a.err = a.save(context.WithoutCancel(ctx))
		}
	}
	return true, a.err
}

// close waits for a callback that is being handled, and returns the sign-in's outcome, or cause if it has none.
func (a *attempt) close(cause error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.over {
		a.over, a.err = true, cause
	}
	return a.err
}
