// Package netguard makes HTTP requests to addresses that somebody else chose,
// without letting them reach this machine or its private network.
package netguard

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
)

// Guard says how to connect. The zero value uses the system's resolver and no proxy, and exempts nothing.
type Guard struct {
	// Getenv gives HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
	Getenv func(name string) string
	// Exempt reports whether a host, as the URL spells it, may have a private address.
	Exempt func(host, port string) bool
	// Lookup resolves a name.
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial connects to a checked address, or to the proxy.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Roots, if set, are trusted in place of the system's authorities.
	Roots *x509.CertPool
}

// PrivateError is the refusal of a host. Nothing was sent to it.
type PrivateError struct {
	Host, Port string
	// Addr is not valid if the host was refused by its name alone.
	Addr netip.Addr
}

func (e *PrivateError) Error() string {
	switch {
	case !e.Addr.IsValid():
		return e.Host + " is not a public host"
	case e.Addr.String() == e.Host:
		return e.Host + " is not a public address"
	default:
		return fmt.Sprintf("%s resolves to %s, which is not a public address", e.Host, e.Addr)
	}
}

const (
	dialTimeout    = 10 * time.Second
	maxHeaderBytes = 256 << 10
	// idleTimeout is under the minute after which load balancers close a connection, perhaps under a new request.
	idleTimeout = 50 * time.Second
)

// Transport returns a transport that guards every request, so redirects too.
// It keeps no connection open after a request, and so needs no closing.
func (g Guard) Transport() http.RoundTripper { return g.pool(false) }

// Pool returns a transport that guards every request, and keeps its https connections. Each was
// checked when it was made, and serves only that host; so Exempt must never take back a yes.
func (g Guard) Pool() *Pool { return g.pool(true) }

// Pool is a guarded transport.
type Pool struct {
	guard           Guard
	direct, proxied *http.Transport
}

func (g Guard) pool(keep bool) *Pool {
	if g.Getenv == nil {
		g.Getenv = func(string) string { return "" }
	}
	if g.Exempt == nil {
		g.Exempt = func(_, _ string) bool { return false }
	}
	if g.Lookup == nil {
		g.Lookup = lookup
	}
	if g.Dial == nil {
		g.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	route := func() *http.Transport {
		return &http.Transport{
			DialContext:            g.dialChecked,
			DisableKeepAlives:      !keep,
			ForceAttemptHTTP2:      true,
			TLSClientConfig:        &tls.Config{RootCAs: g.Roots},
			TLSHandshakeTimeout:    dialTimeout,
			IdleConnTimeout:        idleTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
			// A connection with an open stream is never idle, so only a ping shows that it died while a laptop slept.
			HTTP2: &http.HTTP2Config{SendPingTimeout: idleTimeout},
		}
	}
	p := &Pool{g, route(), route()}
	// The user chose the proxy, so it may be private, but only as a proxy.
	p.proxied.DialContext = g.Dial
	p.proxied.Proxy = func(req *http.Request) (*url.URL, error) { return g.proxyOf(req.URL) }
	return p
}

func lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// Precheck refuses a host whose name or address alone shows that it is private. It asks no resolver,
// since a name that is looked up has left the machine.
func (g Guard) Precheck(host, port string) error {
	addr, err := netip.ParseAddr(host)
	private := err == nil && !public(addr.Unmap()) || strings.HasSuffix("."+host, ".localhost")
	if private && (g.Exempt == nil || !g.Exempt(host, port)) {
		return &PrivateError{host, port, addr}
	}
	return nil
}

// CheckAddresses looks a host up, and returns a *PrivateError if that shows it to be private. It connects to nothing.
func (p *Pool) CheckAddresses(ctx context.Context, host, port string) error {
	_, err := p.guard.resolve(ctx, host, port)
	if _, private := errors.AsType[*PrivateError](err); private {
		return err
	}
	return nil
}

// RoundTrip sends a request unless its host is refused.
func (p *Pool) RoundTrip(req *http.Request) (*http.Response, error) {
	proxy, err := p.guard.proxyFor(req.Context(), req.URL)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	// Plain http has no handshake to save, and a development server closes a connection
	// within seconds. A POST that meets that close fails, and cannot safely be sent again.
	if req.URL.Scheme != "https" {
		req = req.WithContext(req.Context())
		req.Close = true
	}
	if proxy != nil {
		return p.proxied.RoundTrip(req)
	}
	return p.direct.RoundTrip(req)
}

// Close closes the connections that are kept.
func (p *Pool) Close() {
	p.direct.CloseIdleConnections()
	p.proxied.CloseIdleConnections()
}

// dialChecked connects to the very addresses that it checked, since a second lookup could give others.
func (g Guard) dialChecked(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := g.resolve(ctx, host, port)
	if err != nil {
		return nil, err
	}
	// IPv4 goes first: where it is missing it fails at once, while broken IPv6 tends to hang.
	slices.SortStableFunc(addrs, func(a, b netip.Addr) int { return cmp.Compare(a.BitLen(), b.BitLen()) })
	var first error
	for _, addr := range addrs {
		conn, err := g.Dial(ctx, network, net.JoinHostPort(addr.String(), port))
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, errors.New(host+" has no address"))
}

// resolve returns the host's addresses, unless one of them is private and the host is not exempt.
func (g Guard) resolve(ctx context.Context, host, port string) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(host)
	found := []netip.Addr{literal}
	if err != nil {
		found, err = g.Lookup(ctx, host)
		if err != nil {
			return nil, err
		}
	}
	addrs := make([]netip.Addr, len(found))
	for i, addr := range found {
		addrs[i] = addr.Unmap()
		if !public(addrs[i]) && !g.Exempt(host, port) {
			return nil, &PrivateError{host, port, addrs[i]}
		}
	}
	return addrs, nil
}

func public(addr netip.Addr) bool {
	// An IPv6-only network reaches IPv4 hosts by these, so the address inside decides.
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return ssrf.New().SafeAddr(addr) == nil
}
