package netguard

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

func (g Guard) proxyOf(target *url.URL) (*url.URL, error) {
	setting := func(name string) string { return cmp.Or(g.Getenv(strings.ToLower(name)), g.Getenv(name)) }
	config := httpproxy.Config{
		HTTPProxy:  setting("HTTP_PROXY"),
		HTTPSProxy: setting("HTTPS_PROXY"),
		NoProxy:    setting("NO_PROXY"),
	}
	return config.ProxyFunc()(target)
}

// proxyFor returns the proxy for a URL, or nil if there is none. A proxy looks the
// host up by itself, so all that can be done is to check it here beforehand.
func (g Guard) proxyFor(ctx context.Context, target *url.URL) (*url.URL, error) {
	proxy, err := g.proxyOf(target)
	host, port := target.Hostname(), Port(target)
	if proxy == nil || g.Exempt(host, port) {
		return proxy, err
	}
	_, err = g.resolve(ctx, host, port)
	_, private := errors.AsType[*PrivateError](err)
	switch {
	case private:
		return nil, err
	case err != nil && !publicName(host):
		return nil, &PrivateError{Host: host, Port: port}
	default: // on many networks only the proxy can resolve public names
		return proxy, nil
	}
}

// Port returns the port of an http or https URL.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// publicName reports whether the name could be in the public DNS. One that ends
// in a number is not, and a proxy may read it as an address, such as 0x7f.1.
func publicName(host string) bool {
	labels := strings.Split(strings.ToLower(strings.TrimRight(host, ".")), ".")
	last := labels[len(labels)-1]
	return len(labels) > 1 && last >= "a" && !slices.Contains(privateDomains, last)
}

// privateDomains are the top-level names that the public DNS does not serve.
var privateDomains = []string{
	"localhost", "localdomain", "local", "internal", "intranet", "corp", "home", "lan", "arpa", "svc",
}
