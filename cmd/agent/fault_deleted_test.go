package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

func TestASignalThatWasIgnoredAtTheStartStaysIgnored(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("./work"), says("done"))
	r.write("work", "#!/bin/sh\necho $$ >pid; until [ -e go ]; do sleep 0.05; done; touch ended\n")
	cmd := exec.Command("sh", "-c", `trap "" HUP INT; exec agent --mode auto --no-sandbox -p go`)
	cmd.Dir, cmd.Env = r.project, r.env
	r.start(cmd)
	for _, pid := range []int{r.awaitPid(), cmd.Process.Pid} {
		testkit.Must(t, syscall.Kill(pid, syscall.SIGHUP))
		testkit.Must(t, syscall.Kill(pid, syscall.SIGINT))
	}
	r.write("go", "")
	if err := cmd.Wait(); err != nil || !r.exists("ended") {
		t.Errorf("%v, after %q", err, r.last().ToolResults)
	}
}

func TestStartingInADeletedFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const gone = `mkdir gone; cd gone; rmdir ../gone; `
	for _, args := range []string{"-p hi", "check", "sessions", "run w.lua"} {
		r.wantIn(r.bash(gone+"agent "+args+" || echo status $?"), "no longer exists; cd", "status 2")
	}
	r.wantIn(r.bash(gone+"agent --help; agent --version; agent -C ~ -p hi"), "--trajectory-out", version)
}

func TestTheDataFolderDeletedInMidTurn(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"edit", "auto"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			var r *rig
			steps := []llmtest.Step{
				call("read_file", "path", "older"), writes("older", "changed"), writes("a", "first"), shell("./make b"), shell("seq 20000"),
				writes("a", "second"), shell("./make c"), shell("seq 20000"), shell("./make b"), says("done"),
			}
			r = newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
				if len(request.ToolResults) == 5 {
					if err := os.RemoveAll(r.path(dataDir)); err != nil {
						t.Error(err)
					}
				}
				return steps[len(request.ToolResults)]
			}))
			if mode == "auto" {
				r.needSandbox()
			}
			r.write("make", "#!/bin/sh\nkept=$(mktemp) && echo made >$kept && cat $kept >>$1 && rm $kept && echo worked\n")
			r.write("older", "as it was")
			r.bash(commitAll)
			r.write("~/.agentrc.lua", `allow_commands { "./make *", "seq *" }
				on("after_tool_use", function() agent.store.set("calls", agent.store.get("calls", 0) + 1) end)`)
			stdout, stderr, status := r.run("--session", "s", "--mode", mode, "-p", "before the loss")
			if status != 0 || stdout != "done\n" || strings.Count(stderr, "was deleted, and has been written anew") != 1 {
				t.Fatalf("status %d, %q, %s", status, stdout, stderr)
			}
			r.wantNotIn(stderr+strings.Join(r.last().ToolResults, "\n"), "no such file", "No such file")
			r.wantText(r.read("a")+r.read("b")+r.read("c"), "secondmade\nmade\nmade\n")
			r.wantIn(r.runTo(0, "sessions", "show", "s"), "before the loss", "first", "second", "done")

			// The copy of one file went with the folder. Undo names that file, and leaves it whole.
			stdout, stderr, _ = r.run("--session", "s", "-p", "/undo")
			r.wantIn(stdout+stderr, "its old content was not kept or has expired: older")
			r.wantText(r.read("older"), "changed")
		})
	}
}
