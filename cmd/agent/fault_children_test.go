package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// crashingMain is the program beside a goroutine that nothing guards, and that panics on SIGUSR1.
func crashingMain() {
	crash := make(chan os.Signal, 1)
	signal.Notify(crash, syscall.SIGUSR1)
	go func() {
		<-crash
		panic("on purpose")
	}()
	main()
}

// family is a command whose descendants try to stay. Each adds its id to the file $1.
const family = `#!/bin/bash
trap '' TERM HUP INT
nohup sleep 60 >/dev/null 2>&1 & echo $! >>$1
(env -i sleep 60 & echo $! >>$1)
[ "$(uname)" = Linux ] && set -m
sleep 60 & echo $! >>$1
echo $$ >>$1
[ "$2" = leave ] || until [ -e $1.over ] || ((SECONDS > 60)); do sleep 0.1; done
`

// stubbornServer is an MCP server behind a shell that outlasts the end of its input.
const stubbornServer = `#!/bin/bash
./family server leave >/dev/null </dev/null
echo $$ >>server
mcp-test
exec sleep 60
`

// busyRig gets an agent to have children of every kind at once.
func busyRig(t *testing.T) *rig {
	r := newRig(t, shell("./family left leave"), call("spawn_background", "command", "./family task"), shell("./family command"))
	r.write("family", family)
	r.write("stubborn", stubbornServer)
	r.write("~/.agentrc.lua", `allow_commands "./family *"; mcp_server "s" { command = "./stubborn", timeout = 60 }`)
	return r
}

// awaitChildren returns, by id, the names of the files in which a busyRig's children have shown up.
func (r *rig) awaitChildren() map[int]string {
	r.Helper()
	children := map[int]string{}
	for _, name := range []string{"server", "left", "task", "command"} {
		testkit.Eventually(r, "the "+name+" runs", func() bool { return strings.Count(r.read(name), "\n") >= 4 })
		for field := range strings.FieldsSeq(r.read(name)) {
			pid, err := strconv.Atoi(field)
			testkit.Must(r, err)
			children[pid] = name
		}
	}
	return children
}

func (r *rig) wantEnded(children map[int]string) {
	r.Helper()
	for pid, name := range children {
		testkit.Eventually(r, fmt.Sprintf("process %d, of the %s, ends", pid, name), func() bool { return !testkit.Running(pid) })
	}
}

// wantResumes checks that the last session goes on, and returns the request that it makes.
func (r *rig) wantResumes() *llmtest.Request {
	r.Helper()
	if stdout, stderr, status := r.run("--continue", "-p", "again"); status != 0 || stdout != "done\n" {
		r.Fatalf("the session does not resume: status %d, %q, %s", status, stdout, stderr)
	}
	return r.last()
}

func TestNoChildOutlivesASignal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		signal syscall.Signal
		status int
		result string
	}{
		{syscall.SIGINT, exitInterrupted, "interrupted"},
		{syscall.SIGTERM, exitInterrupted, "interrupted"},
		{syscall.SIGHUP, exitInterrupted, "interrupted"},
		{syscall.SIGQUIT, 2, "outcome unknown"},
		{syscall.SIGKILL, -1, "outcome unknown"},
	} {
		t.Run(c.signal.String(), func(t *testing.T) {
			t.Parallel()
			r := busyRig(t)
			cmd := r.start(r.command("-p", "go"))
			children := r.awaitChildren()
			testkit.Must(t, cmd.Process.Signal(c.signal))
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("status %d, want %d", cmd.ProcessState.ExitCode(), c.status)
			}
			r.wantEnded(children)
			r.write("~/.agentrc.lua", "")
			r.wantIn(r.wantResumes().ToolResults[2], c.result)
		})
	}
}

func TestNoChildOutlivesTheTerminal(t *testing.T) {
	t.Parallel()
	r := busyRig(t)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	children := r.awaitChildren()
	c.HangUp()
	c.Wait()
	r.wantEnded(children)
	r.write("~/.agentrc.lua", "")
	r.wantIn(r.wantResumes().ToolResults[2], "interrupted")
}

func TestACrashInAnyGoroutineRestoresTheTerminalAndEndsTheChildren(t *testing.T) {
	t.Parallel()
	for said, cause := range map[string]syscall.Signal{"panic: on purpose": syscall.SIGUSR1, "SIGSEGV": syscall.SIGSEGV} {
		t.Run(said, func(t *testing.T) {
			t.Parallel()
			r := busyRig(t)
			// The modes must be back by the time of death, when a shell reads them.
			cmd := exec.Command("sh", "-c", `stty -g >before; sh -c 'echo $$ >pid; exec crashing-agent'; status=$?; stty -g >after; exit $status`)
			cmd.Dir, cmd.Env = r.project, r.env
			c := console{termtest.Start(t, cmd, 100, 40)}
			c.idle()
			c.Type("go" + termtest.Enter)
			children := r.awaitChildren()
			c.shows("./family command")
			testkit.Must(t, syscall.Kill(r.awaitPid(), cause))
			if status := c.Wait(); status != 2 || !c.Restored() || r.read("after") != r.read("before") {
				t.Errorf("status %d, terminal restored: %v, modes %s, once %s", status, c.Restored(), r.read("after"), r.read("before"))
			}
			r.wantIn(c.Raw(), said)
			r.wantEnded(children)
			r.write("~/.agentrc.lua", "")
			r.wantIn(r.wantResumes().ToolResults[2], "outcome unknown")
		})
	}
}

// In the sandbox ids mean nothing outside, so the children hold a named pipe open instead.
func TestNothingInTheSandboxOutlivesAKill(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell(`exec 3>held; command -v setsid && setsid -f sleep 60; ./family left leave; ./family command`))
	r.needSandbox()
	r.write("family", family)
	r.bash("git init -q")
	testkit.Must(t, syscall.Mkfifo(r.path("held"), 0o600))
	held, err := syscall.Open(r.path("held"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	testkit.Must(t, err)
	defer func() { _ = syscall.Close(held) }()
	released := func() bool {
		_, err := syscall.Read(held, make([]byte, 1))
		return err == nil
	}
	cmd := r.start(r.command("--mode", "auto", "-p", "go"))
	testkit.Eventually(t, "the command runs", func() bool { return strings.Count(r.read("command"), "\n") == 4 })
	if released() {
		t.Fatal("nothing holds the pipe")
	}
	testkit.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	testkit.Eventually(t, "all in the sandbox has ended", released)
	if left := r.bash("ls -A | xargs"); left != ".git command family held left\n" {
		t.Errorf("the project holds %s", left)
	}
	r.wantIn(r.wantResumes().ToolResults[0], "outcome unknown")
}
