package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/termtest"
)

// atEachWidth runs a test on a screen of 80×24, and on one of 40 columns.
func atEachWidth(t *testing.T, test func(t *testing.T, open func(r *rig, args ...string) console)) {
	t.Parallel()
	for _, columns := range []int{80, 40} {
		t.Run(fmt.Sprint(columns, " columns"), func(t *testing.T) {
			t.Parallel()
			test(t, func(r *rig, args ...string) console {
				c := console{termtest.Start(t, r.command(args...), columns, 24)}
				c.idle()
				return c
			})
		})
	}
}

func TestAQuestionTakesOneKeyAndLeavesOneLine(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := newRig(t, shell("touch one"), shell("touch two"), shell("touch three"), shell("touch four"), says("over"))
		c := open(r)
		c.Type("go" + termtest.Enter)
		c.asked("Run this command?\n│ touch one\n> y  Yes\n  a  Yes, for this session   (Tab:")
		r.wantNotIn(c.Screen(), "Why:")
		c.Type("y")

		c.asked("│ touch two")
		c.Type("n")
		c.shows("No, and tell it why:")
		c.Type(termtest.Esc)
		c.asked("> n  No")
		c.Type(termtest.Enter)
		c.shows("No, and tell it why:")
		c.Type("not two" + termtest.Enter)

		c.asked("│ touch three")
		c.Type(termtest.Tab + termtest.Down)
		c.shows("> a  Yes, and allow `touch *`")
		c.Type(termtest.Enter)
		c.WaitFor("over")
		r.wantIn(c.Text(), "Run this command? Yes\n", "Run this command? No: not two\n")
		r.wantNotIn(c.Text(), "│ touch", "for this project")
		r.wantIn(r.last().ToolResults[1], "not two")
		if !r.exists("one") || r.exists("two") || !r.exists("four") {
			t.Errorf("the wrong commands ran:\n%s", c.Text())
		}
	})
}

func TestTheEnterAfterAKeySendsNoDraft(t *testing.T) {
	t.Parallel()
	for _, rest := range []string{"", "es"} {
		r := waitingRig(t, shell("touch granted"), says("over"))
		c := r.repl()
		c.Type("go" + termtest.Enter)
		c.WaitFor("live output")
		c.Type("half a thought")
		c.shows("you> half a thought")
		r.write("go-on", "")
		c.asked("touch granted")
		c.Type("y")
		c.shows("command? Yes")
		c.Type(rest + termtest.Enter + termtest.Home)
		c.WaitFor("over")
		c.Type("<")
		c.WaitUntil(func(screen string) bool { return strings.HasSuffix(screen, "\nyou> <half a thought") })
		if texts := r.last().UserTexts; len(texts) != 1 {
			t.Errorf("after y%s the model heard %q", rest, texts)
		}
	}
}

func TestASentenceTypedAtAQuestionGrantsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch granted"), says("over"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.asked("touch granted")
	c.Type("w" + termtest.End + "a" + termtest.End + "y") // End keeps the letters apart
	c.shows("you> way")
	c.answer("touch granted", "n")
	c.WaitFor("over")
	c.awaits("you> way")
	if r.exists("granted") {
		t.Error("the call was granted")
	}
}

func TestAWordThatStartsWithAChoicesKeyGrantsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch granted"), says("over"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.asked("touch granted")
	c.Type("p" + termtest.End + "lease ") // End keeps the letters apart
	c.shows("you> please")
	c.asked("touch granted")
	c.Type("y" + termtest.End + "ou")
	c.shows("you> please you")
	c.answer("touch granted", "n")
	c.WaitFor("over")
	if r.exists("granted") {
		t.Error("the call was granted")
	}
}

func TestTheEnterOfAMessageGrantsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch one"), shell("touch two"), says("over"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.asked("touch one")
	c.Type("wait")
	c.shows("you> wait")
	c.asked("touch one")
	c.Type(termtest.Enter + termtest.Up)
	c.shows("> n  No")
	c.Type("n" + termtest.Enter)
	c.asked("touch two")
	c.Type(termtest.Down + termtest.Enter)
	c.WaitFor("over")
	if r.exists("one") || !r.exists("two") {
		t.Errorf("the wrong commands ran:\n%s", c.Text())
	}
}

func TestAReasonShowsOnlyWhenItIsNews(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("a", "new\n"), writes(".env", "A=1\n"), says("over"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.asked("Change a?")
	r.wantNotIn(c.Screen(), "Why:")
	c.Type("y")
	c.asked("Change .env?")
	r.wantIn(c.Screen(), "Why: `.env` may hold secrets")
}

func TestAQuestionThatNoLongerFitsIsPrintedWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch first;"+strings.Repeat("\n:", 20)))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.asked("touch first")
	c.Resize(40, 16)
	c.asked("more rows above")
	r.wantIn(c.Text(), "│ touch first;")
}

func TestAPlanReachedByShiftTabReturnsToTheFirstMode(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		plan := call("exit_plan_mode", "plan", "Make a file.")
		r := newRig(t, plan, writes("a", "x"), says("over"), plan, writes("b", "x"), says("made"))
		r.needSandbox()
		c := open(r)
		c.Type(strings.Repeat(termtest.ShiftTab, 3) + "go" + termtest.Enter)
		c.asked("> y  Yes, and ask before each edit\n  a  Yes, in auto mode\n  e  Edit it first\n  n  No, keep planning")
		c.Type("y")
		c.answer("Change a?", "n")
		c.WaitFor("over")
		r.wantIn(c.Text(), "Make a file.")
		c.idle()

		c.Type(strings.Repeat(termtest.ShiftTab, 3) + "again" + termtest.Enter)
		c.answer("a  Yes, in auto mode", "a")
		c.WaitFor("made")
		r.wantText(r.read("b"), "x")
	})
}

func TestUndosAllTakesOneKey(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := newRig(t, writes("a", "theirs\n"), says("written"))
		c := open(r, "--mode", "edit")
		c.say("go", "written")
		r.write("a", "mine\n")
		c.Type("/undo" + termtest.Enter)
		c.asked("  a  Yes, and replace")
		c.Type("a")
		c.WaitFor("Undo is done")
		if r.exists("a") {
			t.Error("the file is still there")
		}
	})
}

func TestAPlainTerminalTakesTypedAnswers(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch one"), shell("touch two"), shell("touch three"), says("over"))
	r.env = append(r.env, "TERM=dumb")
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.answer("touch one", "a test would help")
	c.WaitFor("Answer with one of")
	c.answer("touch one", "n not one")
	c.answer("touch two", "a*")
	c.WaitFor("over")
	r.wantIn(r.last().ToolResults[0], "not one")
	if r.exists("one") || !r.exists("three") {
		t.Errorf("the wrong commands ran:\n%s", c.Text())
	}
}

func TestNoCallRunsInAModeThatIsPassedThrough(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, writes("a", "x"), says("over"))
	r.needSandbox()
	r.write("~/.agentrc.lua", `allow_commands "./wait"; status_line(function(s) return "in " .. s.mode end)`)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("live output")
	began := time.Now()
	c.Type(termtest.ShiftTab)
	c.shows("in edit")
	r.write("go-on", "")
	c.WaitUntil(func(string) bool { return len(r.model.Requests()) >= 2 })
	c.Type(termtest.ShiftTab + termtest.ShiftTab)
	c.shows("in plan")
	rested := time.Since(began) >= 2*time.Second // on a busy machine, and then edit mode was rightly on
	c.WaitFor("over")
	if r.exists("a") && !rested {
		t.Error("the file was written")
	}
}
