package permissions

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestReads(t *testing.T) {
	w := newFixture(t)
	w.link("alias.pem", "README.md")
	w.link("~/shortcut", "~/project")
	w.link("~/.aws", "~/shared/aws")
	w.link("loop", "loop")
	policy := w.policy("denydir=privatelink")
	for _, c := range []struct {
		want   Verdict
		reason string
		paths  []string
	}{
		{Allow, "free", []string{".", "README.md", "missing/a", ".env.example", ".env.local.sample", "keys/id_rsa.pub", "src/id_test.go",
			".git/HEAD", "migrations/1.sql", ".agentrc.lua", "~/shared/a.txt", "~/shortcut/README.md", "privateer", "loop", ".environment", ".env/lib/a.py"}},
		{Ask, "secrets", []string{".env", ".Env", "src/.env.production", ".envrc", "innocent", "alias.pem", "keys/server.key", "id_ed25519_work",
			"~/.ssh", "~/.SSH/config", "~/.ſsh/config", "~/.ßh/config", "~/shared/aws/credentials", "~/.local/share/agent/trust", "/proc/1/environ"}},
		{Ask, "outside", []string{"~", "~/notes.txt", "homelink/notes.txt", "~/project-b/a", "~/PROJECT/README.md", "/etc/hosts"}},
		{Deny, "deny_dir", []string{"private", "private/a.txt", "PRIVATE/a.txt", "privatelink/a.txt", "private/.env"}},
	} {
		for _, path := range c.paths {
			for _, mode := range Modes() {
				q := w.read(path)
				q.Mode = mode
				w.expect(policy, q, c.want, c.reason)
			}
		}
	}
}

func TestWrites(t *testing.T) {
	w := newFixture(t)
	w.link("dangling", "~/other/new.txt")
	w.link("hook", ".git/hooks/pre-commit")
	w.link("sql", "migrations")
	w.link("schema", "db/real")
	w.link("deps", "node_modules")
	w.link(".agentrc.lua", "conf/rc.lua")
	w.link("src/.mcp.json", "servers.json")
	w.link(".agents/skills/review/SKILL.md", "../../../docs/review.md")
	w.link("~/.agentrc.lua", "~/project/dotfiles/agentrc")
	w.link("~/.config/agent/settings.json", "~/project/dotfiles/settings.json")
	policy := w.policy("denydir=private;; protect=**/*.lock;; protect=.github/workflows/**;; protect=gen/*/out;; " +
		"protect=schema/*.sql;; protect=app/[id]/page.tsx;; protect=données;; protect=caps/[^a-z]*")
	for _, c := range []struct {
		inEditMode Verdict
		reason     string
		paths      []string
	}{
		{Allow, "edit mode", []string{"README.md", "new/a.go", "~/shared/b.txt", ".env.example", ".gitignore", ".github/CODEOWNERS", "migrations.md",
			"build.go", "src/build", "builder/a", "gen/a/b/out", "conf/other.lua", "caps/a", "db/real/a.txt"}},
		{Ask, "outside", []string{"~/notes.txt", "dangling", "otherlink/a.txt", "/tmp/a"}},
		{Ask, "secrets", []string{".env", "innocent", "~/.ssh/config", "~/.local/share/agent/trust"}},
		{Ask, "configuration", []string{".agentrc.lua", "src/.agentrc.local.lua", ".AGENTRC.LUA", ".mcp.json", ".agents/hooks.json", ".agents/lua/a.lua",
			".claude/skills/a/SKILL.md", "AGENTS.md", "src/CLAUDE.md", "~/.agentrc.lua", "~/.agents/skills/a.lua", "~/.config/agent/lua/a.lua",
			"conf/rc.lua", "src/servers.json", "docs/review.md", "dotfiles/agentrc", "dotfiles/settings.json"}},
		{Ask, "generated", []string{"node_modules/a/index.js", "web/dist/a.js", "Build/a", ".venv/bin/a", "deps/a.js"}},
		{Deny, "protect", []string{"migrations", "migrations/2.sql", "MIGRATIONS/2.sql", "sql/2.sql", "Cargo.lock", "a/b/YARN.LOCK", ".github/workflows/ci.yml",
			"gen/a/out/b/c", "db/real/a.sql", "app/[id]/page.tsx", "donne\u0301es/a", "caps/A"}},
		{Deny, "git", []string{".git", ".git/config", ".GIT/config", ".g\u200cit/config", "vendor/a/.git/hooks/b", "hook"}},
		{Deny, "deny_dir", []string{"private/b.txt", "privatelink/b.txt"}},
	} {
		for _, path := range c.paths {
			w.expect(policy, w.write(ModeEdit, path), c.inEditMode, c.reason)
			asked := w.expect(policy, w.write(ModeAsk, path), min(c.inEditMode, Ask), "")
			if asked.EditModeAllows != (c.inEditMode == Allow) || asked.Offers != nil {
				t.Errorf("%s in ask mode: %+v", path, asked)
			}
			w.expect(policy, w.write(ModePlan, path), Deny, "exit_plan_mode")
			w.expect(policy, w.write(ModeRead, path), Deny, "tell the user")
		}
	}
}

