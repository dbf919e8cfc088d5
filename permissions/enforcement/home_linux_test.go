package enforcement

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/permissions"
)

// readsFreely reports whether a file tool may read a path unasked.
func (r *rig) readsFreely(path string) bool {
	r.rules.Environ = r.environ
	policy, err := permissions.NewPolicy(r.Dirs, r.rules)
	testkit.Must(r, err)
	query := permissions.Query{Mode: permissions.ModeAuto, Effects: permissions.Effects{Reads: []string{r.abs(path)}}}
	return policy.Decide(query).Verdict == permissions.Allow
}

func TestCommandsAndFileToolsSeeTheSameOfHome(t *testing.T) {
	r := newRig(t)
	r.environ[0] += strings.ReplaceAll(":~:~/.local/bin:~/dotfiles/bin:~/opt/node/bin:~/.docker/bin:"+r.Dir+"/bin", "~", r.Home)
	r.environ = append(r.environ, "JAVA_HOME="+r.Home+"/jdk", "GOROOT="+r.Home, "VIRTUAL_ENV="+r.Dir+"/venv")
	r.rules.SandboxRead = r.paths("~/data", ".env.test", "~/.ssh/known_hosts", "~/.kube", "planted", "~/.local/share/agent")
	r.rules.DenyDirs = r.paths("~/.m2")
	shown := []string{
		"~/.local/bin/a", "~/dotfiles/bin/a", "~/opt/node/lib/a", "~/jdk/a", "~/.nvm/a", "~/go/pkg/mod/a", "~/.cargo/registry/a",
		"~/tools/x/lib/a", "~/.agents/skills/a/run", "~/data/a", ".env.test", "~/.ssh/known_hosts", "~/.kube/config",
	}
	hidden := []string{
		"~/.zshrc", "~/Documents/a", "../other/main.go", "~/.local/share/app/a", "~/dotfiles/zshrc", "~/go/src/a", "~/.docker/bin/a",
		"~/.cargo/credentials", "~/.cache/huggingface/token", "~/.m2/repository/a", "~/data/x/.env", "~/.nvm/.env", ".env",
		"~/.ssh/other", "~/.local/share/agent/a",
	}
	r.user("for f in " + strings.Join(shown, " ") + "; do put $f; done; for f in " + strings.Join(hidden, " ") + "; do put $f $SECRET; done")
	r.user(`put ~/tools/x/bin/x 'echo ran'; chmod +x ~/tools/x/bin/x; ln -s ~/tools/x/bin/x ~/.local/bin; mkdir ~/opt/node/bin
		for link in bin venv planted; do ln -s ~/Documents $link; done`)
	r.equal(r.works("x; cat "+strings.Join(shown, " ")), "ran\n"+strings.Repeat("text\n", len(shown)))
	r.hides(hidden...)
	r.keeps(".env.test", "~/data/a", "~/.nvm/a")
	for _, path := range shown {
		if !r.readsFreely(path) {
			t.Errorf("a file tool must ask for %s", path)
		}
	}
	for _, path := range hidden {
		if r.readsFreely(path) {
			t.Errorf("a file tool may read %s", path)
		}
	}
	if got := r.run("cat ~/.zshrc ~/absent | tail"); !strings.Contains(got.Note, "does not show ~/.zshrc to") {
		t.Errorf("a hidden file passes for absent: %+v", got)
	}
}

func TestSettingsHoldWithoutTheirCredentials(t *testing.T) {
	r := newRig(t)
	r.user(`put ~/dotfiles/work "[user]"; git config -f ~/dotfiles/work user.name Work; ln -s dotfiles/work ~/.work
		git config --global include.path .work; git config --global github.token $SECRET
		put ~/.ignored '*.log'; git config --global core.excludesFile '~/.ignored'; git init -q; put a.log
		printf 'fund=false\n_authToken=%s\n' $SECRET > ~/.npmrc; put ~/.cargo/config.toml "token = '$SECRET'"`)
	r.equal(r.works("git config user.name; git status -s; head -1 ~/.npmrc"), "Work\nfund=false\n")
	r.hides("~/.gitconfig", "~/.npmrc", "~/.cargo/config.toml")
	if r.readsFreely("~/.cargo/config.toml") || r.readsFreely("~/.gitconfig") {
		t.Error("a file tool would show the credentials")
	}
	r.user("git config -f ~/dotfiles/work user.name Later")
	r.equal(r.works("git config user.name"), "Later\n")
}

func TestRepositoriesShowNoCredentials(t *testing.T) {
	r := newRig(t)
	clones := []string{"~/.cache/pre-commit/repo1/.git/config", "~/go/pkg/mod/cache/vcs/1/config", "~/.nvm/.git/config"}
	for _, config := range append(clones, "~/.cargo/git/db/plain/config") {
		r.user("put " + config + " '[core]'")
	}
	r.user("git init -q; git init -q sub; git -C sub config http.extraHeader \"Authorization: Bearer $SECRET\"")
	for _, config := range append(clones, ".git/config") {
		r.user("git config -f " + config + " remote.origin.url https://me:$SECRET@git.invalid/a")
	}
	r.hides(append(clones, ".git/config", "sub/.git/config")...)
	if r.readsFreely(clones[0]) || !r.readsFreely("~/.cargo/git/db/plain/config") {
		t.Error("a file tool must ask for the settings that hold a credential, and only for those")
	}
	r.user("put .env $SECRET; git config diff.a.command false") // each has the settings replaced too
	r.hides(".git/config")
	r.equal(r.works("git status -s .env; git remote get-url origin"), "https://me:hidden-by-the-sandbox@git.invalid/a\n")
	r.equal(r.runIn(permissions.ConfinedReadOnly, "git config diff.a.command").output, "")
	r.keeps(".git/config")
}

func TestTheSecretsOfAProjectBesideTheWorkspaceAreHidden(t *testing.T) {
	r := newRig(t)
	// Outside home and /tmp, the folder above the workspace is in sight.
	r.rules.SandboxRead = r.paths("~/..")
	r.Dir = filepath.Dir(r.Home) + "/a/b/c/d/project"
	r.Workspace = r.Dir
	testkit.Must(t, os.MkdirAll(r.Dir, 0o755))
	r.user("put ../other/main.go; put ../other/.env $SECRET; put ../other/api/server.key $SECRET")
	r.works("cat ../other/main.go")
	r.user("git init -q ../other; git -C ../other remote add origin https://me:$SECRET@git.invalid/a")
	r.hides("../other/.env", "../other/api/server.key", "../other/.git/config")
}
