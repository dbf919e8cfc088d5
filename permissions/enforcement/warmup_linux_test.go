package enforcement

import (
	"os"
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/internal/testkit"
	"agentrc/permissions"
)

func noTemp() string { return "" }

func TestWhatAppearsAfterTheWarmUpIsGuardedAndKept(t *testing.T) {
	r := newRepository(t, "mkdir -p deep/{1..200}; put old.key $SECRET")
	r.start().WarmUp(noTemp)
	testkit.Eventually(t, "the sandbox has taken its caches", func() bool {
		_, err := os.Stat(r.abs("~/.cache/agent/sandbox"))
		return err == nil
	})
	r.user("sleep 0.2; put deep/150/new.key $SECRET; put .agentrc.lua")
	r.equal(r.works("cat .agentrc.lua"), "text\n")
	r.hides("old.key", "deep/150/new.key")
	r.keeps(".agentrc.lua", ".git/config")
}

func TestACommandWaitsForTheWarmUp(t *testing.T) {
	r := newRepository(t, "put a.key $SECRET")
	r.start().WarmUp(noTemp)
	r.hides("a.key")
	r.takesBack("put .agentrc.lua", ".agentrc.lua")
}

func TestALateWarmUpExcusesNothing(t *testing.T) {
	r := newRepository(t, "true")
	r.works("(until test -e go; do sleep 0.01; done; put .git/commondir x; touch done) >/dev/null 2>&1 &")
	r.user("touch go; until test -e done; do sleep 0.01; done")
	r.box.WarmUp(noTemp)
	if got := r.run("true"); !strings.Contains(got.Note, ".git/commondir") {
		t.Errorf("%+v", got)
	}
}

func TestCloseEndsTheWarmUp(t *testing.T) {
	r := newRig(t)
	r.start().WarmUp(noTemp)
	r.box.Close()
	// Only a slot that was given back is taken again.
	r.box = nil
	r.works("true")
	r.equal(r.user("ls -d ~/.cache/agent/sandbox/*/ | wc -l"), "1\n")
}

func TestASandboxThatHasWorkedIsTriedAgainOnlyAfterAChangeOrAFailure(t *testing.T) {
	r := newRig(t)
	r.start()
	r.user(`put ~/bin/bwrap "#!/bin/sh
echo >>$HOME/tries; test -e $HOME/broken || exec $(which bwrap) \"\$@\""; chmod +x ~/bin/bwrap`)
	r.environ[0] = strings.Replace(r.environ[0], "PATH=", "PATH="+r.abs("~/bin")+":", 1)
	for range 2 {
		r.box = nil
		r.start()
	}
	r.equal(r.user("wc -l <~/tries; touch ~/broken"), "1\n")
	if _, err := r.box.Runner(permissions.Confined)(t.Context(), proc.Job{Argv: proc.Shell("true")}); err == nil {
		t.Error("a command ran with no sandbox")
	}
	if err := sandbox.New(r.Dirs, r.box.Bounds, r.launcher).Check(); err == nil {
		t.Error("the next start did not try the sandbox")
	}
}
