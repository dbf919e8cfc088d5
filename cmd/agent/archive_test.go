package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestTwentyAgentsShareTheSessions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var agents sync.WaitGroup
	for i := range 20 {
		agents.Go(func() {
			dir := fmt.Sprint("w", i)
			r.write(dir+"/.keep", "")
			for round := range 2 {
				_, stderr, status := r.run("-C", dir, "--continue", "-p", "hello from "+dir)
				if status != 0 || strings.Contains(stderr, "no session to continue") != (round == 0) {
					t.Errorf("%s, run %d: status %d, %s", dir, round+1, status, stderr)
				}
			}
		})
	}
	agents.Wait()
	if listed, _, _ := r.run("sessions", "list", "all"); strings.Count(listed, "hello from") != 20 {
		t.Errorf("the sessions are:\n%s", listed)
	}
}

func TestASessionInUseIsNotDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("held"))
	r.write("~/.agentrc.lua", `set { keep_sessions = 1 }`)
	c := r.repl("--session", "open")
	c.say("stay", "held")
	_, stderr, status := r.run("sessions", "rm", "open")
	if r.wantIn(stderr, "open in another process"); status != 1 {
		t.Errorf("rm ended with status %d", status)
	}
	_, stderr, _ = r.run("--session", "brief", "-p", "passing by")
	r.wantNotIn(stderr, "deleted")

	r.model.Push(says("still here"))
	c.say("once more", "still here")
	c.quit()
	r.wantIn(c.Text(), "keep_sessions = 1 deleted 1 session", "passing by")
	if listed, _, _ := r.run("sessions"); !strings.HasPrefix(listed, "open ") || strings.Count(listed, "\n") != 1 {
		t.Errorf("the sessions are:\n%s", listed)
	}
}

const sessionsDir = "~/.local/share/agent/sessions"
