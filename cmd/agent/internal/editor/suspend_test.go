package editor_test

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestModesAreRestored(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		end    func(*session)
		status int
	}{
		"Close":             {func(s *session) { s.do("close", ""); s.post(order{Verb: "quit"}) }, 0},
		"SIGTERM":           {func(s *session) { s.Signal(syscall.SIGTERM) }, 143},
		"panic":             {func(s *session) { s.post(order{Verb: "panic"}) }, 2},
		"panic in Complete": {func(s *session) { s.Type("panic" + tab) }, 2},
		"SIGTERM while away": {func(s *session) {
			s.Type(ctrl('g'))
			s.WaitFor("editing")
			s.Signal(syscall.SIGTERM)
		}, 143},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, setup{})
			if s.Restored() {
				t.Fatal("the editor has not taken the terminal")
			}
			c.end(s)
			if status := s.Wait(); status != c.status || !s.Restored() {
				t.Errorf("status %d, want %d; restored: %v\n%s", status, c.status, s.Restored(), s.Text())
			}
		})
	}
}

func TestCloseLeavesOnlyTheOutput(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("show", "before", "status")
	s.do("close", "")
	s.do("print", "after")
	s.shows("before", "after")
	s.cursorAt(0, 2)
}

func TestLosingTheTerminal(t *testing.T) {
	t.Parallel()
	for _, term := range []string{"xterm", "dumb"} {
		s := startAs(t, term, setup{})
		s.HangUp()
		s.expect("eof")
		s.do("ask", "anyone? ")
		s.expect("error cancelled")
	}
}

func TestSuspend(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("show", "", "status")
	s.Type("draft")
	s.shows("status", "you> draft")
	s.do("run", `printf 'name: '; read name; printf "hello $name"`)
	s.shows("name:")
	s.WaitRestored()
	s.do("print", "meanwhile")
	s.Type("you" + enter)
	s.expect("back")
	s.shows("name: you", "hello you", "meanwhile", "status", "you> draft")
	s.Paste("\n")
	s.Type("more" + enter)
	s.expect("submit draft\nmore")
}

func TestSignalKeysDuringSuspendAreTheProgramsOwn(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("run", `trap '' INT QUIT; echo ready; read line`)
	s.WaitFor("ready")
	s.Type(ctrl('c') + ctrl('\\'))
	s.WaitFor(`^\`)
	s.Type(enter)
	s.expect("back")
	s.Type("alive" + enter)
	s.expect("submit alive")
}

func TestExternalEditor(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	big := strings.Repeat("x", 2000)
	s.Paste(big)
	s.Type(ctrl('g'))
	s.shows("editing 2000 bytes:")
	s.WaitRestored()
	s.Type("added" + enter)
	s.endsWith("...> added")
	s.Type(ctrl('g'))
	s.WaitFor("editing 2006 bytes:")
	s.Type("fail" + enter)
	s.WaitFor("The editor failed")
	s.Type(enter)
	s.expect("submit " + big + "\nadded")
}

// underShell starts a host as a job of an interactive shell.
func underShell(t *testing.T) *session {
	host := hostCommand(setup{})
	cmd := exec.Command("bash", "--norc", "--noprofile", "--noediting", "-i", "+o", "history")
	cmd.Env = host.Env
	cmd.Env = append(cmd.Env, "PS1=$ ", "HOST="+host.Path, "BASH_SILENCE_DEPRECATION_WARNING=1")
	s := launch(t, cmd, 60, 20)
	s.Type(`"$HOST"` + enter)
	s.opened().Type("draft")
	s.endsWith("you> draft")
	return s
}

func TestStopAndContinue(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*session){
		"Ctrl-Z": func(s *session) {
			s.Type(ctrl('z'))
			s.WaitRestored()
		},
		"SIGSTOP": func(s *session) { s.post(order{Verb: "stop"}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := underShell(t)
			stop(s)
			s.WaitFor("Stopped")
			s.endsWith("$")
			s.Type("fg" + enter)
			s.endsWith("$ fg", `"$HOST"`, "you> draft")
			s.Type(left + "!" + enter)
			s.expect("submit draf!t")
		})
	}
}

func TestAStoppedJobCanBeKilled(t *testing.T) {
	t.Parallel()
	s := underShell(t)
	s.Type(ctrl('z'))
	s.endsWith("$")
	s.Type("kill %1" + enter)
	s.WaitUntil(func(string) bool {
		s.Type("env true" + enter) // bash may miss a job's end until another child ends
		return strings.Contains(s.Text(), "Exit 143")
	})
}

func TestCtrlZWithoutAShellChangesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("a" + ctrl('z') + "b" + enter)
	s.expect("submit ab")
}

func TestKeyReportsEndAfterAKill(t *testing.T) {
	t.Parallel()
	// The shell keeps the terminal open once the editor has gone.
	cmd := hostCommand(setup{})
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `"$0"; sleep 60`, cmd.Path}
	s := launch(t, cmd, 80, 24).opened()
	for _, typed := range []string{"a", "b"} { // the guard has started before the second key is read
		s.Type(typed)
		s.WaitUntil(func(screen string) bool { return strings.HasSuffix(screen, typed) })
	}
	s.post(order{Verb: "kill"})
	s.WaitUntil(func(string) bool { return strings.Contains(s.Raw(), "\x1b[<u\x1b[>4m") })
}
