package permissions

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"agentrc/internal/netguard"
)

// standardSet is the pattern that stands for standardHosts.
const standardSet = "standard"

// standardHosts lists what allow_hosts "standard" allows. A request can carry data
// in its URL, so it leaves out hosts where anyone can run a site and read its
// statistics, and those that fetch a URL for others, such as proxies and archives.
func standardHosts() []string {
	return strings.Fields(`
		github.com raw.githubusercontent.com docs.github.com gitlab.com docs.gitlab.com codeberg.org bitbucket.org
		go.dev pkg.go.dev doc.rust-lang.org docs.rs docs.python.org peps.python.org www.lua.org
		developer.mozilla.org nodejs.org www.typescriptlang.org react.dev
		docs.oracle.com kotlinlang.org learn.microsoft.com developer.apple.com developer.android.com
		en.cppreference.com docs.ruby-lang.org www.php.net
		git-scm.com man7.org www.gnu.org docs.kernel.org www.postgresql.org www.sqlite.org
		docs.docker.com kubernetes.io docs.aws.amazon.com www.rfc-editor.org stackoverflow.com`)
}

// hostPattern is one item of allow_hosts. An empty port stands for any.
type hostPattern struct {
	host, port string
	wildcard   bool
}

// CheckHostPattern reports what is wrong with an item of allow_hosts.
func CheckHostPattern(pattern string) error {
	_, err := parseHostPattern(pattern)
	return err
}

func parseHostPattern(pattern string) (p hostPattern, err error) {
	if strings.ContainsAny(pattern, "/@") {
		return p, fmt.Errorf(`%q is not a host; write one such as "example.com", with no scheme or path`, pattern)
	}
	p.host, p.port = splitHost(pattern)
	p.host, p.wildcard = strings.CutPrefix(p.host, "*.")
	p.host, err = netguard.CanonicalHost(p.host)
	if err != nil && !strings.Contains(strings.TrimPrefix(pattern, "*."), "*") {
		return p, err
	}
	_, notAddress := netip.ParseAddr(p.host)
	if err != nil || p.wildcard && (notAddress == nil || !strings.Contains(p.host, ".")) {
		return p, fmt.Errorf(`%q: a wildcard has the form "*.example.com"; `+
			`approve_tools "web_fetch" allows every public host`, pattern)
	}
	if p.port != "" {
		p.port, err = netguard.CanonicalPort(p.port)
	}
	return p, err
}

// splitHost takes a host with or without a port.
func splitHost(text string) (host, port string) {
	if host, port, err := net.SplitHostPort(text); err == nil {
		return host, port
	}
	return strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), ""
}

func (p hostPattern) matches(host, port string) bool {
	if p == (hostPattern{host: standardSet}) {
		return slices.Contains(standardHosts(), host)
	}
	return (p.port == "" || p.port == port) && (p.host == host || p.wildcard && strings.HasSuffix(host, "."+p.host))
}

// NamesHost reports whether allow_hosts has this very host, and so lets it be
// private. Whoever controls a name below a wildcard could point it anywhere.
func (r Rules) NamesHost(host, port string) bool {
	return slices.ContainsFunc(r.AllowHosts, func(rule Rule) bool {
		p, err := parseHostPattern(rule.Pattern)
		return err == nil && !p.wildcard && p.host == host && p.matches(host, port)
	})
}

// HostRule returns the narrowest allow_hosts for a canonical host.
func HostRule(host, port string) string {
	if port != "" && port != "80" && port != "443" {
		host = net.JoinHostPort(host, port)
	}
	return fmt.Sprintf("allow_hosts { %q }", host)
}
