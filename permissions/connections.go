package permissions

import (
	"fmt"
	"net"
	"slices"
	"strings"
)

// registrySet is the pattern, and the grant's value, that stands for registryHosts.
const registrySet = "registries"

// registryHosts lists where package managers download from by default. It leaves out hosts
// that serve much else, such as GitHub and the clouds' storage, and those that only take uploads.
var registryHosts = strings.Fields(`
	proxy.golang.org sum.golang.org
	registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io
	pypi.org files.pythonhosted.org
	index.crates.io static.crates.io
	repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org
	rubygems.org index.rubygems.org api.nuget.org repo.packagist.org repo.hex.pm pub.dev`)

// loopbackNames are the hosts that, in the sandbox, mean its own loopback.
var loopbackNames = []string{"localhost", "127.0.0.1", "::1"}

// CheckSandboxHost reports what is wrong with an item of sandbox { hosts }.
func CheckSandboxHost(pattern string) error {
	_, err := parseSandboxHost(pattern)
	return err
}

func parseSandboxHost(pattern string) (hostPattern, error) {
	p, err := parseHostPattern(pattern)
	switch {
	case err != nil && strings.Contains(pattern, "*"):
		return p, fmt.Errorf(`%q: a wildcard has the form "*.example.com"; network = true allows every host`, pattern)
	case err != nil:
		return p, err
	case slices.Contains(loopbackNames, p.host):
		return p, fmt.Errorf("%q is the sandbox's own loopback; list a port of yours in ports", pattern)
	case p.host == standardSet:
		return p, fmt.Errorf("%q is a set of allow_hosts; the sandbox has %q", pattern, registrySet)
	case p.host == registrySet && p.port != "":
		return p, fmt.Errorf("%q takes no port", registrySet)
	}
	return p, nil
}

func isWebPort(port string) bool { return port == "80" || port == "443" }

func isRegistry(host, port string) bool {
	return isWebPort(port) && slices.Contains(registryHosts, host)
}

// admits is matches for a command, which could speak anything to any port. So no port stands only for the web's.
func (p hostPattern) admits(host, port string) bool {
	if p.host == registrySet {
		return isRegistry(host, port)
	}
	return p.matches(host, port) && (p.port != "" || isWebPort(port))
}

// Connection is the verdict on a confined command's connection.
type Connection struct {
	Decision
	// Named is set if a rule has this very host, which may then be private.
	Named bool
	// NamingRule is the rule that would name it.
	NamingRule string
	// WellKnown is set if the name is no command's invention, so that to look it up unasked tells nobody anything.
	WellKnown bool
}

// DecideConnection judges a confined command's connection to a canonical host and port.
func (p *Policy) DecideConnection(host, port string, grants []Grant) Connection {
	address := net.JoinHostPort(host, port)
	// A bare "registries" would be read as the set.
	if isWebPort(port) && host != registrySet {
		address = host
	}
	c := Connection{NamingRule: fmt.Sprintf("sandbox { hosts = { %q } }", address)}
	if slices.Contains(loopbackNames, host) {
		c.NamingRule = fmt.Sprintf("sandbox { ports = { %s } }, for a connection that uses no proxy", port)
	}
	c.Verdict, c.Reason, c.Remedy = Ask, "no rule lets commands connect to "+address, c.NamingRule
	c.Offers, c.Routine = []Grant{{GrantConnect, address}}, !p.network.ask
	if isRegistry(host, port) {
		c.Offers = append(c.Offers, Grant{GrantConnect, registrySet})
		c.WellKnown = !p.network.ask
		c.Remedy = fmt.Sprintf("sandbox { hosts = { %q } }", registrySet)
	}
	granted := slices.ContainsFunc(c.Offers, func(offer Grant) bool { return slices.Contains(grants, offer) })
	for _, rule := range p.network.sandboxHosts {
		if rule.matcher.admits(host, port) {
			granted = true
			c.Named = c.Named || !rule.matcher.wildcard && rule.matcher.host == host
		}
	}
	switch {
	case p.network.ask:
		c.Reason, c.Offers = "--restricted asks before each connection", nil
	case granted:
		c.Decision = Decision{Verdict: Allow}
	}
	return c
}

func describeConnect(value string) string {
	if value == registrySet {
		return "commands' connections to the package registries"
	}
	return "commands' connections to " + value
}
