package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"
)

// handler is the library's OAuth client for r's authority and client, with the authorization server found.
func (a Account) handler(
	ctx context.Context, r storedSignIn, config transport.OAuthConfig,
) (*transport.OAuthHandler, error) {
	config.ClientID, config.ClientSecret = r.Client.ID, r.Client.Secret
	config.TokenEndpointAuthMethod = r.Client.AuthMethod
	config.ProtectedResourceMetadataURL, config.CredentialsIssuer = r.Authority.Metadata, r.Authority.Issuer
	config.PKCEEnabled, config.HTTPClient = true, a.httpClient()
	find := func() (*transport.OAuthHandler, *transport.AuthServerMetadata, error) {
		handler := transport.NewOAuthHandler(config)
		handler.SetBaseURL(r.Authority.Resource)
		metadata, err := handler.GetServerMetadata(ctx) // which it keeps
		return handler, metadata, err
	}
	handler, _, refusal := find()
	if refusal == nil || r.Authority.Metadata == "" {
		return handler, refusal
	}
	// A tenant's metadata may name the issuer that all tenants share, as Atlassian's does.
	config.SkipIssuerMetadataValidation = true
	handler, metadata, err := find()
	if err != nil || !a.vouchedFor(ctx, r.Authority, metadata) {
		return nil, refusal
	}
	return handler, nil
}

// vouchedFor reports whether metadata names an issuer of the origin that it was asked from, and that issuer's
// own metadata has the same endpoints. Otherwise a tenant could have the issuer's codes and tokens sent to itself.
func (a Account) vouchedFor(ctx context.Context, resource authority, metadata *transport.AuthServerMetadata) bool {
	asked, askedErr := url.Parse(a.namedIssuer(ctx, resource))
	issuer, issuerErr := url.Parse(metadata.Issuer)
	if askedErr != nil || issuerErr != nil || !SameOrigin(asked, issuer) {
		return false
	}
	own, err := a.metadataOf(ctx, metadata.Issuer)
	return err == nil &&
		own.AuthorizationEndpoint == metadata.AuthorizationEndpoint && own.TokenEndpoint == metadata.TokenEndpoint
}

// namedIssuer returns the authorization server that a resource's metadata names, or "".
func (a Account) namedIssuer(ctx context.Context, resource authority) string {
	var metadata transport.OAuthProtectedResource
	content, err := a.get(ctx, resource.Metadata)
	if err != nil || json.Unmarshal(content, &metadata) != nil || len(metadata.AuthorizationServers) == 0 {
		return ""
	}
	return metadata.AuthorizationServers[0]
}

// metadataOf reads what an issuer says of itself (RFC 8414, OpenID Connect Discovery).
func (a Account) metadataOf(ctx context.Context, issuer string) (metadata transport.AuthServerMetadata, _ error) {
	issuer = strings.TrimSuffix(issuer, "/")
	address, err := url.Parse(issuer)
	if err != nil || address.Host == "" {
		return metadata, fmt.Errorf("the issuer %q is not an address such as https://auth.example.com", issuer)
	}
	wellKnown := address.Scheme + "://" + address.Host + "/.well-known/"
	for _, place := range []string{
		wellKnown + "oauth-authorization-server" + address.EscapedPath(),
		wellKnown + "openid-configuration" + address.EscapedPath(),
		issuer + "/.well-known/openid-configuration",
	} {
		content, err := a.get(ctx, place)
		if err != nil {
			return metadata, err
		}
		var found transport.AuthServerMetadata
		if json.Unmarshal(content, &found) == nil && strings.TrimSuffix(found.Issuer, "/") == issuer {
			return found, nil
		}
	}
	return metadata, fmt.Errorf("%s publishes no metadata that names it as the issuer", issuer)
}
