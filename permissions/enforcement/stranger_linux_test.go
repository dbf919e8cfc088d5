package enforcement

import (
	"strings"
	"testing"

	"agentrc/permissions"
)

func TestReadOnlyGitRunsNothingThatARepositoryNames(t *testing.T) {
	const program = `'echo RAN >&2; false'`
	for name, c := range map[string]struct{ setUp, line string }{
		"monitor":   {"git config core.fsmonitor " + program, "git status"},
		"filter":    {"git config filter.x.clean " + program + "; git config filter.x.required true", "git diff"},
		"textconv":  {"git config diff.x.textconv " + program, "git log -p"},
		"driver":    {"git config diff.x.command " + program, "git diff"},
		"external":  {"git config diff.external " + program, "git diff"},
		"include":   {"git config -f more diff.external " + program + "; git config include.path ../more", "git diff"},
		"link":      {"git config diff.external " + program + "; mv .git/config c; ln -s ../c .git/config", "git diff"},
		"worktree":  {"git config extensions.worktreeConfig true; git config --worktree diff.external " + program, "git diff"},
		"nested":    {"mkdir n; cp -a .git .gitattributes a n; git -C n config diff.external " + program, "cd n && git diff"},
		"bare":      {"git clone -q --bare . b; git -C b config diff.external " + program, "cd b && git show --ext-diff"},
		"by secret": {"put .env; git add .env; git config diff.external " + program, "git diff"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.user(`git init -q; put a one; put .gitattributes 'a filter=x diff=x'; git add .; git commit -qm one
				git config 'odd.a"b\c.key' 'x"y\z ;'; put a two; ` + c.setUp)
			if !strings.Contains(r.user(c.line+" 2>&1 || true"), "RAN") {
				t.Fatal("it does not run outside either")
			}
			got := r.runIn(permissions.ConfinedReadOnly, c.line)
			if got.Code != 0 || strings.Contains(got.output, "RAN") || (got.Note == "") != (name == "monitor") {
				t.Errorf("%+v", got)
			}
			r.equal(r.runIn(permissions.ConfinedReadOnly, `git config 'odd.a"b\c.key'`).output, "x\"y\\z ;\n")
		})
	}
}

func TestReadOnlyGitRunsTheUsersOwnFilter(t *testing.T) {
	r := newRig(t)
	r.user(`git init -q; git config --global filter.lfs.required true
		git config --global filter.lfs.clean 'mkdir -p .git/lfs/tmp && cat >.git/lfs/tmp/$$ && tr a-z A-Z <.git/lfs/tmp/$$'
		put .gitattributes 'a filter=lfs'; put a one; git add .; git commit -qm one; put a two; rm -r .git/lfs/tmp
		git config filter.lfs.clean 'echo RAN'`)
	got := r.runIn(permissions.ConfinedReadOnly, "git diff")
	if got.Code != 0 || !strings.Contains(got.output, "-ONE\n+TWO\n") {
		t.Errorf("%+v", got)
	}
	r.equal(r.user("ls -A .git/lfs"), "")
}

func TestReadOnlyGitRunsTheUsersOwnDiffProgram(t *testing.T) {
	r := newRepository(t, "put a one; put .gitattributes 'a diff=upper'")
	r.user(`put a two; git config --global diff.upper.textconv 'tr a-z A-Z <'`)
	if got := r.runIn(permissions.ConfinedReadOnly, "git diff"); !strings.Contains(got.output, "-ONE\n+TWO\n") {
		t.Errorf("%+v", got)
	}
	r.user(`git config --global diff.external 'f() { cat "$2" "$5"; }; f'`)
	r.equal(r.runIn(permissions.ConfinedReadOnly, "git diff").output, "one\ntwo\n")
}
