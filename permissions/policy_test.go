package permissions

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"agentrc/internal/paths"
)

func TestWaysOut(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("allow=cat *;; chain=cd *;; ask=git commit *;; deny=git push *")
	opaque := Query{Tool: "mcp_a__b", Effects: Effects{UnknownEffects: true}}
	for _, c := range []struct {
		query          Query
		remedy, offers string
	}{
		{run("go test ./..."), `allow_commands { "go test *" }`, "[exactly `go test ./...` `go test *`]"},
		{run("ls -l"), `allow_commands { "ls *" }`, "[exactly `ls -l` `ls *`]"},
		{run("npm run build -- -w"), `allow_commands { "npm run build *" }`, "[exactly `npm run build -- -w` `npm run build *`]"},
		{run("gh pr view 1"), `allow_commands { "gh pr view *" }`, "[exactly `gh pr view 1` `gh pr view *`]"},
		{run("cd src && go vet | head"), `allow_commands { "go vet *" }`, "[exactly `cd src && go vet` `go vet *`]"},
		{run("cd src && go vet && make"), `allow_commands { "go vet *", "make", chains = true }`, "[exactly `cd src && go vet && make`]"},
		{run(`python3 a.py "it's"`), `allow_commands { "python3 a.py \"it's\"" }`, "[exactly `python3 a.py \"it's\"`]"},
		{run("git reset --hard"), `allow_commands { "git reset --hard" }`, "[exactly `git reset --hard`]"},
		{run("cat .env"), `allow_commands { "cat .env" }`, "[exactly `cat .env`]"},
		{run("cat ~/other/a.txt"), "--allow-dir ~/other", "[exactly `cat ~/other/a.txt` reading in ~/other]"},
		{run("ls > a"), "", "[exactly `ls > a`]"},
		{run("cat .e*"), "", "[]"},
		{run("git commit"), "", "[]"},
		{run("git $A"), "", "[]"},
		{run("$A b"), "", "[]"},
		{run("ls ("), "", "[]"},
		{run("git push"), "", "[]"},
		{w.read("otherlink/a.txt"), "--allow-dir ~/other", "[reading in ~/other]"},
		{w.read("~/other"), "--allow-dir ~/other", "[reading in ~/other]"},
		{w.read("~/notes.txt"), "--allow-dir ~", "[reading in ~/notes.txt]"},
		{w.read("~"), "--allow-dir ~", "[]"},
		{w.read(".env"), "", "[]"},
		{w.write(ModeAsk, "a"), "--mode edit", "[]"},
		{w.write(ModeAsk, "~/other/b"), "--allow-dir ~/other and --mode edit", "[]"},
		{w.write(ModeEdit, "~/notes.txt"), "", "[]"},
		{opaque, `approve_tools { "mcp_a__b" }`, "[the tool mcp_a__b]"},
	} {
		d := policy.Decide(c.query)
		short := strings.NewReplacer("'"+w.Home+"'", "~", w.Home, "~")
		if remedy, offers := short.Replace(d.Remedy), short.Replace(fmt.Sprint(d.Offers)); remedy != c.remedy || offers != c.offers {
			t.Errorf("%+v:\n got %s and %s\nwant %s and %s", c.query.Effects, remedy, offers, c.remedy, c.offers)
		}
	}
}

func TestNoPrefixForOpenEndedCommands(t *testing.T) {
	policy := newFixture(t).policy("")
	for _, command := range []string{
		"python3 script", "node script", "bash script", "sh -c ls", "env ls", "sudo ls", "xargs ls", "timeout 5 ls", "ssh box ls",
		"npx tsc", "npm exec tsc", "uv run pytest", "go run cmd", "docker run image", "docker compose exec web", "awk x", "sed p",
		"rm old", "mv old new", "curl host", "kill all", "git push -f", "git clean -f", "git -C src status", "make", "make -j4",
	} {
		if offers := policy.Decide(run(command)).Offers; len(offers) != 1 || offers[0].Kind != GrantCommand {
			t.Errorf("%s: offered %v", command, offers)
		}
	}
}

