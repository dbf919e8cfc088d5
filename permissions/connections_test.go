package permissions

import (
	"net"
	"slices"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func TestConnections(t *testing.T) {
	rules := Rules{AllowHosts: []Rule{{Pattern: "fetch.example"}}}
	for _, pattern := range []string{"registries", "*.corp.example", "git.example:22", "named.example", "10.0.0.1:8080"} {
		rules.SandboxHosts = append(rules.SandboxHosts, Rule{Pattern: pattern})
	}
	policy, err := NewPolicy(paths.Dirs{}, rules)
	testkit.Must(t, err)
	grants := []Grant{{GrantConnect, "granted.example"}, {GrantConnect, "db.example:5432"}, {GrantHost, "fetch.example"}}
	for want, addresses := range map[string][]string{
		"named": {"git.example:22", "named.example:80", "named.example:443", "10.0.0.1:8080"},
		"allow": {"pypi.org:443", "a.b.corp.example:443", "granted.example:443", "db.example:5432"},
		"ask": {
			"pypi.org:22", "a.pypi.org:443", "registries:443", "evilcorp.example:443", "a.corp.example:22", "git.example:443",
			"named.example:22", "10.0.0.1:80", "granted.example:22", "db.example:443", "fetch.example:443", "github.com:443",
		},
	} {
		for _, address := range addresses {
			host, port, _ := net.SplitHostPort(address)
			c := policy.DecideConnection(host, port, grants)
			got := c.Verdict.String()
			if c.Named {
				got = "named"
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", address, got, want)
			}
		}
	}
}

func TestOneAnswerCoversTheRegistries(t *testing.T) {
	policy, err := NewPolicy(paths.Dirs{}, Rules{})
	testkit.Must(t, err)
	all := Grant{GrantConnect, "registries"}
	if offers := policy.DecideConnection("pypi.org", "443", nil).Offers; !slices.Equal(offers, []Grant{{GrantConnect, "pypi.org"}, all}) {
		t.Errorf("got %v", offers)
	}
	for host, want := range map[string]Verdict{"static.crates.io": Allow, "example.com": Ask, "registries": Ask} {
		if got := policy.DecideConnection(host, "443", []Grant{all}).Verdict; got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}

func TestOnlyARegistryIsLookedUpUnasked(t *testing.T) {
	policy, err := NewPolicy(paths.Dirs{}, Rules{})
	testkit.Must(t, err)
	for host, want := range map[string]bool{"pypi.org": true, "data.pypi.org": false, "example.com": false} {
		if got := policy.DecideConnection(host, "443", nil).WellKnown; got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}