func TestGitIsAskedOnlyAboutGeneratedFolders(t *testing.T) {
	w := newFixture(t)
	var asked []string
	for path, want := range map[string]Verdict{"src/a.go": Allow, "build/new.go": Allow, "build/node_modules/a.js": Ask} {
		q := w.write(ModeEdit, path)
		q.Tracked = func(dir string) bool {
			asked = append(asked, w.Show(dir))
			return dir == w.abs("build")
		}
		w.expect(w.policy(""), q, want, "")
	}
	if slices.Sort(asked); !slices.Equal(asked, []string{"build", "build/node_modules"}) {
		t.Errorf("git was asked about %q", asked)
	}
}

func TestAutoTakesAFolderNamedBuildForSourceUnlessItIsIgnored(t *testing.T) {
	w := newFixture(t)
	w.create("meson/build/.gitignore")
	w.must(os.WriteFile(w.abs(".gitignore"), []byte("/build/\ndist\n"), 0o600))
	w.must(os.WriteFile(w.abs("meson/build/.gitignore"), []byte("*\n"), 0o600))
	for path, want := range map[string]Verdict{
		"internal/build/build.go": Allow, "src/target/a/b.rs": Allow,
		"build/a.go": Ask, "web/dist/a/b.js": Ask, "meson/build/a.c": Ask, "node_modules/a.js": Ask, "~/shared/build/a": Ask,
	} {
		w.expect(w.policy(""), w.write(ModeAuto, path), want, "")
	}
}

func TestWhereTheWorkspaceLies(t *testing.T) {
	w := newFixture(t)
	at := func(workspace, rules string) *Policy {
		moved := w
		moved.Dir, moved.Workspace = w.abs(workspace), w.abs(workspace)
		return moved.policy(rules)
	}
	for _, workspace := range []string{"~", "/"} {
		w.expect(at(workspace, ""), w.write(ModeEdit, "~/notes.txt"), Ask, "contains your home")
		w.expect(at(workspace, ""), w.read("~/notes.txt"), Allow, "")
		w.expect(at(workspace, ""), w.read("~/.ssh/config"), Ask, "secrets")
	}
	w.expect(at("/", "allow=*"), run("cp a /usr/bin/a"), Ask, "system path")
	w.expect(w.policy("allowdir=~"), w.write(ModeEdit, "~/.bashrc"), Ask, "contains your home")
	w.expect(w.policy("allowdir=~"), w.write(ModeEdit, "README.md"), Allow, "")

	// The names above a workspace say nothing about the files in it.
	for _, workspace := range []string{"~/build/app", "~/.local/share/agent/worktrees/a", "/usr/src/app", "~/repo/.git/trees/a"} {
		w.expect(at(workspace, ""), w.write(ModeEdit, workspace+"/a.go"), Allow, "")
		w.expect(at(workspace, "allow=*"), run("rm -r old"), Allow, "")
		w.expect(at(workspace, ""), w.read("~/.local/share/agent/trust"), Ask, "secrets")
	}

	w.create("~/split/.git")
	w.must(os.WriteFile(w.abs("~/split/.git"), []byte("gitdir: .bare\n"), 0o600))
	w.expect(at("~/split", ""), w.write(ModeEdit, "~/split/.bare/config"), Deny, "git")
}

func TestSavedOutputIsFreeToReadOnly(t *testing.T) {
	w := newFixture(t)
	output := filepath.Join(w.DataDir, "sessions/a/output")
	w.link(output+"/leak", "~/.ssh/config")
	for _, c := range []struct {
		query Query
		want  Verdict
	}{
		{w.read(output + "/1.txt"), Allow}, {run("tail " + output + "/1.txt"), Allow},
		{w.read(output + "/../events.jsonl"), Ask}, {w.read(output + "/leak"), Ask},
		{w.write(ModeEdit, output+"/1.txt"), Ask}, {run("rm " + output + "/1.txt"), Ask},
	} {
		c.query.OutputDir = output
		w.expect(w.policy("allow=*"), c.query, c.want, "")
	}
}

func TestHidden(t *testing.T) {
	w := newFixture(t)
	policy := w.policy("denydir=privatelink")
	for path, want := range map[string]bool{
		".env": true, "a/ID_RSA": true, "private": true, "Private/a": true, "~/.ssh": true, "~/.local/share/agent": true,
		".env.example": false, "src": false, "privateer": false, "migrations/1.sql": false, "~/.local/share": false,
	} {
		if policy.Hidden(w.abs(path)) != want {
			t.Errorf("Hidden(%s): want %v", path, want)
		}
	}
}
