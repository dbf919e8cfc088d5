package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/fingerprint"
	"agentrc/internal/testkit"
)

// afterATurn leaves the session s, which has changed a.txt, made b.txt and read c.txt in the repository ~/old.
func afterATurn(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, call("read_file", "path", "c.txt"), call("edit_file", "path", "a.txt", "old_string", "one", "new_string", "two"), writes("b.txt", "new"), says("done"))
	r.write("~/old/a.txt", "one")
	r.write("~/old/c.txt", "only read")
	r.bash("cd ~/old && git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm first")
	r.runIn("~/old", "--session", "s", "--mode", "edit", "-p", "CODEWORD")
	return r
}

// runIn starts the agent in a folder without naming that to it, and returns all that it prints.
func (r *rig) runIn(dir string, args ...string) string {
	r.Helper()
	cmd := r.command(args...)
	cmd.Dir = r.path(dir)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%q: %v: %s", args, err, printed)
	}
	return string(printed)
}

func (r *rig) wantTurn(dir string, done bool) {
	r.Helper()
	if r.exists(dir+"/b.txt") != done || (r.read(dir+"/a.txt") == "two") != done {
		r.Errorf("%s holds %q, and the turn's work should be there: %v", dir, r.read(dir+"/a.txt"), done)
	}
}

func TestSessionsFollowARenamedWorkspace(t *testing.T) {
	t.Parallel()
	r := afterATurn(t)
	if fingerprint.IdentityOf(r.path("~/old")) == "" {
		t.Skip("this file system keeps no birth times")
	}
	// What now has the old name is only a copy.
	r.bash("cd ~ && mv old new && cp -r new old")
	r.wantIn(r.runIn("~/new", "sessions"), "CODEWORD")
	r.wantIn(r.runIn("~/new", "--continue", "-p", "/undo"), "followed its workspace")
	r.wantTurn("~/new", false)
	r.wantTurn("~/old", true)

	r.bash("cd ~ && mv new newer")
	r.runIn("~/newer", "--resume", "s", "-p", "/redo")
	r.wantTurn("~/newer", true)
	r.model.Push(writes("c.txt", "it read this file, so it has seen it"), says("done"))
	r.runIn("~/newer", "--continue", "--mode", "edit", "-p", "more")
	r.wantIn(taskOf(r.last()), "CODEWORD", "Workspace: "+r.path("~/newer"))
	r.wantIn(r.read("~/newer/c.txt"), "has seen it")
}

func TestASessionFollowsAWorkspaceToAnotherDisk(t *testing.T) {
	t.Parallel()
	r := afterATurn(t)
	log, err := os.OpenFile(filepath.Join(r.path("~/.local/share/agent/sessions/s"), "events.jsonl"), os.O_APPEND|os.O_WRONLY, 0)
	testkit.Must(t, err)
	_, err = log.WriteString("a damaged line\n")
	testkit.Must(t, err)
	testkit.Must(t, log.Close())
	r.bash("cd ~ && mkdir disk && cp -a old disk/old && rm -rf old")
	r.wantIn(r.runIn("~/disk/old", "--continue", "-p", "/diff"), "agent --resume s -C .")
	r.runIn("~/disk/old", "--resume", "s", "-C", ".", "-p", "/undo")
	r.wantTurn("~/disk/old", false)
	r.runIn("~/disk/old", "--continue", "-p", "/redo")
	r.wantTurn("~/disk/old", true)
	r.wantIn(r.read("~/.local/share/agent/sessions/s/events.jsonl"), "\na damaged line\n")
}

func TestSessionsFollowALinkThatWasLeftBehind(t *testing.T) {
	t.Parallel()
	r := afterATurn(t)
	r.bash("cd ~ && cp -a old new && rm -rf old && ln -s new old")
	r.runIn("~/new", "--continue", "-p", "/undo")
	r.wantTurn("~/new", false)
}

func TestACopyNeverActsOnTheOriginal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ copy, flags string }{
		{"~/copy", "--resume s -C ."},
		{"~/copy", "--resume s"},
		{"~/copy", "--session s"},
		{"~/old/inner", "--resume s -C ."},
	} {
		r := afterATurn(t)
		r.bash("cd ~ && cp -r old spare && mv spare " + c.copy)
		command := func(line string) string { return r.runIn(c.copy, append(strings.Fields(c.flags), "-p", line)...) }
		r.wantIn(command("/undo"), "a fork of it")
		r.wantTurn(c.copy, false)
		r.wantTurn("~/old", true)
		command("/redo")
		r.wantTurn(c.copy, true)

		r.runIn("~/old", "--continue", "-p", "/undo")
		r.wantTurn("~/old", false)
		r.wantTurn(c.copy, true)
	}
}

func TestTrustDoesNotFollowASession(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("hello"))
	r.write("~/old/.agentrc.lua", `allow_commands "make"`)
	r.runIn("~/old", "trust")
	r.runIn("~/old", "--session", "s", "-p", "hi")
	r.bash("cd ~ && cp -r old copy")
	r.wantIn(r.lastError(2, "--resume", "s", "-C", r.path("~/copy"), "-p", "/diff"), "trust")
}