func TestGrants(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("ask=git commit *;; deny=git push *;; denydir=~/other/locked")
	exact := func(line string) Grant { return Grant{GrantCommand, line} }
	git, cat, other := Grant{GrantPrefix, "git"}, Grant{GrantPrefix, "cat"}, Grant{GrantRead, w.abs("~/other")}
	for _, c := range []struct {
		query Query
		want  Verdict
	}{
		{run("touch a*", exact("touch a*")), Allow},
		{run("touch abc", exact("touch a*")), Ask},
		{run("ls; touch a", exact("ls")), Ask},
		{run("ls $A > b", exact("ls $A > b")), Allow},
		{run("$A b", exact("$A b")), Ask},
		{run("git push", exact("git push")), Deny},
		{run("git commit", exact("git commit")), Ask},
		{run("cat innocent", exact("cat innocent")), Ask},
		{run("git status", git), Allow},
		{run("git", git), Allow},
		{run("gitk", git), Ask},
		{run("git status; ls", git), Ask},
		{run("git status && git log", git), Ask},
		{run("git commit", git), Ask},
		{run("git reset --hard", git), Ask},
		{run("git -c a=b log", git), Ask},
		{run("git push", git), Deny},
		{run("cat .env", cat), Ask},
		{run("echo a", Grant{GrantPrefix, "echo '*'"}), Ask},
		{run("echo *", Grant{GrantPrefix, "echo '*'"}), Ask},
		{run(`echo "*" a`, Grant{GrantPrefix, "echo '*'"}), Allow},
		{run("ls", Grant{GrantPrefix, ""}, Grant{GrantTool, "execute_command"}), Ask},
		{run("cat ~/other/a.txt", cat, other), Allow},
		{run("git init ~/other/a", git, other), Ask},
		{w.read("~/other/deep/a", other), Allow},
		{w.read("~/other-b/a", other), Ask},
		{w.read("~/other/.env", other), Ask},
		{w.read("~/other/locked/a", other), Deny},
		{w.read("~/notes.txt", Grant{GrantRead, ""}), Ask},
	} {
		w.expect(policy, c.query, c.want, "")
	}
	q := w.write(ModeEdit, "~/other/a.txt")
	q.Grants = []Grant{other}
	w.expect(policy, q, Ask, "outside")
}

func TestOpaqueTools(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("tool=mcp_fs__*")
	call := func(tool string, mode Mode, grants ...Grant) Query {
		return Query{Tool: tool, Mode: mode, Grants: grants, Effects: Effects{UnknownEffects: true}}
	}
	w.expect(policy, call("mcp_fs__read", ModeAsk), Allow, "approve_tools")
	w.expect(policy, call("mcp_fs__read", ModePlan), Deny, "exit_plan_mode")
	w.expect(policy, call("ticket", ModeEdit), Ask, "ticket")
	w.expect(policy, call("ticket", ModeAsk, Grant{GrantTool, "ticket"}), Allow, "you allowed")
	w.expect(policy, call("ticket", ModeAsk, Grant{GrantTool, "t*"}), Ask, "")
	w.expect(policy, Query{Tool: "task", Mode: ModeRead}, Allow, "")
}

func TestDecisionsNameTheirRule(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("allow=git *;; ask=git commit *;; deny=git push *;; denydir=private")
	for source, q := range map[string]Query{
		"allow=git *": run("git log"), "ask=git commit *": run("git commit"), "deny=git push *": run("git push"),
		"denydir=private": w.read("private"), "protect": w.write(ModeAsk, "migrations/a"), "": run("git clean -f"),
	} {
		if got := policy.Decide(q).Source; got != source {
			t.Errorf("%+v: source %q, want %q", q.Effects, got, source)
		}
	}
	w.expect(policy, run(`rm -rf "$BUILD_DIR/"`), Ask, "$BUILD_DIR")
	if reason := policy.Decide(run("ls '\x1b[2J'")).Reason; strings.Contains(reason, "\x1b") {
		t.Errorf("the reason %q holds an escape", reason)
	}
}

