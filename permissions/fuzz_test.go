package permissions

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"agentrc/internal/netguard"
)

// A host has one spelling, which a URL keeps, and the rule that is offered for it allows no other.
func FuzzHost(f *testing.F) {
	f.Add("Bücher.Example.", "a.xn--bcher-kva.example")
	f.Add("::ffff:192.0.2.1", "１９２.０.２。１")
	f.Add("0x7f.1", "[2001:db8::1]")
	f.Fuzz(func(t *testing.T, typed, otherTyped string) {
		host, err := netguard.CanonicalHost(typed)
		if err != nil {
			return
		}
		if again, err := netguard.CanonicalHost(host); err != nil || again != host {
			t.Fatalf("%q is %q, and then %q (%v)", typed, host, again, err)
		}
		if u, err := url.Parse("https://" + net.JoinHostPort(host, "443") + "/"); err != nil || u.Hostname() != host {
			t.Fatalf("a URL does not keep %q: %v", host, err)
		}
		other, _ := netguard.CanonicalHost(otherTyped)
		for _, port := range []string{"443", "8080"} {
			rule := HostRule(host, port)
			pattern, err := parseHostPattern(strings.Split(rule, `"`)[1])
			if err != nil || !pattern.matches(host, port) || other != host && pattern.matches(other, port) {
				t.Fatalf("%s does not allow just %q, beside %q: %v", rule, host, other, err)
			}
		}
	})
}
