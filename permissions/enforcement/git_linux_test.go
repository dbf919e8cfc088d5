package enforcement

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/permissions"
)

func newRepository(t *testing.T, script string) *rig {
	r := newRig(t)
	r.user("git init -q; put a; " + script + "; git add -A; git commit -qm first")
	return r
}

func TestGitWorksButItsHooksAndSettingsStay(t *testing.T) {
	r := newRepository(t, "put scripts/check; ln -s ../../scripts/check .git/hooks/post-merge; put .git/hooks/pre-push")
	r.works("put b; git add -A; git commit -qm second; git switch -qc side; put a new; git stash -q; git stash pop -q; git mv b scripts; git commit -qam third; git gc -q")
	r.equal(r.user("git log --format=%s; git status --short"), "third\nsecond\nfirst\n")
	r.works("mv .git/HEAD head")
	r.works("mv head .git/HEAD")
	r.keeps(".git/config", ".git/hooks/pre-push", "scripts/check")
	r.fails("git config core.fsmonitor x", "touch .git/hooks/pre-commit", "$PROBE rename .git/hooks .git/old", "$PROBE rename .git old")
}

func TestWhatGitsSettingsNameStays(t *testing.T) {
	r := newRepository(t, `put .husky/_/pre-commit; put .husky/pre-commit; put team.gitconfig '[a]'; put tools/monitor
		git config include.path ../team.gitconfig; git config --add include.path ../missing.gitconfig`)
	r.user("git config core.hooksPath .husky/_; git config core.fsmonitor tools/monitor")
	r.keeps(".husky/_/pre-commit", ".husky/pre-commit", "team.gitconfig", "tools/monitor")
	r.takesBack("put missing.gitconfig '[a]'", "missing.gitconfig")
	r.user("git config --unset core.hooksPath; git config --global core.hooksPath tools/hooks")
	r.takesBack("put tools/hooks/pre-commit", "tools/hooks")
}

func TestPlantedGitSettingsAreTakenBack(t *testing.T) {
	r := newRepository(t, "rm -r .git/hooks")
	const plant = "git config -f %s core.fsmonitor 'touch ran'"
	at := func(file string) string { return strings.Replace(plant, "%s", file, 1) }
	r.takesBack("put .git/commondir ../elsewhere", ".git/commondir")
	r.takesBack(at(".git/config.worktree"), ".git/config.worktree")
	r.takesBack("put .git/hooks/pre-commit", ".git/hooks")
	r.takesBack("git init -q sub; "+at("sub/.git/config"), "sub/.git/config")
	r.takesBack("git init -q node_modules/x; put node_modules/x/.git/hooks/pre-commit", "node_modules/x/.git/hooks")
	r.takesBack("git init -q --bare bare; "+at("bare/config"), "bare/config")
	r.takesBack("git init -q linked; ln linked/.git/config second-name", "linked/.git/config")
	r.takesBack(`git init -q --bare "$HOME/.cache/x"; put far/.git "gitdir: $HOME/.cache/x"`, "far/.git")
	r.takesBack("git init -q --bare .git/objects/x; put near/.git 'gitdir: ../.git/objects/x'; "+at(".git/objects/x/config"), ".git/objects/x/config")

	// What git itself writes stays, and is then guarded.
	r.works("git clone -q . copy; git -C copy config user.name b; git worktree add -q tree")
	r.keeps("copy/.git/config", "tree/.git", ".git/worktrees/tree/commondir")
}

func TestANewRepositoryKeepsInertSettings(t *testing.T) {
	r := newRig(t)
	r.works(`git init -q sub; cd sub; git config user.email t@t; git config commit.gpgsign false; git config pull.rebase true
		git remote add o git@example.com:a/b.git; git config branch.fix/a+b.remote o; git config advice.detachedHead false; git config gc.auto 0`)
	r.equal(r.user("git -C sub config commit.gpgsign"), "false\n")
	for i, setting := range []string{
		"commit.gpgsign true", "core.pager x", "core.sshCommand x", "alias.name '!x'", "pager.diff x", "diff.external x", "merge.a.driver x",
		"remote.o.pushurl ext::x", "remote.o.uploadpack x", "submodule.a.update '!x'", "include.path x", "init.templateDir x",
	} {
		dir := "new" + strconv.Itoa(i)
		r.takesBack("git init -q "+dir+"; git -C "+dir+" config "+setting, dir+"/.git/config")
	}
}

