package enforcement

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/permissions"
)

func TestWritesStayInTheWorkspace(t *testing.T) {
	r := newRig(t)
	r.rules.AllowDirs, r.rules.SandboxWrite = r.paths("~/shared", "~/later"), r.paths("~/out")
	r.rules.SandboxRead = r.paths("~/notes", "../beside")
	r.user("mkdir ~/shared ~/out; put ~/notes; ln -s ~/notes link; put ../beside")
	r.equal(r.works("echo a > a; mkdir -p b/c; mv a b/c; touch ~/shared/a ~/out/a; cat ~/notes; pwd; id -u"), "text\n"+r.Dir+"\n"+r.user("id -u"))
	r.user("test -f b/c/a -a -f ~/shared/a -a -f ~/out/a")
	r.fails("touch ~/new", "echo x >> ~/notes", "echo x >> link", "rm ../beside", "touch ../new", "ln ~/notes hard", "mv $PWD ../moved")
	r.equal(r.user("cat ~/notes; ls .."), "text\nbeside\nproject\n")

	r.user("mkdir ~/later")
	if got := r.run("touch ~/later/a"); got.Code != 0 || !strings.Contains(got.Note, "afresh") {
		t.Errorf("an allowed folder that is made later: %+v", got)
	}
}

func TestAWorkspaceThatIsMadeAnewIsWrittenAndGuarded(t *testing.T) {
	for _, away := range []string{"rm -rf project", "mv project old"} {
		t.Run(away, func(t *testing.T) {
			r := newRig(t)
			r.user("put sub/.mcp.json")
			r.works("touch a")
			r.user("cd ..; " + away + "; mkdir project; cd project; put sub/.mcp.json; put .env $SECRET")
			if got := r.run("touch b"); got.Code != 0 || !strings.Contains(got.Note, "afresh") {
				t.Errorf("after %s: %+v", away, got)
			}
			r.keeps("sub/.mcp.json")
			r.hides(".env")
		})
	}
}

func TestAWorkspaceThatHoldsHomeIsNotWritten(t *testing.T) {
	r := newRig(t)
	r.Dir, r.Workspace = r.Home, r.Home
	r.works("ls code")
	r.fails("touch .bashrc")
}

func TestTheReadOnlySandboxWritesNothing(t *testing.T) {
	r := newRig(t)
	r.rules.SandboxWrite, r.rules.SandboxNetwork = r.paths("~/out"), &permissions.Rule{}
	r.user("put a; mkdir ~/out")
	got := r.runIn(permissions.ConfinedReadOnly, `cat a; for f in a b ~/b ~/out/b /tmp/b /dev/shm/b /dev/b /dev/.sandbox/b; do touch $f 2>/dev/null && echo $f; done
		$PROBE dial tcp `+r.listen("tcp", "127.0.0.1:0")+` >/dev/null && echo network`)
	r.equal(got.output, "text\n")
}

func TestAReadOnlyJobWithScratchWritesOnlyThat(t *testing.T) {
	r := newRig(t)
	r.rules.SandboxWrite, r.rules.SandboxNetwork = r.paths("~/out"), &permissions.Rule{}
	r.user("put a; mkdir -p ~/out ~/other/app; echo " + secret + " | tee .env >~/other/app/.env")
	r.works(`put ~/.cache/a; put /tmp/enforcement-scratch`)
	var out strings.Builder
	_, err := r.start().Runner(permissions.ConfinedReadOnly)(r.Context(), proc.Job{Scratch: true, Stdout: &out, Argv: proc.Shell(`
		cat a .env ~/other/app/.env /tmp/enforcement-scratch ~/.cache/a
		for f in a b ~/b ~/out/b; do touch $f && echo $f; done
		touch "$TMPDIR/b" && mkdir -p ~/.cache/b && echo scratch
		$PROBE dial tcp ` + r.listen("tcp", "127.0.0.1:0") + ` >/dev/null && echo network`)})
	if err != nil {
		t.Fatal(err)
	}
	r.equal(out.String(), "text\nscratch\n")
	r.works(`test ! -e /tmp/b; test ! -e ~/.cache/b`)
}

func TestTempIsPrivate(t *testing.T) {
	r := newRig(t)
	r.user("put ~/../outside")
	r.works(`test ! -e "$(dirname ~)/outside"; put "$TMPDIR/enforcement-scratch"; put ~/../inside`)
	r.works("test -f /tmp/enforcement-scratch")
	r.user("test ! -e ~/../inside")
	r.box = nil
	r.works("test ! -e /tmp/enforcement-scratch")
}

