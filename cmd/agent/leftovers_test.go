package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

// killAt runs the agent until a file that matches the pattern exists.
func (r *rig) killAt(pattern string, cmd *exec.Cmd) {
	r.Helper()
	r.start(cmd)
	testkit.Eventually(r, pattern+" exists", func() bool { return len(r.matching(pattern)) > 0 })
	testkit.Must(r, cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
}

func (r *rig) matching(pattern string) []string {
	found, err := filepath.Glob(r.path(pattern))
	testkit.Must(r, err)
	return found
}

func (r *rig) wantNone(pattern string) {
	r.Helper()
	if found := r.matching(pattern); len(found) > 0 {
		r.Errorf("left behind: %q", found)
	}
}

const approvesAll = `on("permission_request", function() approve() end)`

const stallsWithoutWork = `verify { "test -e new || { touch ~/trying; sleep 20; }; false", attempts = 0, revert = true }`

func TestAResumeBringsBackWorkThatATrialHadTakenOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("edit_file", "path", "a", "old_string", "old", "new_string", "work"), writes("new", "work"), says("done"))
	r.write("a", "old")
	r.write("~/.agentrc.lua", stallsWithoutWork)
	r.killAt("~/trying", r.command("--mode", "edit", "-p", "go"))
	r.wantText(r.read("a"), "old")

	r.wantIn(r.runIn(".", "-c", "-p", "/diff"), "Brought back: a, new.", "+work")
	r.wantText(r.read("a")+r.read("new"), "workwork")
	r.wantNotIn(r.runIn(".", "-c", "-p", "/undo"), "Brought back", "someone else")
	r.wantText(r.read("a"), "old")
	r.wantNone("new")
}

func TestWhatChangedSinceAKilledTrialIsLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("new", "work"), writes("other", "work"), says("done"))
	r.write("~/.agentrc.lua", stallsWithoutWork)
	r.killAt("~/trying", r.command("--mode", "edit", "-p", "go"))
	r.write("new", "mine")
	r.wantIn(r.runIn(".", "-c", "-p", "/diff"), "Not all of that", "someone else changed them: new")
	r.wantText(r.read("new")+r.read("other"), "minework")
}

func TestARevertThatWasSettledStays(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("new", "work"), says("done"))
	r.write("~/.agentrc.lua", `verify { "test ! -e new", attempts = 0, revert = true }`)
	r.runTo(3, "--mode", "edit", "-p", "go")
	r.runIn(".", "-c", "-p", "/diff")
	r.wantNone("new")
}

func TestNoSessionLeavesOnlyThePatchThatItNames(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	r.write("~/tmp/mine", "")
	r.write("a", "to be copied")
	r.env = append(r.env, "TMPDIR="+r.path("~/tmp"))
	failWith := func(check string) string {
		r.write("~/.agentrc.lua", `verify { "`+check+`", attempts = 0, revert = true }`)
		r.model.Push(shell("seq 100000; touch /tmp/x ~/.cache/x "+strings.Fields(check)[0]), says("done"))
		_, stderr, _ := r.run("--mode", "auto", "--no-session", "-p", "go")
		return stderr
	}
	r.write("~/.cache/mine", "")
	r.wantIn(failWith("false"), "so they were kept")
	r.wantNone("~/tmp/agent*")

	stderr := failWith("test ! -e test")
	left := r.matching("~/tmp/*/*")
	if len(left) != 1 || !strings.Contains(stderr, filepath.Base(left[0])) {
		t.Errorf("%q are left, after:\n%s", left, stderr)
	}
	r.wantNone("~/.local/share/agent/*")
}

func TestNoSessionClearsUpAfterAKilledRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch running; sleep 20"))
	r.write("~/tmp/agent-mine/notes", "")
	r.write("~/.agentrc.lua", approvesAll)
	r.env = append(r.env, "TMPDIR="+r.path("~/tmp"))
	running := r.start(r.command("--mode", "edit", "--no-session", "-p", "go"))
	testkit.Eventually(t, "the command runs", func() bool { return r.exists("running") })
	r.runIn(".", "--no-session", "-p", "/diff")
	if left := r.matching("~/tmp/*/workspaces"); len(left) != 1 {
		t.Fatalf("the run that goes on has %q", left)
	}
	testkit.Must(t, running.Process.Kill())
	_ = running.Wait() // it was killed
	r.runIn(".", "--no-session", "-p", "/diff")
	r.wantText(strings.Join(r.matching("~/tmp/*/*"), " "), r.path("~/tmp/agent-mine/notes"))
}

func TestDeletingASessionRemovesTheWorktreeOfAKilledRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("a", "a")
	r.bash("git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm first")
	const rc = approvesAll + ` skill "go" { run = function() agent.run("go", { worktree = true }) end }`
	r.write("~/.agentrc.lua", rc)
	for _, id := range []string{"first", "second", "third"} {
		r.model.Push(shell("touch " + id + "; sleep 20"))
		r.killAt("~/.cache/agent/worktrees/*/"+id, r.command("--session", id, "--mode", "edit", "-p", "/go"))
	}
	r.runIn(".", "sessions", "rm", "second")
	r.wantNone("~/.cache/agent/worktrees/*/second")
	if left := r.matching(".git/worktrees/*"); len(left) != 2 {
		t.Errorf("git knows of %q", left)
	}

	r.write("~/.agentrc.lua", `set { keep_sessions = 1 }`)
	r.model.Push(says("hello"))
	r.runIn(".", "-p", "hi")
	r.wantNone("~/.cache/agent/worktrees")
	r.wantNone(".git/worktrees")
}
