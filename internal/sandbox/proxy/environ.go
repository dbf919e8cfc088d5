package proxy

import (
	"fmt"
	"net/netip"
	"strings"

	"agentrc/internal/proc"
)

// Environ returns the variables that send programs to the proxy, given those that they would have without it.
func Environ(address netip.AddrPort, inherited []string) []string {
	var env []string
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	url := "http://" + address.String()
	set(url, "http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
	// A proxy in these programs' own settings would win over the variables above.
	set(url, "npm_config_proxy", "npm_config_https_proxy", "CARGO_HTTP_PROXY")
	// The loopback is the sandbox's own.
	set("localhost,.localhost,127.0.0.1,0.0.0.0,::1", "no_proxy", "NO_PROXY")
	// Even `npm test` looks for a newer npm, which would ask the user about a host that the work does not need.
	set("false", "npm_config_update_notifier")
	set("1", "PIP_DISABLE_PIP_VERSION_CHECK")

	// Java reads none of those. JAVA_TOOL_OPTIONS would reach every program, but each would print that it had.
	java := fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]d -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]d",
		address.Addr(), address.Port())
	extend := func(name, options string) {
		own, _ := proc.LookupEnv(inherited, name)
		set(strings.TrimSpace(own+" "+options), name)
	}
	extend("GRADLE_OPTS", java)
	extend("MAVEN_OPTS", java+" -Daether.connector.http.useSystemProperties=true")
	return env
}
