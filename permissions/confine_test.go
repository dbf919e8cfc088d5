package permissions

import (
	"slices"
	"testing"
)

var auto = setting{ModeAuto, true}

func unsandboxed(q Query) Query {
	q.Effects.Unsandboxed = true
	return q
}

func TestLeavingTheSandboxAsks(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("allow=npm *;; exempt=docker *;; deny=npm publish")
	// What was allowed for other modes, or inside the sandbox, does not lead out of it.
	q := unsandboxed(auto.apply(run("npm install", Grant{GrantCommand, "npm install"}, Grant{GrantPrefix, "npm install"})))
	d := w.expect(policy, q, Ask, "outside the sandbox")
	if d.Confinement != Unconfined || !slices.Equal(d.Offers, []Grant{{GrantUnsandboxed, "npm install"}}) || d.Remedy != `allow_commands { "npm install *", sandbox = false }` {
		t.Errorf("got %+v", d)
	}
	q.Grants = d.Offers
	if d := w.expect(policy, q, Allow, "outside the sandbox"); d.Confinement != Unconfined {
		t.Errorf("got %+v", d)
	}
	w.expect(policy, unsandboxed(auto.apply(run("docker ps"))), Allow, "docker *")
	w.expect(policy, unsandboxed(auto.apply(run("npm publish"))), Deny, "deny_commands")
	for _, s := range settings() {
		want := map[Mode]Verdict{ModeAsk: Ask, ModeEdit: Ask, ModeAuto: Ask}[s.mode]
		if s == (setting{ModeAuto, false}) {
			want = Allow
		}
		if q := unsandboxed(s.apply(run("ls"))); w.expect(policy, q, want, "").Confinement != Unconfined || policy.OnlyReads(q) {
			t.Errorf("%+v: it is confined, or taken to only read", s)
		}
	}
}

func TestAnExemptCommandThatAsksSaysWhereItWouldRun(t *testing.T) {
	w := newFixture(t)
	if d := w.expect(w.policy("exempt=git push *"), auto.apply(run("git push -f")), Ask, "outside the sandbox"); d.Confinement != Unconfined {
		t.Errorf("got %+v", d)
	}
}

func TestReadOnlyCommandsCanBeMadeToAsk(t *testing.T) {
	w := newFixture(t)
	policy, err := NewPolicy(w.Dirs, Rules{AskReadOnly: true})
	w.must(err)
	for mode, want := range map[Mode]Verdict{ModeAsk: Ask, ModeAuto: Allow, ModePlan: Deny} {
		if q := (setting{mode, true}).apply(run("ls")); w.expect(policy, q, want, "").Confinement == ConfinedReadOnly {
			t.Errorf("%s: it counts as read-only", mode)
		}
	}
}

func TestNoCommandIsFreeInAWorkspaceThatHoldsHome(t *testing.T) {
	w := newFixture(t)
	w.Dir, w.Workspace = w.Home, w.Home
	w.expect(w.policy(""), auto.apply(run("touch a")), Ask, "no rule")
	w.expect(w.policy(""), auto.apply(run("ls")), Ask, "no rule")
}

func TestTheSandboxIsOnlyLookedForWhenItMatters(t *testing.T) {
	w := newFixture(t)
	for _, q := range []Query{run("make"), run("cat .env"), w.read("README.md"), w.write(ModeAuto, "a")} {
		q.Sandbox = func() bool { t.Errorf("for %+v", q.Effects); return true }
		w.policy("").Decide(q)
	}
}

func TestAProgramRunsConfinedOrAsks(t *testing.T) {
	w := newFixture(t)
	policy, grant := w.policy(""), Grant{GrantProgram, "gopls"}
	for _, s := range settings() {
		want, confinement := Allow, ConfinedReadOnly
		if !s.sandbox {
			want, confinement = map[Mode]Verdict{ModeAsk: Ask, ModeEdit: Ask, ModeAuto: Allow}[s.mode], Unconfined
		}
		q := s.apply(Query{Tool: "lsp_hover", Effects: Effects{Program: "gopls"}})
		if d := w.expect(policy, q, want, ""); d.Confinement != confinement || want == Ask && !slices.Equal(d.Offers, []Grant{grant}) {
			t.Errorf("%+v: got %+v", s, d)
		}
		if q.Grants = []Grant{grant}; want == Ask {
			want = Allow
		}
		w.expect(policy, q, want, "")
	}
}