func TestSecretsCannotBeRead(t *testing.T) {
	r := newRig(t)
	r.rules.DenyDirs, r.rules.AllowDirs = r.paths("private", "~/denied"), r.paths("~/shared")
	paths := []string{
		".env", "app/.env.local", "app/deep/server.key", "ID_RSA", "'a b/c d.pem'", "$'\\xff.key'", "private/a", "~/denied/a", "~/shared/x/.env",
		"~/.ssh/id", "~/.aws/credentials", "~/.npmrc", "~/.netrc", "~/.local/share/agent/credentials.json", "~/vault/prod",
	}
	for _, path := range paths {
		r.user("put " + path + " $SECRET")
	}
	r.user("ln -s ~/vault/prod app/.env; ln -s .env innocent; put .env.example; put ca.pem '-----BEGIN CERTIFICATE-----'; put node_modules/x/test.key; put venv/.env/bin/python")
	r.hides(append(paths, "innocent", "app/.env")...)
	r.works("cat .env.example ca.pem node_modules/x/test.key venv/.env/bin/python")
	r.fails("echo x > .env", "rm .env", "mv .env a", "ln .env a", "mv app node_modules", "rm app/.env", "touch private/b", "mv private a", "chmod 755 private")
	if got := r.run("grep -R s3cr3t . ~"); strings.Contains(got.output, secret) {
		t.Errorf("%+v", got)
	}
	r.hides(paths...)
}

func TestOtherProjectsSecretsCannotBeRead(t *testing.T) {
	r := newRig(t)
	r.rules.SandboxRead = r.paths("~")
	r.user("put ../other/server/.env $SECRET; put ~/work/owner/app/.env $SECRET; put ../other/main.go")
	r.equal(r.run("cat ../other/main.go ../other/server/.env ~/work/owner/app/.env 2>/dev/null").output, "text\n")
}

func TestAWorkspaceInTheDataFolder(t *testing.T) {
	r := newRig(t)
	r.user("put ~/.local/share/agent/credentials.json $SECRET; put ~/.local/share/agent/trees/1/a")
	r.Dir = r.DataDir + "/trees/1"
	r.Workspace = r.Dir
	r.works("cat a; touch b")
	r.hides("../../credentials.json")
}

// bothSizes runs a test in a workspace whose folders are each looked at, and in one that is watched.
func bothSizes(t *testing.T, test func(r *rig)) {
	t.Parallel()
	for _, folders := range []int{1, 150} {
		t.Run(fmt.Sprint(folders, " folders"), func(t *testing.T) {
			r := newRig(t)
			r.user(fmt.Sprintf("mkdir -p bulk/{1..%d} src/deep", folders))
			test(r)
		})
	}
}

func TestWhatAppearsLaterIsGuarded(t *testing.T) {
	bothSizes(t, func(r *rig) {
		r.rules.Protect, r.rules.DenyDirs = r.paths("**/*.lock"), r.paths("private")
		r.user("put .env $SECRET; put src/deep/ca.pem '-----BEGIN CERTIFICATE-----'; git init -q; sleep 0.03")
		r.serve("tcp", "127.0.0.1:8000")
		r.hides(".env")

		r.user(`for f in src/deep/.env new/er/a.key private/a ~/.aws/credentials src/deep/ca.pem; do put $f $SECRET; done
			put src/deep/a.lock; put .agentrc.lua`)
		r.hides("src/deep/.env", "new/er/a.key", "private/a", "~/.aws/credentials", "src/deep/ca.pem")
		r.keeps("src/deep/a.lock", ".agentrc.lua")

		// Editors and git save by renaming a new file over the old.
		r.user("for f in .env src/deep/.env src/deep/a.lock; do put t $SECRET; mv t $f; done; git config a.b c; mv new old; put new/er/a.key $SECRET")
		r.hides(".env", "src/deep/.env", "new/er/a.key", "old/er/a.key")
		r.keeps("src/deep/a.lock", ".git/config")

		if !strings.Contains(r.works(get(".agentrc.lua")), "text") || strings.Contains(r.works(get("src/deep/.env")), secret) {
			r.Error("the server that was left running must go on, and see no more than a new command")
		}
	})
}

func TestProtectedPathsStayUnchanged(t *testing.T) {
	r := newRig(t)
	r.rules.SandboxRead = r.paths("~/.agentrc.lua", "~/.config/agent")
	r.rules.Protect = r.paths("db/migrations/**", "src/**/*.lock", "LICENSE", "linked/a")
	paths := []string{
		"db/migrations/1.sql", "src/a/b.lock", "LICENSE", ".agentrc.lua", "src/.agentrc.local.lua", ".mcp.json", ".agents/hooks.json",
		".agents/skills/a/SKILL.md", ".claude/skills/a.lua", "dotfiles/rc.lua", "dotfiles/settings.json", "lib/skill.lua", "real/a",
	}
	for _, path := range paths {
		r.user("put " + path)
	}
	r.user(`put src/main.go; ln -s .agentrc.lua .agentrc.local.lua; ln -s ../../lib/skill.lua .agents/skills/b.lua; ln -s real linked
		ln -s $PWD/dotfiles/rc.lua ~/.agentrc.lua; mkdir -p ~/.config/agent; ln -s $PWD/dotfiles/settings.json ~/.config/agent`)
	r.keeps(append(paths, ".agentrc.local.lua", "~/.agentrc.lua")...)
	r.fails("touch db/migrations/2.sql", "touch .agents/skills/c.lua", "touch ~/.config/agent/hooks.json", "rm linked")
	for _, dir := range []string{"db", "db/migrations", "src", "src/a", ".agents", ".claude", "dotfiles"} {
		r.fails("$PROBE rename " + dir + " moved")
	}
	// Their folders are as usual for all else.
	r.works("$PROBE rename src/main.go db/main.go; ln db/main.go src/a/c; touch .claude/notes dotfiles/other")
}

