package enforcement

import (
	"os"
	"testing"
)

// restart ends the sandbox, so that the next command has a new one.
func (r *rig) restart() {
	r.box.Close()
	r.box = nil
}

func (r *rig) moveTo(path string) {
	r.restart()
	r.Dir = r.abs(path)
	r.Workspace = r.Dir
}

func TestCachesAreWarmAndCannotBePoisoned(t *testing.T) {
	r := newRepository(t, "put a")
	const caches = "for c in ~/.cache/go-build ~/.cache/huggingface/hub ~/.npm/_cacache ~/go/pkg ~/.cargo ~/.m2/repository; do "
	r.user(caches + "put $c/d/a; put $c/b; done; put ~/.cache/other $SECRET; put ~/.cargo/credentials.toml $SECRET")
	r.user("git worktree add -q ../linked; mkdir ../other")
	const look = "find ~/.cache ~/.npm ~/go ~/.cargo ~/.m2 -name agent -prune -o -type f -printf '%p %m %s %T@\\n' | sort"
	before := r.user(look)
	r.works(caches + "grep -q text $c/d/a; echo poison >> $c/d/a; chmod 777 $c/b; rm $c/b; put $c/new; done")
	r.works("put ~/.cache/unknown/a; put ~/.gradle/daemon/a; put ~/.cache/pip/a")
	r.hides("~/.cache/other", "~/.cargo/credentials.toml")
	r.fails("mv ~/.cargo/credentials.toml ~/.cargo/x", "ls /dev/.sandbox/cache")
	r.equal(r.user(look), before)

	r.moveTo("../linked")
	r.works(caches + "grep -q poison $c/d/a; done; cat ~/.cache/unknown/a")
	r.moveTo("../other")
	r.works(caches + "test ! -e $c/new -a -e $c/b; done; test ! -e ~/.cache/unknown")
}

func TestTheUsersNewerIndexShowsThrough(t *testing.T) {
	r := newRig(t)
	r.user("put ~/.cache/pre-commit/db.db old")
	r.works("touch -d yesterday ~/.cache/pre-commit/db.db")
	r.restart()
	r.user("put ~/.cache/pre-commit/db.db new")
	r.equal(r.works("cat ~/.cache/pre-commit/db.db"), "new\n")
}

func TestALinkLeftInTheCacheIsNotMountedThrough(t *testing.T) {
	r := newRig(t)
	r.works("ln -s $PWD ~/.cache/huggingface; ln -s $PWD/made ~/.cache/pip; mkdir ~/.m2/settings.xml")
	r.restart()
	r.user("put ~/.cache/huggingface/hub/a; put ~/.cache/pip/a; put ~/.m2/settings.xml")
	r.works("cat ~/.cache/huggingface/hub/a ~/.cache/pip/a ~/.m2/settings.xml")
	r.equal(r.user("ls -A"), "")
}

func TestCachesWorkWhereNoneCanBeKept(t *testing.T) {
	r := newRig(t)
	r.user("put ~/.cache/agent; put ~/.cache/go-build/a")
	r.works("cat ~/.cache/go-build/a; put ~/.cache/go-build/b")
	if _, err := os.Stat(r.abs("~/.cache/go-build/b")); err == nil {
		t.Error("the write reached the user's cache")
	}
}
