// Package oauth signs in to MCP servers, keeps their tokens and renews them.
package oauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"agentrc/internal/statefile"
)

const (
	formatVersion = 1
	// requestTimeout bounds one request to an authorization server.
	requestTimeout = 20 * time.Second
	// expiryMargin renews a token that would run out on its way.
	expiryMargin = 10 * time.Second
)

// Account is the sign-in at one server. Several processes may use it at once.
type Account struct {
	URL     *url.URL
	DataDir string
	// Transport carries the requests to the authorization server, which the MCP server chooses.
	Transport http.RoundTripper
	// Private reports whether the server is on a private network, where http is good enough.
	Private func() bool
	// Mask is told of each secret before it is used.
	Mask func(secret string)
}

// storedSignIn is what is stored.
type storedSignIn struct {
	Authority authority `json:"authority,omitzero"`
	Client    client    `json:"client,omitzero"`
	Tokens    tokens    `json:"tokens,omitzero"`
	// Scopes is what the next sign-in asks for: all that was granted, or refused for want of it.
	Scopes []string `json:"scopes,omitempty"`
}

// authority says how to find the authorization server again.
type authority struct {
	Resource string `json:"resource"`
	// Metadata is the address of the resource's metadata, if it has any.
	Metadata string `json:"metadata,omitempty"`
	Issuer   string `json:"issuer"`
}

type client struct {
	ID         string `json:"id"`
	Secret     string `json:"secret,omitempty"`
	AuthMethod string `json:"auth_method,omitempty"`
}

type tokens struct {
	Access  string    `json:"access"`
	Refresh string    `json:"refresh,omitempty"`
	Expiry  time.Time `json:"expiry,omitzero"`
}

func tokensOf(token *transport.Token) tokens {
	return tokens{token.AccessToken, token.RefreshToken, token.ExpiresAt}
}

func (t tokens) expiring() bool { return !t.Expiry.IsZero() && time.Until(t.Expiry) < expiryMargin }

// file has a folder to itself, since that is what is locked while a token is renewed.
func (a Account) file() statefile.File[storedSignIn] {
	sum := sha256.Sum256([]byte(a.URL.String()))
	path := filepath.Join(a.DataDir, "mcp", fmt.Sprintf("%x", sum[:16]), "oauth.json")
	return statefile.File[storedSignIn]{Path: path, Version: formatVersion, Secret: true}
}

// Token returns the access token to send, or "" if there is none. It renews
// one that is about to expire, or that is the refused one.
func (a Account) Token(ctx context.Context, refused string) (string, error) {
	stale := func(t tokens) bool { return t.Refresh != "" && (t.Access == refused || t.expiring()) }
	stored, err := a.file().Read()
	if seen := stored.Tokens; err == nil && stale(seen) {
		err = a.file().Update(func(r *storedSignIn) (err error) {
			// Another process may have renewed it meanwhile, and a refresh token may work only once.
			if r.Tokens.Access == seen.Access && stale(r.Tokens) {
				err = a.renew(ctx, r)
			}
			stored = *r
			return err
		})
	}
	a.mask(stored)
	return stored.Tokens.Access, err
}

func (a Account) mask(r storedSignIn) {
	for _, secret := range []string{r.Tokens.Access, r.Tokens.Refresh, r.Client.Secret} {
		a.Mask(secret)
	}
}

// renew drops tokens that are refused for good, and keeps them through any other failure.
func (a Account) renew(ctx context.Context, r *storedSignIn) error {
	a.mask(*r)
	handler, err := a.handler(ctx, *r, transport.OAuthConfig{})
	if err != nil {
		return fmt.Errorf("cannot renew the sign-in: %w", err)
	}
	// The renewal is not cancelled with ctx: its answer holds the only refresh token that still works.
	token, err := handler.RefreshToken(context.WithoutCancel(ctx), r.Tokens.Refresh)
	refusal, refused := errors.AsType[transport.OAuthError](err)
	switch {
	case err == nil:
		r.Tokens = tokensOf(token)
	case errors.Is(err, transport.ErrOAuthAuthorizationRequired),
		refused && slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, refusal.ErrorCode):
		r.Tokens = tokens{}
	default:
		return fmt.Errorf("cannot renew the sign-in: %w", err)
	}
	return nil
}

// Want notes scopes that the server has asked for, for the next sign-in.
func (a Account) Want(scopes []string) error {
	return a.file().Update(func(r *storedSignIn) error {
		r.Scopes = union(r.Scopes, scopes)
		return nil
	})
}

// Logout forgets the sign-in, and reports whether there was one.
func (a Account) Logout() (found bool, err error) {
	if stored, err := a.file().Read(); err != nil || stored.Tokens.Access == "" {
		return false, err
	}
	return true, a.file().Update(func(r *storedSignIn) error {
		*r = storedSignIn{}
		return nil
	})
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
