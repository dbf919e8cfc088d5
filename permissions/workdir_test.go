package permissions

import (
	"slices"
	"testing"
)

func (w workspaceFixture) runIn(dir, command string, grants ...Grant) Query {
	q := run(command, grants...)
	q.Effects.Dir = w.abs(dir)
	return q
}

func sandboxed(mode Mode, q Query) Query {
	q.Mode, q.Sandbox = mode, func() bool { return true }
	return q
}

func TestCommandIsJudgedInItsFolder(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("denydir=private;; allow=make clean;; allow=go test *;; allow=go build -o *;; allow=cat *;; " +
		"allow=rm *;; allow=head server.key *")
	for _, c := range []struct {
		dir, command string
		want         Verdict
		reason       string
	}{
		{".", "make clean", Allow, ""},
		{"src", "make clean", Ask, "no rule allows"},
		{"src", "go test ./...", Allow, ""},
		{"src", "go build -o x", Allow, ""},
		{"~/shared", "go test", Allow, ""},
		{"~/other", "go test", Ask, "outside the workspace"},
		{"otherlink", "go test", Ask, "outside the workspace"},
		{"~/.ssh", "go test", Ask, "secrets"},
		{"private", "go test", Deny, "deny_dir"},
		{"privatelink", "go test", Deny, "deny_dir"},
		{"src", "cat ../private/a.txt", Deny, "deny_dir"},
		{"src", "cat ../README.md", Allow, ""},
		{"src", "cat up", Ask, "secrets"},
		{"keys", "cat *", Ask, "secrets"},
		{"keys", "head server.key", Ask, "secrets"},
		{"migrations", "rm 1.sql", Ask, "protect"},
		{".git", "rm HEAD", Ask, "git"},
		{"build", "rm -rf ../.git", Ask, "destructive"},
	} {
		w.expect(policy, w.runIn(c.dir, c.command), c.want, c.reason)
	}
}

func TestExactGrantStaysInItsFolder(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("")
	folders := []string{".", "src", "build", "~/other"}
	for _, granted := range folders {
		grant := policy.Decide(w.runIn(granted, "make")).Offers[0]
		for _, dir := range folders {
			allowed := policy.Decide(w.runIn(dir, "make", grant)).Verdict == Allow
			if allowed != (dir == granted) {
				t.Errorf("%v in %s: allowed is %v", grant, dir, allowed)
			}
		}
	}
}

func TestSandboxOfACommandInAnotherFolder(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("exempt=npm *")
	for _, c := range []struct {
		query       Query
		want        Verdict
		confinement Confinement
	}{
		{sandboxed(ModeAuto, w.runIn(".", "npm ci")), Allow, Unconfined},
		{sandboxed(ModeAuto, w.runIn("src", "npm ci")), Allow, Confined},
		{sandboxed(ModeAuto, w.runIn("src", "make", Grant{GrantUnsandboxed, "make"})), Allow, Confined},
		{sandboxed(ModeAuto, w.runIn("~/other", "make")), Ask, Confined},
		{sandboxed(ModeRead, w.runIn("src", "ls")), Allow, ConfinedReadOnly},
		{sandboxed(ModeRead, w.runIn("~/other", "ls")), Deny, Unconfined},
	} {
		if got := w.expect(policy, c.query, c.want, "").Confinement; got != c.confinement {
			t.Errorf("%+v: confinement %v, want %v", c.query.Effects, got, c.confinement)
		}
	}
}

func TestOffersSeeThroughFiltersAndALeadingCd(t *testing.T) {
	w := newFixture(t)
	policy, prefix := w.policy(""), Grant{GrantPrefix, "go test"}
	for line, want := range map[string][]Grant{
		"go test ./... 2>&1 | tail -20": {{GrantCommand, "go test ./..."}, prefix},
		"cd src && go test | tail":      {{GrantCommand, "cd src && go test"}, prefix},
		"cd ~/other && go test":         {{GrantCommand, "cd ~/other && go test"}},
		"go test | tee out":             {{GrantCommand, "go test | tee out"}},
		"cat .env | wc -l":              {{GrantCommand, "cat .env | wc -l"}},
	} {
		if got := policy.Decide(run(line)).Offers; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
	if got := policy.Decide(run("cd src && go test | tail")).Remedy; got != `allow_commands { "go test *" }` {
		t.Errorf("the remedy is %s", got)
	}
}

func TestExactGrantCoversFiltersButNoCd(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("")
	for line, want := range map[string]Verdict{
		"make | tail": Allow, "make 2>&1 | grep a | tail": Allow,
		"make all | tail": Ask, "make 2>&1 all | tail": Ask, "make | tail; make all": Ask,
		"make | tail README.md": Ask, "cd src && make": Ask,
	} {
		w.expect(policy, run(line, Grant{GrantCommand, "make"}), want, "")
		outside := sandboxed(ModeAuto, run(line, Grant{GrantUnsandboxed, "make"}))
		outside.Effects.Unsandboxed = true
		w.expect(policy, outside, want, "")
	}
	w.expect(w.policy("exempt=npm *"), w.runIn("src", "npm ci"), Ask, "in that folder")
}
