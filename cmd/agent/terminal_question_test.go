package main

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/termtest"
)

const reactionTime = 300 * time.Millisecond

func TestAnAnswerGivenUnreadGrantsNothing(t *testing.T) {
	t.Parallel()
	for _, term := range []string{"xterm", "dumb"} {
		t.Run(term, func(t *testing.T) {
			t.Parallel()
			// On a busy machine the test may answer no faster than a person, which shows nothing either way.
			const attempts = 30
			for attempt := range attempts {
				inTime := false
				t.Run(strconv.Itoa(attempt), func(t *testing.T) { inTime = answerUnread(t, term) })
				if inTime || t.Failed() {
					return
				}
			}
			t.Fatalf("none of %d early answers was refused", attempts)
		})
	}
}

// answerUnread answers two questions before their choices show. It returns false if it was too slow for that.
func answerUnread(t *testing.T, term string) (inTime bool) {
	r := newRig(t, shell("touch first"), shell("touch second"), says("over"))
	r.env = append(r.env, "TERM="+term)
	c := r.repl()
	for i, step := range []struct{ key, file string }{{"go", "first"}, {"y", "second"}} {
		body, began := "│ touch "+step.file, time.Now()
		c.Type(step.key + termtest.Enter)
		c.shows(body)
		_, below, _ := strings.Cut(c.Screen(), body)
		c.Type("y" + termtest.Enter)
		slow := time.Since(began) >= reactionTime
		c.WaitUntil(func(screen string) bool {
			return strings.Count(screen, "it is no answer") == i+1 || r.exists(step.file)
		})
		if r.exists(step.file) && slow {
			return false
		}
		if r.exists(step.file) {
			t.Fatalf("the %s call was granted", step.file)
		}
		r.wantNotIn(below, "Yes", "[y/")
		c.asked("")
		if r.exists(step.file) {
			t.Fatalf("the %s call was granted after its answer was refused", step.file)
		}
	}
	c.answer("touch second", "n")
	c.WaitFor("over")
	if !r.exists("first") || r.exists("second") || len(r.last().UserTexts) != 1 {
		t.Errorf("first: %v, second: %v, the model heard %q", r.exists("first"), r.exists("second"), r.last().UserTexts)
	}
	return true
}

func TestWhoeverSeesTheChoicesIsHeard(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, shell("touch granted"), says("over"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("live output")
	began := time.Now()
	r.write("go-on", "")
	c.shows("y  Yes")
	if took := time.Since(began); took < reactionTime {
		t.Errorf("the choices came after %v", took)
	}
	c.Type("y" + termtest.Enter)
	c.WaitFor("over")
	if !r.exists("granted") {
		t.Error("the answer was not heard")
	}
}

func TestAQuestionCanBeDismissedBeforeItsChoices(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".agentrc.lua", "print 'ran'\n")
	c := r.terminal()
	c.shows("Why:")
	c.Type(termtest.Ctrl('c'))
	if status := c.Wait(); status != exitInterrupted || !c.Restored() {
		t.Errorf("status %d, terminal restored: %v", status, c.Restored())
	}
}

func TestAQuestionHidesNothingOfACommand(t *testing.T) {
	t.Parallel()
	const above = "more rows above"
	for name, test := range map[string]struct {
		command, shown string
		tall           bool
	}{
		"blank lines": {"touch hidden;" + strings.Repeat("\n", 40) + strings.Repeat(" \t\n", 40) + "echo hello", "│ touch hidden;\n┆ 79 blank lines\n│ echo hello", false},
		"many lines":  {"touch hidden;" + strings.Repeat("\n:", 80), "│ :", true},
		"many spaces": {"touch hidden;" + strings.Repeat(" ", 5000) + "echo hello", "echo hello", true},
		"odd spaces":  {"touch a\u00a0b\u2003c\u3000", "│ touch a<U+00A0>b<U+2003>c<U+3000>", false},
		"controls":    {"touch '\x1b[31ma\r\nb'", "│ touch '^[[31ma^M\n│ b'", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, shell(test.command))
			c := r.repl()
			c.Type("go" + termtest.Enter)
			c.asked("")
			screen := c.Screen()
			r.wantIn(screen, test.shown)
			if strings.Contains(screen, above) != test.tall || strings.Contains(screen, "Run this command?") == test.tall {
				t.Errorf("it should say %q exactly when the start is out of sight:\n%s", above, screen)
			}
			c.Type("n" + termtest.Enter)
			c.WaitFor("declined")
			r.wantNotIn(c.Raw(), "\u00a0", "\u2003", "\u3000")
		})
	}
}

func TestPickers(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"))
	c := r.repl()
	c.say("apples", "one")
	c.say("/resume", "no other saved sessions")
	c.say("/clear", "A new session")
	c.say("pears", "two")
	c.Type("/resume" + termtest.Enter)
	c.shows("1/1")
	_, listed, _ := strings.Cut(c.Screen(), "Resume a session")
	r.wantIn(listed, "apples")
	c.Type(termtest.Esc)
	c.idle()
	r.wantNotIn(c.Text(), "Interrupted")

	c.Type("/setup" + termtest.Enter)
	c.pick("Choose a provider", "simulator")
	c.WaitFor("Choose a provider: sim · an offline simulator")
}
