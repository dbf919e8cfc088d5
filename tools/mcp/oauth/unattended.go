package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/client/transport"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// The grants that a declaration may name.
const (
	GrantCode              = "authorization_code"
	GrantClientCredentials = "client_credentials"
)

// IdentityProvider is a company's single sign-on, which exchanges a user's ID token for access to a server.
type IdentityProvider struct {
	Issuer       string `json:"issuer"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
	IDToken      string `json:"idToken"`
}

// Unattended reports whether tokens are got with no browser.
func (s Settings) Unattended() bool {
	return s.Grant == GrantClientCredentials || s.IdentityProvider != IdentityProvider{}
}

// Check says what is wrong with the settings, if anything.
func (s Settings) Check() error {
	provider := s.IdentityProvider
	switch {
	case !slices.Contains([]string{"", GrantCode, GrantClientCredentials}, s.Grant):
		return fmt.Errorf("oauth.grantType is %q, not %s or %s", s.Grant, GrantCode, GrantClientCredentials)
	case !s.Unattended() && s.PrivateKeyFile != "":
		return fmt.Errorf(`oauth.privateKeyFile needs "grantType": %q`, GrantClientCredentials)
	case s.Unattended() && (s.ClientID == "" || (s.ClientSecret == "") == (s.PrivateKeyFile == "")):
		return errors.New("oauth needs clientId, and either clientSecret or privateKeyFile")
	case provider != IdentityProvider{} && (provider.Issuer == "" || provider.ClientID == "" || provider.IDToken == ""):
		return errors.New("oauth.identityProvider needs issuer, clientId and idToken")
	}
	return nil
}

// Machine gets tokens with credentials that were configured. It keeps them in memory only.
type Machine struct {
	Account  Account
	Settings Settings

	mu     sync.Mutex
	tokens tokens
	scopes []string
}

// Token returns the access token to send. It is "" until the server has asked for one, and when it runs out.
func (m *Machine) Token() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tokens.expiring() {
		return ""
	}
	return m.tokens.Access
}

// Renew returns a token in place of one that was refused, unless another request has just got one.
func (m *Machine) Renew(ctx context.Context, refused string, challenge Challenge) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tokens.Access != refused && m.tokens.Access != "" && !m.tokens.expiring() {
		return m.tokens.Access, nil
	}
	token, err := m.fetch(context.WithValue(ctx, oauth2.HTTPClient, m.Account.httpClient()), challenge)
	if refusal, is := errors.AsType[*oauth2.RetrieveError](err); is {
		said := cmp.Or(refusal.ErrorDescription, refusal.ErrorCode, refusal.Response.Status)
		err = fmt.Errorf("%s refuses the credentials: %s", refusal.Response.Request.URL.Host, said)
	}
	if err != nil {
		return "", fmt.Errorf("cannot get a token: %w", err)
	}
	m.Account.Mask(token.AccessToken)
	m.tokens = tokens{Access: token.AccessToken, Expiry: token.Expiry}
	return token.AccessToken, nil
}

// fetch finds the token endpoint by the configured issuer. The server must not choose where the credentials go.
func (m *Machine) fetch(ctx context.Context, challenge Challenge) (*oauth2.Token, error) {
	a, s := m.Account, m.Settings
	resource, supported, err := a.discover(ctx, challenge)
	if err != nil {
		return nil, err
	}
	if s.Issuer == "" {
		return nil, fmt.Errorf(`oauth.issuer must say who gave out the credentials; the server names %q`,
			cmp.Or(a.namedIssuer(ctx, resource), resource.Resource))
	}
	issuer, err := a.metadataOf(ctx, s.Issuer)
	if err != nil {
		return nil, err
	}
	m.scopes = s.scopesFor(challenge, supported, m.scopes)
	request := tokenRequest(issuer, s.ClientID, s.ClientSecret)
	request.Scopes = m.scopes
	request.EndpointParams.Set("resource", resource.Resource)
	if s.PrivateKeyFile != "" {
		assertion, err := s.assertion(issuer.Issuer)
		if err != nil {
			return nil, err
		}
		request.EndpointParams.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		request.EndpointParams.Set("client_assertion", assertion)
	}
	if s.IdentityProvider != (IdentityProvider{}) {
		grant, err := m.exchange(ctx, issuer.Issuer, resource.Resource)
		if err != nil {
			return nil, err
		}
		request.EndpointParams.Set("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer")
		request.EndpointParams.Set("assertion", grant)
	}
	return request.Token(ctx)
}

// exchange has the identity provider turn the ID token into a grant for one server (RFC 8693).
func (m *Machine) exchange(ctx context.Context, audience, resource string) (string, error) {
	provider := m.Settings.IdentityProvider
	issuer, err := m.Account.metadataOf(ctx, provider.Issuer)
	if err != nil {
		return "", err
	}
	request := tokenRequest(issuer, provider.ClientID, provider.ClientSecret)
	request.Scopes = m.scopes
	request.EndpointParams = url.Values{
		"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
		"requested_token_type": {"urn:ietf:params:oauth:token-type:id-jag"},
		"subject_token_type":   {"urn:ietf:params:oauth:token-type:id_token"},
		"subject_token":        {provider.IDToken},
		"audience":             {audience},
		"resource":             {resource},
	}
	grant, err := request.Token(ctx)
	if err != nil {
		return "", err
	}
	m.Account.Mask(grant.AccessToken)
	return grant.AccessToken, nil
}

// tokenRequest sends a secret by HTTP Basic, which is the default of RFC 8414, unless the issuer lists only others.
func tokenRequest(issuer transport.AuthServerMetadata, id, secret string) clientcredentials.Config {
	style, methods := oauth2.AuthStyleInHeader, issuer.TokenEndpointAuthMethodsSupported
	if secret == "" || len(methods) > 0 && !slices.Contains(methods, "client_secret_basic") {
		style = oauth2.AuthStyleInParams
	}
	return clientcredentials.Config{
		ClientID: id, ClientSecret: secret, TokenURL: issuer.TokenEndpoint, AuthStyle: style, EndpointParams: url.Values{},
	}
}