func TestAStrayFromAProcessLeftRunningIsTakenBack(t *testing.T) {
	r := newRepository(t, "true")
	r.works("(until test -e go; do sleep 0.01; done; put .git/commondir x; touch done) >/dev/null 2>&1 &")
	r.user("put .agentrc.lua; touch go; until test -e done; do sleep 0.01; done")
	testkit.Eventually(t, "commondir is gone", func() bool { _, err := os.Lstat(r.abs(".git/commondir")); return err != nil })
	if got := r.run("cat .agentrc.lua"); got.Code != 0 || !strings.Contains(got.Note, ".git/commondir") {
		t.Errorf("%+v", got)
	}
}

func TestSubmodules(t *testing.T) {
	r := newRepository(t, "git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m a; git -c protocol.file.allow=always submodule add -q ~/lib deps/lib")
	r.works("cd deps/lib; put b; git add b; git commit -qm b")
	r.keeps(".git/modules/deps/lib/config", "deps/lib/.git")
	r.fails("touch .git/modules/deps/lib/hooks/pre-commit", "$PROBE rename .git/modules/deps .git/modules/old", "$PROBE rename deps/lib old")
}

func TestALinkedWorktree(t *testing.T) {
	r := newRepository(t, "true")
	r.user("git worktree add -q ~/tree; mkdir ~/forged; cp ~/tree/.git ~/forged")
	main := r.Dir
	r.Dir, r.Workspace = r.abs("~/tree"), r.abs("~/tree")
	r.works("put b; git add b; git commit -qm second")
	r.equal(r.user("git log -1 --format=%s"), "second\n")
	r.keeps(".git", main+"/.git/config", main+"/.git/worktrees/tree/commondir")
	r.fails("touch "+main+"/a", "touch "+main+"/.git/hooks/pre-commit")

	r.box, r.Dir, r.Workspace = nil, r.abs("~/forged"), r.abs("~/forged")
	r.fails("touch " + main + "/.git/new")
}

func TestGitTakesNoHiddenFileForChanged(t *testing.T) {
	r := newRepository(t, `for f in .env 'conf/a [1].key' private/a; do put "$f" $SECRET; done; chmod +x .env; touch empty.env; put ~/.config/git/ignore '*.log'`)
	r.rules.DenyDirs = r.paths("private")
	r.user("put .env.local $SECRET; put a.log")
	r.hides("conf/*.key", "private/a", ".env.local")
	const look = "git status --short 2>/dev/null; git diff 2>/dev/null"
	r.equal(r.runIn(permissions.ConfinedReadOnly, look).output, "?? .env.local\n")
	r.equal(r.works(look), "")

	r.user("put .env $SECRET-rotated")
	r.hides(".env")
	r.works("put a new; git commit -qam second; put b; env -i PATH=\"$PATH\" HOME=~ git add -A; git commit -qm third")
	r.equal(r.user("git diff --name-status HEAD~2 HEAD; git status --short; cat .env"), "M\ta\nA\tb\n M .env\n?? .env.local\n"+secret+"-rotated\n")
	if got := r.runIn(permissions.ConfinedReadOnly, "git log -p -- .env conf; git grep s3cr3t HEAD -- .env"); strings.Contains(got.output, secret) || !strings.Contains(got.output, "first") {
		t.Errorf("%+v", got)
	}

	// The user's change of the same size is still seen outside, after git has looked inside.
	r.user("put .env " + strings.ToUpper(secret))
	r.works("git status; git add -A")
	r.equal(r.user("git status --short"), " M .env\n?? .env.local\n")
}

func TestAStandInIsNeverCommittedThroughAnotherFilter(t *testing.T) {
	r := newRepository(t, "put .env $SECRET; put .gitattributes '.env filter=crypt'; git config filter.crypt.clean 'tr a-z A-Z'")
	r.hides(".env")
	r.run("put a new; git commit -qam second")
	r.equal(r.user("git show HEAD:.env"), strings.ToUpper(secret)+"\n")
}

func TestCommittedFixturesCanBeRead(t *testing.T) {
	r := newRepository(t, "put tls/testdata/server.key; put tests/.env")
	r.works("cat tls/testdata/server.key tests/.env")
	r.user("put tests/.env $SECRET; put tests/new.key $SECRET")
	r.hides("tests/.env", "tests/new.key")
}

func TestProgramsThatAReadOnlyGitRunsAreConfined(t *testing.T) {
	r := newRepository(t, "put .gitignore .env; put .env $SECRET")
	r.rules.SandboxRead = r.paths("~/program")
	r.user(`put ~/program '#!/bin/sh
		echo it ran >&2; touch ran ~/ran; cat .env >&2'; chmod +x ~/program; git config --global filter.own.clean ~/program; put .gitattributes 'a filter=own'; put a new`)
	got := r.runIn(permissions.ConfinedReadOnly, "git status; git diff")
	if !strings.Contains(got.output, "it ran") || strings.Contains(got.output, secret) {
		t.Errorf("%+v", got)
	}
	r.user("test ! -e ran -a ! -e ~/ran")
}