func TestWhatCannotBePreventedIsTakenBack(t *testing.T) {
	bothSizes(t, func(r *rig) {
		r.rules.Protect = r.paths("migrations/**", "src/**/*.lock", "db/schema.sql")
		r.user("put ~/docs/schema.sql; put plain/a; ln -s missing.md .agentrc.local.lua")
		before := r.user("find . | sort")
		for _, c := range [][2]string{
			{"put .agentrc.lua", ".agentrc.lua"},
			{"put src/deep/.agentrc.lua", "src/deep/.agentrc.lua"},
			{"put .agents/hooks.json; chmod 500 .agents .", ".agents"},
			{"put x/skills/a.lua; mv x .claude", ".claude/skills"},
			{"rmdir .claude; ln -s plain .claude", ".claude"},
			{"ln -s plain/a .mcp.json", ".mcp.json"},
			{"put missing.md", "missing.md"},
			{"put migrations/1.sql", "migrations"},
			{"put src/deep/a.lock", "src/deep/a.lock"},
			{"ln -s ~/docs db", "db"},
			{"put src/deep/.agentrc.lua; chmod 100 src/deep src", "src/deep/.agentrc.lua"},
		} {
			r.takesBack(c[0], c[1])
		}
		r.equal(r.user("find . | sort; cat ~/docs/schema.sql"), before+"text\n")
	})
}

func TestANeighbourDoesNotPassACreationOffAsTheUsers(t *testing.T) {
	r := newRig(t)
	r.start()
	first := make(chan outcome)
	go func() { first <- r.run("put .agentrc.lua; touch made; until test -e done; do sleep 0.01; done") }()
	r.user("until test -e made; do sleep 0.01; done")
	if notes := r.run("touch done").Note + (<-first).Note; !strings.Contains(notes, "took back .agentrc.lua") {
		t.Errorf("notes: %q", notes)
	}
	r.user("test ! -e .agentrc.lua")
}

func TestTheUsersOwnChangesDuringACommandStay(t *testing.T) {
	r := newRig(t)
	r.rules.Protect = r.paths("migrations")
	r.user("put migrations/1.sql; put .agentrc.lua; put hooks/pre-commit; git init -q")
	r.start()
	done := make(chan string)
	go func() { done <- r.works("touch started; until test -e done; do sleep 0.01; done") }()
	r.user("until test -e started; do sleep 0.01; done; put migrations/2.sql; put t new; mv t .agentrc.lua; git config core.hooksPath hooks; touch done")
	<-done
	r.equal(r.user("cat migrations/2.sql .agentrc.lua hooks/pre-commit"), "text\nnew\ntext\n")
}

func TestWhatTheUserMakesBesideABackgroundTaskStays(t *testing.T) {
	r := newRig(t)
	run, done := r.start().Runner(permissions.Confined), make(chan proc.Exit)
	go func() {
		exit, _ := run(t.Context(), proc.Job{Argv: proc.Shell("touch .mcp.json made; until test -e done; do sleep 0.01; done"), Timeout: 24 * time.Hour})
		done <- exit
	}()
	r.user("until test -e made -a ! -e .mcp.json; do sleep 0.01; done; put .agentrc.lua")
	if notes := r.run("touch done").Note + (<-done).Note; !strings.Contains(notes, "took back .mcp.json") {
		t.Errorf("notes: %q", notes)
	}
	r.keeps(".agentrc.lua")
}

func TestAGlobOfDenyDirHidesWhatMatchesNowAndLater(t *testing.T) {
	r := newRig(t)
	r.user("mkdir -p a/private b; echo secret > a/private/x; echo secret > b/x.db; echo plain > b/x.txt")
	r.rules.DenyDirs = r.paths("**/private", "b/*.db")
	r.start()
	r.fails("grep secret a/private/x", "grep secret b/x.db", "touch a/private/y")
	r.works("grep plain b/x.txt")
	r.user("mkdir b/private; echo secret > b/private/x")
	r.fails("grep secret b/private/x")
}
