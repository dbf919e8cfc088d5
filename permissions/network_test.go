package permissions

import (
	"slices"
	"testing"
)

func TestRequestsAskOncePerHost(t *testing.T) {
	w := newFixture(t)
	rules := Rules{AllowHosts: []Rule{{Pattern: "Docs.Example."}, {Pattern: "*.corp.example"}, {Pattern: "dev.example:3000"}, {Pattern: "standard"}}}
	policy, err := NewPolicy(w.Dirs, rules)
	w.must(err)
	rules.AskNetwork = true
	restricted, err := NewPolicy(w.Dirs, rules)
	w.must(err)
	for _, s := range settings() {
		for host, want := range map[string]Verdict{
			"docs.example:443": Allow, "a.docs.example:443": Ask, "corp.example:80": Allow, "a.b.corp.example:80": Allow, "xcorp.example:80": Ask,
			"dev.example:3000": Allow, "dev.example:443": Ask, "pkg.go.dev:443": Allow, "standard:80": Ask, "granted.example:443": Allow,
		} {
			q := s.apply(Query{Tool: "web_fetch", Effects: Effects{Host: host}, Grants: []Grant{{GrantHost, "granted.example"}, {Kind: GrantSearch}}})
			name, _ := splitHost(host)
			if d := w.expect(policy, q, want, ""); want == Ask && !slices.Equal(d.Offers, []Grant{{GrantHost, name}}) {
				t.Errorf("%s: got %+v", host, d)
			}
			w.expect(restricted, q, Ask, "--restricted")
		}
		search := s.apply(Query{Tool: "web_search", Effects: Effects{Search: "a service"}})
		search.Grants = w.expect(policy, search, Ask, "goes to a service").Offers
		w.expect(policy, search, Allow, "you allowed web searches")
		w.expect(restricted, search, Ask, "--restricted")
	}
	w.expect(w.policy("tool=web_*"), Query{Tool: "web_fetch", Effects: Effects{Host: "any.example:443"}, Mode: ModeAsk}, Allow, "approve_tools")
}

func TestAHostPatternThatCouldMisleadIsRefused(t *testing.T) {
	for _, pattern := range []string{"", "*", "*.com", "a*.example", "https://a.example", "a.example/docs", "a.example:x", "*.10.1.2.3"} {
		if CheckHostPattern(pattern) == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}
