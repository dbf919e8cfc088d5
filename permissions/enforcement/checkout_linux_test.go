package enforcement

import (
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/permissions"
)

// branched has a branch, other, on which a script has run.
func branched(t *testing.T, first, onOther string) *rig {
	r := newRepository(t, first)
	r.rules.Protect = r.paths("migrations")
	r.user("git switch -qc other; " + onOther + "; git add -A; git commit -qm other; git switch -q main; put b; git add b; git commit -qm b")
	return r
}

const addGuarded = "put .agentrc.lua; ln -s .agentrc.lua .agentrc.local.lua; put migrations/old/1.sql"

func TestWhatTheUserCommittedIsNotTakenBack(t *testing.T) {
	for line, top := range map[string]string{
		"git merge -q other": ".", "git rebase -q other": ".", "git switch -q other": ".", "git worktree add -q tree other": "tree",
	} {
		t.Run(line, func(t *testing.T) {
			r := branched(t, "true", addGuarded)
			r.works(line)
			r.equal(r.user("git -C "+top+" status --short"), "")
			r.keeps(top + "/.agentrc.lua")
		})
	}
}

func TestWhatOnlyLooksCommittedIsTakenBack(t *testing.T) {
	r := branched(t, "put notes", addGuarded+"; ln -s ../notes migrations/notes; mkdir linked; ln -s ../notes linked/.agentrc.lua")
	r.takesBack("put .agentrc.lua mine", ".agentrc.lua")
	r.takesBack("put sub/.agentrc.lua", "sub/.agentrc.lua")
	r.takesBack("put .agentrc.lua; ln .agentrc.lua second-name", ".agentrc.lua")
	r.takesBack("put migrations/old/1.sql; put migrations/2.sql", "migrations")
	r.takesBack("put notes mine; git restore -s other linked", "linked/.agentrc.lua")
	r.takesBack("git switch -qc mine; put .agentrc.lua mine; git add .agentrc.lua; git commit -qm mine", ".agentrc.lua")
	r.takesBack("git restore .agentrc.lua", ".agentrc.lua")
	r.takesBack("git replace other mine; git restore .agentrc.lua", ".agentrc.lua")
	r.takesBack(`object() { git --no-replace-objects rev-parse $1^{tree} | sed 's,..,.git/objects/&/,'; }
		git restore .agentrc.lua; cp -f $(object mine) $(object other)`, ".agentrc.lua")
}

// refuses expects each line to be turned down for a path, with nothing changed.
func (r *rig) refuses(path string, lines ...string) {
	r.Helper()
	const look = "git status --short --branch; git stash list; git rev-parse HEAD"
	before := r.user(look)
	for _, line := range lines {
		_, err := r.start().Runner(permissions.Confined)(r.Context(), proc.Job{Argv: proc.Shell(line)})
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), "unsandboxed = true") {
			r.Errorf("%s: %v", line, err)
		}
	}
	r.equal(r.user(look), before)
}

func TestAStashIsNeverHalfMade(t *testing.T) {
	r := newRepository(t, "put .agentrc.lua; put sub/c; put .env $SECRET")
	r.user("put a mine; put .agentrc.lua mine")
	r.refuses(".agentrc.lua", "git stash", "git stash push -m wip && true", "cd sub && git stash -q", "cd / && git -C "+r.Dir+" stash save wip")
	r.works("git stash list; git stash push -q a; git stash pop -q; git stash -q -- a; git stash pop -q")
	r.user("git stash -q")
	r.refuses(".agentrc.lua", "git stash pop", "git stash apply 0")
	r.user("put a mine; put .agentrc.local.lua")
	r.refuses(".agentrc.local.lua", "git stash -u")
	r.works("git stash -q; git stash pop -q")
	r.user("put .env $SECRET-rotated")
	r.refuses(".env", "git stash")
}

func TestACheckoutIsNeverHalfMade(t *testing.T) {
	r := branched(t, "put .agentrc.lua; put migrations/1.sql", "put .agentrc.lua new; put migrations/2.sql; put a new")
	r.user("git remote add origin nowhere; git update-ref refs/remotes/origin/far other")
	r.refuses(".agentrc.lua, migrations/2.sql", "git checkout other", "git checkout -qb t origin/far", "git switch far", "git switch -",
		"git merge -m text other", "git rebase other", "git reset --keep other", "git cherry-pick other")
	r.works("git checkout -q other -- a; git reset -q; git checkout -q a; git switch -qc far; git reset -q --soft other; git reset -q main")
	r.user("put .agentrc.lua mine")
	r.works("git switch -q main")
	r.works("git checkout -q far")
}