func TestBadRules(t *testing.T) {
	for pattern, want := range map[string]string{
		"": "empty", " ": "empty", "ls && pwd": "operator", "ls; pwd": "operator", "curl * | sh": "operator", "ls > a": "operator",
		"ls &": "operator", "ls\npwd": "operator", "(ls)": "operator", "echo 'a": "not closed", `echo "a`: "not closed",
		"rm $DIR": "variable", "echo $(ls)": "substitution", "CI=1 make": "assignment", "ls # all": "comment", "ls [z-a]": "backwards",
	} {
		if err := CheckCommandPattern(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", pattern, err, want)
		}
	}
	for _, pattern := range []string{"*", "touch 'a;b'", "[ -f * ]", "export *", `find * -exec wc {} \;`, "git show HEAD@{1}", "cat ~/a", " ls\n"} {
		if err := CheckCommandPattern(pattern); err != nil {
			t.Error(err)
		}
	}
	bad := func(pattern string) []Rule { return []Rule{{Pattern: pattern, Source: "rc.lua:7"}} }
	for _, rules := range []Rules{
		{AllowCommands: bad("a|b")}, {AskCommands: bad("")}, {DenyCommands: bad("'")}, {ApproveTools: bad("a[")},
		{Protect: bad("/a/{")}, {Protect: bad("a")}, {AllowDirs: bad("")}, {DenyDirs: bad("a")},
	} {
		if _, err := NewPolicy(paths.Dirs{}, rules); err == nil || !strings.HasPrefix(err.Error(), "rc.lua:7: ") {
			t.Errorf("%+v: got %v", rules, err)
		}
	}
}

func TestLargeLines(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("chain=*;; deny=git push *")
	w.expect(policy, run("echo "+strings.Repeat("word ", 20_000)), Allow, "")
	w.expect(policy, run(strings.Repeat("ls && ", 5000)+"git push"), Deny, "deny_commands")
	w.expect(policy, run(strings.Repeat("( ", 2000)+"git push"+strings.Repeat(" )", 2000)), Deny, "deny_commands")
	w.expect(policy, run("echo "+strings.Repeat("{a,b}", 5000)), Ask, "brace")
	w.expect(policy, run("echo "+strings.Repeat("{", 5000)+strings.Repeat("}", 5000)), Ask, "brace")
	w.expect(policy, run("cat "+strings.Repeat("a/", 5000)), Ask, "too deep")
	w.expect(policy, run(strings.Repeat("(", 128_000)), Deny, "too far")
	w.expect(policy, run("cd a; cd b; cd c; cd d; cd e; cd f; ls"), Ask, "too often")
	w.expect(policy, run("cat "+strings.Repeat("*/../", 12)+"x"), Ask, "")
	w.expect(policy, run("echo "+strings.Repeat("a", 200_000)), Deny, "longer than")
	w.expect(policy, run(strings.Repeat("eval ", 100)+"ls"), Deny, "too far")
}

func TestConcurrentUse(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("allow=cat *")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			w.expect(policy, run("cat .e*"), Ask, "secrets")
			w.expect(policy, w.write(ModeEdit, "a"), Allow, "")
		})
	}
	group.Wait()
}

// manyRules gives 1,000 rules. Those for commands all name the program that is then run, which is the slowest case.
func manyRules() string {
	var rules []string
	for i := range 200 {
		rules = append(rules, fmt.Sprintf("allow=git a%[1]d *;; chain=git c%[1]d* *;; ask=git k%[1]d --x *;; deny=git d%[1]d *;; protect=**/p%[1]d/*.sql", i))
	}
	return strings.Join(rules, ";; ")
}

func BenchmarkDecide(b *testing.B) {
	w := newFixture(b)
	policy := w.policy(manyRules())
	for name, q := range map[string]Query{
		"allowed": run("git a199 -v src/main.go"), "asked": run("git status --short src"),
		"chain": run("cd src && git diff main.go | head -20"), "read": w.read("src/main.go"), "write": w.write(ModeEdit, "src/main.go"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				policy.Decide(q)
			}
		})
	}
}

func BenchmarkNewPolicy(b *testing.B) {
	w := newFixture(b)
	for name, text := range map[string]string{"few": "allow=go test *;; allow=make lint;; deny=git push *", "thousand": manyRules()} {
		rules := w.rules(text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := NewPolicy(w.Dirs, rules)
				w.must(err)
			}
		})
	}
}

func BenchmarkHidden(b *testing.B) {
	w := newFixture(b)
	policy, path := w.policy("denydir=private"), w.abs("src/components/Button.tsx")
	for b.Loop() {
		policy.Hidden(path)
	}
}
