package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"agentrc/internal/netguard"
)

const maxMetadata, maxRedirects = 1 << 20, 10

// Challenge is what a server says when it refuses a request for want of a token or a scope.
type Challenge struct {
	// Code is OAuth's error code, and Metadata the address of the server's metadata.
	Code, Metadata string
	Scopes         []string
}

// ChallengeOf reads the WWW-Authenticate headers.
func ChallengeOf(header http.Header) Challenge {
	var challenge Challenge
	parameter := regexp.MustCompile(`([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))`)
	for _, match := range parameter.FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","), -1) {
		value := strings.ReplaceAll(match[2], `\`, "") + match[3]
		switch strings.ToLower(match[1]) {
		case "error":
			challenge.Code = value
		case "resource_metadata":
			challenge.Metadata = value
		case "scope":
			challenge.Scopes = strings.Fields(value)
		}
	}
	return challenge
}

// discover reads the server's own metadata (RFC 9728). The library would look
// in one place only, and keeps the scopes to itself.
func (a Account) discover(ctx context.Context, challenge Challenge) (found authority, scopes []string, err error) {
	origin := a.URL.Scheme + "://" + a.URL.Host
	root := origin + "/.well-known/oauth-protected-resource"
	places := []string{root + strings.TrimSuffix(a.URL.EscapedPath(), "/"), root}
	if challenge.Metadata != "" {
		places = []string{challenge.Metadata}
	}
	for _, place := range places {
		var metadata struct {
			Resource string   `json:"resource"`
			Scopes   []string `json:"scopes_supported"`
		}
		content, err := a.get(ctx, place)
		if err != nil {
			return authority{}, nil, err
		}
		if json.Unmarshal(content, &metadata) != nil || metadata.Resource == "" {
			continue
		}
		// Otherwise this server could obtain a token that is good at another.
		if !covers(metadata.Resource, a.URL) {
			return authority{}, nil, fmt.Errorf("its metadata is that of another server, %s", metadata.Resource)
		}
		return authority{Resource: metadata.Resource, Metadata: place}, metadata.Scopes, nil
	}
	// In older versions of the protocol, which lack this metadata, the
	// server's own host is its authorization server.
	return authority{Resource: origin}, nil, nil
}

// get returns nothing if there is no such document.
func (a Account) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := a.httpClient().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil
	}
	return io.ReadAll(io.LimitReader(response.Body, maxMetadata))
}

func covers(resource string, server *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && SameOrigin(parsed, server) &&
		strings.HasPrefix(server.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}

// SameOrigin reports whether two addresses have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && netguard.Port(a) == netguard.Port(b)
}

// sameOriginOnly is a CheckRedirect that keeps a request, with its headers and its body,
// at the origin that it was meant for.
func sameOriginOnly(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) >= maxRedirects:
		return errors.New("it redirects in a loop")
	case !SameOrigin(next.URL, via[0].URL):
		return fmt.Errorf("it redirects to %s://%s, and credentials never follow to another host; "+
			"if that is right, configure the new address", next.URL.Scheme, next.URL.Host)
	}
	return nil
}

func (a Account) httpClient() *http.Client {
	checkRedirect := func(next *http.Request, via []*http.Request) error {
		// Only a POST holds secrets.
		if via[0].Method == http.MethodGet && len(via) < maxRedirects {
			return nil
		}
		return sameOriginOnly(next, via)
	}
	return &http.Client{Transport: encrypted{a}, Timeout: requestTimeout, CheckRedirect: checkRedirect}
}

// encrypted refuses to sign in over plain http across the internet.
type encrypted struct{ account Account }

func (e encrypted) RoundTrip(request *http.Request) (*http.Response, error) {
	// The first request to the server itself shows whether it is private.
	if request.Method != http.MethodGet || !SameOrigin(request.URL, e.account.URL) {
		if err := e.account.checkScheme(request.URL); err != nil {
			return nil, err
		}
	}
	return e.account.Transport.RoundTrip(request)
}

func (a Account) checkScheme(address *url.URL) error {
	if address.Scheme == "https" || address.Scheme == "http" && a.Private() {
		return nil
	}
	return fmt.Errorf("signing in needs https, but the server names %s://%s", address.Scheme, address.Host)
}
