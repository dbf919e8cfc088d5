package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

func TestAReloadKeepsTheSandboxUnlessItsRulesChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell(`sleep 600 & echo $! > pid`), says("one"))
	r.needSandbox()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does one command see another's processes")
	}
	c := r.repl("--mode", "auto")
	c.say("start", "one")
	const probe = `kill -0 "$(cat pid)" && grep -c sleep "/proc/$(cat pid)/cmdline" && echo "still $((6*7))"`
	r.model.Push(shell(probe), says("two"), shell(probe), says("three"))
	c.say("/reload", "Reloaded")
	c.say("look", "two")
	r.wantIn(r.last().ToolResults[1], "still 42")
	r.wantNotIn(r.told(), "afresh")

	r.write("~/.agentrc.lua", `protect "locked"`)
	c.say("/reload", "Reloaded 1 file")
	c.say("look", "three")
	r.wantNotIn(r.last().ToolResults[2], "still 42")
	r.wantIn(r.told(), "afresh")
}

func TestAReplacedSandboxIsClosed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	if runtime.GOOS != "linux" {
		t.Skip("it counts descriptors in /proc")
	}
	c := r.repl("--mode", "auto")
	var held []int
	for round := range 5 {
		r.write("~/.agentrc.lua", fmt.Sprintf(`protect "locked%d"`, round))
		over := fmt.Sprint("round ", round, " is over")
		r.model.Push(shell("ls"), shell("touch made"), says(over))
		c.Type("/reload" + termtest.Enter)
		testkit.Eventually(t, "the reload ends", func() bool { return strings.Count(c.Text(), "Reloaded") > round })
		c.say("go", over)
		open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", c.Pid()))
		testkit.Must(t, err)
		held = append(held, len(open))
	}
	if held[4] > held[1]+8 {
		t.Errorf("descriptors after each round: %v", held)
	}
}

func TestAReloadTriesABrokenSandboxAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	if runtime.GOOS != "linux" {
		t.Skip("only bubblewrap can be made to fail")
	}
	r.write("~/bin/bwrap", "#!/bin/sh\nexit 1\n")
	r.env = append(r.env, "PATH="+r.path("~/bin")+":"+strings.TrimSpace(r.bash("echo $PATH")))
	c := r.repl()
	c.say("/mode auto", "does not work here")
	testkit.Must(t, os.Remove(r.path("~/bin/bwrap")))
	c.say("/reload", "Reloaded")
	c.say("/mode auto", "Mode: auto")
}

func TestAHooksMessageOutlastsAReload(t *testing.T) {
	t.Parallel()
	for rest, outcome := range map[string]string{"": "Reloaded", `error "oops"`: "old configuration"} {
		r := newRig(t, call("spawn_background", "command", "until [ -e loading ]; do sleep 0.02; done"), says("started"))
		r.write("~/.agentrc.lua", `approve_tools "spawn_background"
			on("task_done", function() agent.send "from the hook" fs.write("sent", "") end)`)
		c := r.repl("--mode", "auto", "--no-sandbox")
		c.say("go", "started")
		r.model.Push(says("heard"))
		r.write("~/.agentrc.lua", `sh "touch loading; until [ -e sent ]; do sleep 0.02; done" `+rest)
		c.Type("/reload" + termtest.Enter)
		c.WaitFor(outcome)
		c.WaitFor("heard")
		r.wantIn(r.told(), "from the hook")
	}
}

func TestAnInterruptedMessageIsNotTakenForACommand(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("first"))
	r.write("~/.agentrc.lua", `on("turn_end", function() agent.send "/clear" sh "touch waiting; sleep 600" end)`)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	testkit.Eventually(t, "the hook runs", func() bool { return r.exists("waiting") })
	c.Type("\x03")
	c.awaits("you> /clear")
	if !strings.Contains(c.Text(), "Interrupted") {
		t.Errorf("got\n%s", c.Text())
	}
}
