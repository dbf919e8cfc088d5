package main

import (
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/termtest"
)

// inShell starts an interactive shell that leaves the terminal's modes alone, and types line.
func (r *rig) inShell(line string) console {
	cmd := exec.Command("bash", "--norc", "--noprofile", "--noediting", "-i", "+o", "history")
	cmd.Dir, cmd.Env = r.project, append([]string{"PS1=$ ", "BASH_SILENCE_DEPRECATION_WARNING=1"}, r.env...)
	c := console{termtest.Start(r.TB, cmd, 100, 40)}
	c.awaits("$")
	c.Type(line + termtest.Enter)
	c.idle()
	return c
}

func TestCtrlZAndFg(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.inShell("agent")
	c.Type("draft")
	c.awaits("you> draft")
	c.Type(termtest.Ctrl('z'))
	c.WaitFor("Stopped")
	c.awaits("$")
	if !c.Restored() {
		t.Error("the shell did not get its modes back")
	}
	c.Type("fg" + termtest.Enter)
	c.awaits("you> draft")
	c.say(termtest.Left+"!", "done")
	r.wantIn(r.last().UserTexts[0], "draf!t")
	c.Type(termtest.Ctrl('d'))
	c.awaits("$")
	c.WaitRestored()
}

// faultyRandom panics once the file "crash" exists.
type faultyRandom struct{ io.Reader }

func (f faultyRandom) Read(into []byte) (int, error) {
	if _, err := os.Stat("crash"); err == nil {
		panic("on purpose")
	}
	return f.Reader.Read(into)
}

// faultyMain is the program on a standard library that can be made to panic.
func faultyMain() {
	rand.Reader = faultyRandom{rand.Reader}
	main()
}

func TestAPanicLeavesAWorkingTerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	cmd := exec.Command("faulty-agent")
	cmd.Dir, cmd.Env = r.project, r.env
	c := console{termtest.Start(t, cmd, 100, 40)}
	c.idle()
	r.write("crash", "")
	c.Type("/clear" + termtest.Enter) // a new session's id is random
	if status := c.Wait(); status != 2 || !c.Restored() {
		t.Errorf("status %d, terminal restored: %v", status, c.Restored())
	}
	r.wantIn(c.Text(), "\npanic: on purpose")
}

func TestPipedOutputEchoesOnceAndEndsWithThePipe(t *testing.T) {
	t.Parallel()
	r := waitingRig(t)
	c := r.inShell("agent | cat")
	c.Type("a message" + termtest.Enter)
	r.awaitPid()
	c.Type(termtest.Ctrl('c'))
	c.awaits("$") // the shell waits for the whole pipeline
	if count := strings.Count(c.Text(), "a message"); count != 1 {
		t.Errorf("the message shows %d times:\n%s", count, c.Text())
	}
}

func TestAFailedWriteEndsTheTurn(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, shell("./wait"))
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := r.command()
	cmd.Stdout = writer
	c := console{termtest.Start(t, cmd, 100, 40)}
	writer.Close()
	c.Type("go" + termtest.Enter)
	r.awaitPid()
	reader.Close()
	r.write("wait.next", "#!/bin/sh\nsleep 60\n")
	if err := os.Rename(r.path("wait.next"), r.path("wait")); err != nil {
		t.Fatal(err)
	}
	r.write("go-on", "")
	if status := c.Wait(); status != exitFailure {
		t.Errorf("status %d", status)
	}
	r.wantIn(c.Text(), "nothing more can be shown", "broken pipe")
}

func TestTheBellRingsAfterALongTurn(t *testing.T) {
	t.Parallel()
	const longTurn = 10 * time.Second
	// Side by side, so that the time passes only once.
	var finish []func()
	for _, test := range []struct {
		rc    string
		wait  bool
		bells int
	}{{"", false, 0}, {"", true, 1}, {"set { bell = false }", true, 0}} {
		r := waitingRig(t, shell("touch x"), says("over"))
		r.write("bell.lua", test.rc)
		c := r.repl("--rc", "bell.lua")
		c.Type("go" + termtest.Enter)
		r.awaitPid()
		rest := func() {
			r.write("go-on", "")
			c.asked("")
			asking := strings.Count(c.Raw(), "\a")
			c.say("n", "over")
			c.quit()
			if all := strings.Count(c.Raw(), "\a"); asking != test.bells || all != 2*test.bells {
				t.Errorf("%+v: %d bells at the question, %d in all", test, asking, all)
			}
		}
		if test.wait {
			finish = append(finish, rest)
		} else {
			rest()
		}
	}
	time.Sleep(longTurn)
	for _, rest := range finish {
		rest()
	}
}
