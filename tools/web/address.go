package web

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"agentrc/internal/mask"
	"agentrc/internal/netguard"
)

const maxURL = 8000

// parseAddress returns the URL as it will be judged, shown and sent.
func parseAddress(text string, secrets *mask.Masker) (*url.URL, error) {
	if len(text) > maxURL {
		return nil, fmt.Errorf("the URL is longer than %d bytes", maxURL)
	}
	if holdsSecret(text, secrets) {
		return nil, errors.New("the URL holds a secret, so it was not sent")
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "#")
	u, err := url.Parse(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	case u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return nil, errors.New("the URL must start with https:// or http:// and a host")
	case u.User != nil:
		return nil, errors.New("the URL has a user's name or password before an @; web_fetch sends no credentials")
	}
	host, err := netguard.CanonicalHost(u.Hostname())
	if err != nil {
		return nil, err
	}
	port, err := netguard.CanonicalPort(netguard.Port(u))
	if err != nil {
		return nil, err
	}
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":"+netguard.Port(&url.URL{Scheme: u.Scheme}))
	u.RawQuery = escapeQuery(u.RawQuery)
	return u, nil
}

// escapeQuery escapes what net/url would send as it stands, although a request's line cannot hold it.
func escapeQuery(query string) string {
	var escaped strings.Builder
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func holdsSecret(text string, secrets *mask.Masker) bool {
	for _, form := range []string{text, unescape(text), unescape(strings.ReplaceAll(text, "+", " "))} {
		if secrets.Mask(form) != form {
			return true
		}
	}
	return false
}

// unescape goes on after a stray %, as servers do and net/url does not.
func unescape(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				b, i = byte(value), i+2
			}
		}
		plain = append(plain, b)
	}
	return string(plain)
}

func hostAndPort(u *url.URL) string { return net.JoinHostPort(u.Hostname(), netguard.Port(u)) }
