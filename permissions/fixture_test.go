package permissions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/paths"
)

// workspaceFixture is a home folder with a project in it.
type workspaceFixture struct {
	testing.TB
	paths.Dirs
}

func newFixture(t testing.TB) workspaceFixture {
	home := filepath.Join(paths.Resolve(t.TempDir()), "home")
	project := filepath.Join(home, "project")
	w := workspaceFixture{t, paths.Dirs{
		Dir: project, Workspace: project, Home: home,
		ConfigDir: filepath.Join(home, ".config/agent"), DataDir: filepath.Join(home, ".local/share/agent"),
	}}
	w.create("README.md", ".env", ".env.example", ".git/HEAD", "src/main.go", "build/a.o", "keys/server.key", "flags/-rf",
		"migrations/1.sql", "private/a.txt", "~/notes.txt", "~/other/a.txt", "~/shared/a.txt", "~/.ssh/config")
	w.link("innocent", ".env")
	w.link("src/up", "../.env")
	w.link("homelink", "~")
	w.link("otherlink", "~/other")
	w.link("privatelink", "private")
	return w
}

func (w workspaceFixture) abs(path string) string {
	if rest, found := strings.CutPrefix(path, "~"); found {
		return filepath.Join(w.Home, rest)
	}
	return filepath.Clean(paths.Under(w.Dir, path))
}

func (w workspaceFixture) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspaceFixture) create(paths ...string) {
	for _, path := range paths {
		w.must(os.MkdirAll(filepath.Dir(w.abs(path)), 0o700))
		w.must(os.WriteFile(w.abs(path), nil, 0o600))
	}
}

func (w workspaceFixture) link(path, target string) {
	if target[0] == '~' {
		target = w.abs(target)
	}
	w.must(os.MkdirAll(filepath.Dir(w.abs(path)), 0o700))
	w.must(os.Symlink(target, w.abs(path)))
}

// policy reads rules such as "allow=ls *; deny=git push *". Each rule's Source is its text.
func (w workspaceFixture) policy(text string) *Policy {
	w.Helper()
	policy, err := NewPolicy(w.Dirs, w.rules(text))
	w.must(err)
	return policy
}

func (w workspaceFixture) rules(text string) Rules {
	rules := Rules{
		Protect:   []Rule{{Pattern: w.abs("migrations"), Source: "protect"}},
		AllowDirs: []Rule{{Pattern: w.abs("~/shared"), Source: "--allow-dir"}},
	}
	commands := map[string]*[]Rule{
		"allow": &rules.AllowCommands, "chain": &rules.AllowCommands, "ask": &rules.AskCommands,
		"exempt": &rules.AllowCommands, "deny": &rules.DenyCommands, "tool": &rules.ApproveTools,
	}
	paths := map[string]*[]Rule{"protect": &rules.Protect, "allowdir": &rules.AllowDirs, "denydir": &rules.DenyDirs}
	for entry := range strings.SplitSeq(text, ";; ") {
		kind, pattern, _ := strings.Cut(entry, "=")
		switch {
		case commands[kind] != nil:
			*commands[kind] = append(*commands[kind], Rule{Pattern: pattern, Source: entry, Chains: kind == "chain", Unsandboxed: kind == "exempt"})
		case paths[kind] != nil:
			*paths[kind] = append(*paths[kind], Rule{Pattern: w.abs(pattern), Source: entry})
		case entry != "":
			w.Fatalf("bad rule %q", entry)
		}
	}
	return rules
}

func run(command string, grants ...Grant) Query {
	return Query{Tool: "execute_command", Mode: ModeAsk, Effects: Effects{Command: command}, Grants: grants}
}

func (w workspaceFixture) read(path string, grants ...Grant) Query {
	return Query{Tool: "read_file", Mode: ModeAsk, Effects: Effects{Reads: []string{w.abs(path)}}, Grants: grants}
}

func (w workspaceFixture) write(mode Mode, path string) Query {
	return Query{Tool: "write_file", Mode: mode, Effects: Effects{Writes: []string{w.abs(path)}}}
}

// expect checks a verdict and part of its reason.
func (w workspaceFixture) expect(p *Policy, q Query, want Verdict, reason string) Decision {
	w.Helper()
	d := p.Decide(q)
	if d.Verdict != want || d.Reason == "" || !strings.Contains(d.Reason, reason) {
		w.Errorf("%s mode, %+v:\n got %s: %s\nwant %s: ...%s...", q.Mode, q.Effects, d.Verdict, d.Reason, want, reason)
	}
	return d
}
