package host

import (
	"slices"
	"strconv"
	"strings"

	"agentrc/internal/sandbox/proxy"
)

// updateHostPolicy holds what still runs in the sandboxes to the present rules, and to the present session's grants.
func (h *Host) updateHostPolicy() {
	policy := proxy.Policy{Decide: h.Agent().Gate().Policy.DecideConnection}
	for _, box := range h.sandboxes {
		box.SetHostPolicy(policy)
	}
}

// reservesPort reports whether a provider, an MCP server or a proxy is set to a port, so that a command which
// took its place would get the conversation and the keys. The host is left aside: any name may lead to the loopback.
func (h *Host) reservesPort(port uint16) bool {
	cfg := h.Config()
	settings := cfg.ProviderRegistry.Addresses()
	for _, server := range cfg.Declared {
		settings = append(settings, server.Addresses(h.ServerOptions(cfg))...)
	}
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
		settings = append(settings, h.Options.Getenv(name), h.Options.Getenv(strings.ToUpper(name)))
	}
	return slices.ContainsFunc(settings, func(setting string) bool { return namesPort(setting, port) })
}

// defaultPorts are those of a URL that names none.
var defaultPorts = map[uint16][]string{80: {"http://", "ws://"}, 443: {"https://", "wss://"}}

// namesPort reports whether the text has the port's number after a colon, or a URL with that port by default.
// The host does not matter, since any name may lead to the loopback.
func namesPort(text string, port uint16) bool {
	for _, scheme := range defaultPorts[port] {
		for _, rest := range strings.Split(strings.ToLower(text), scheme)[1:] {
			authority := rest[:strings.IndexAny(rest+"/", "/?# ")]
			// What comes before a host's name or an IPv6 address's end may have colons too.
			_, number, _ := strings.Cut(authority[strings.LastIndexAny(authority, "@]")+1:], ":")
			if number == "" {
				return true
			}
		}
	}
	for _, rest := range strings.Split(text, ":")[1:] {
		digits := strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789"))
		if number, _ := strconv.Atoi(digits); number == int(port) {
			return true
		}
	}
	return false
}
