package main

import (
	"strings"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// threeTurns makes a.txt, then b.txt, and then only talks.
func threeTurns(t *testing.T, screen screenKind) (*rig, console) {
	r := newRig(t, writes("a.txt", "1\n"), says("One."), writes("b.txt", "++ 1\n2\n"), says("Two."), says("Three."), says("Four."))
	c := screen.start(r, "--mode", "edit", "--session", "s")
	c.say("make a", "One.")
	c.say("make b", "Two.")
	c.say("chat", "Three.")
	return r, c
}

// rewindToSecond goes back to before "make b", and clears the input of that.
func (s screenKind) rewindToSecond(c console, key, awaited string) {
	c.Type("/rewind" + termtest.Enter)
	c.shows("f: fork")
	c.awaitWords("chat no files")
	c.awaitWords("make b 1 file +2 -0")
	switch {
	case s.isPlain():
		c.Type("2 " + key + termtest.Enter)
	case key == "":
		c.Type(termtest.Down + termtest.Enter)
	default:
		c.Type(termtest.Down + key)
	}
	c.awaitWords(awaited)
	if s.isPlain() {
		c.idle()
	} else {
		c.awaits("you> make b")
	}
}

func TestRewindTakesFilesAndConversationBack(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r, c := threeTurns(t, screen)
		screen.rewindToSecond(c, "", "Undo is done.")
		if !r.exists("a.txt") || r.exists("b.txt") {
			t.Errorf("a.txt is there: %v, b.txt: %v", r.exists("a.txt"), r.exists("b.txt"))
		}
		c.Type("/redo" + termtest.Enter) // which takes the offered message's place
		c.answer("b.txt", "y")
		c.WaitFor("Redo is done.")
		c.idle()
		c.say("next", "Four.")
		r.wantIn(r.told(), "make b", "chat")
		r.wantText(r.read("b.txt"), "++ 1\n2\n")
	})
}

func TestRewindCanLeaveTheFiles(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		for key, sessions := range map[string]int{"c": 1, "f": 2} {
			r, c := threeTurns(t, screen)
			screen.rewindToSecond(c, key, "Went back 2 turns")
			c.say(" anew", "Four.")
			r.wantIn(r.told(), "make a", "anew", "kept what they changed in: b.txt")
			r.wantNotIn(r.told(), "chat")
			r.wantText(r.read("b.txt"), "++ 1\n2\n")
			if listed := r.runTo(0, "sessions"); strings.Count(listed, "\n") != sessions {
				t.Errorf("after %s:\n%s", key, listed)
			}
			if undone := strings.Contains(r.runTo(0, "sessions", "show", "s"), "(undone)"); undone != (key == "c") {
				t.Errorf("after %s, the first session has undone turns: %v", key, undone)
			}
		}
	})
}

func TestRedoTakesBackARewindOfTheConversation(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"c", "f"} {
		screen := screenKind{"xterm", 80}
		r, c := threeTurns(t, screen)
		screen.rewindToSecond(c, key, "Went back 2 turns")
		c.Type("/redo" + termtest.Enter)
		c.answer("the turn: chat", "y")
		c.WaitFor("Redo is done.")
		c.idle()
		c.say("next", "Four.")
		r.wantIn(r.told(), "make b", "chat")
		r.wantText(r.read("b.txt"), "++ 1\n2\n")
	}
}

func TestRewindCountsWhatAWakeDidTowardsTheMessageBeforeIt(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob(), says("Started."), writes("late.txt", "1\n"), says("Woken."))
	// What a job writes at once may count towards the call that starts it.
	r.write("job", "#!/bin/sh\nuntil [ -e finish ]; do sleep 0.02; done\n")
	c := r.repl("--mode", "edit")
	c.say("go", "Started.")
	r.write("finish", "")
	c.WaitFor("Woken.")
	c.idle()
	c.Type("/rewind" + termtest.Enter)
	c.awaitWords("> go 1 file +1 -0 Enter: all")
}

func TestRewindAsksBeforeItLeavesSomeoneElsesChange(t *testing.T) {
	t.Parallel()
	r, c := threeTurns(t, screenKind{"xterm", 100})
	r.write("b.txt", "mine")
	c.Type("/rewind" + termtest.Enter)
	c.shows("f: fork")
	c.Type(termtest.Down + termtest.Enter)
	c.answer("someone else changed it", "n")
	c.idle()
	c.say("next", "Four.")
	r.wantIn(r.told(), "chat")
	r.wantText(r.read("b.txt"), "mine")
}

func TestUndoGivesBackWhatWasTyped(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Reviewed."))
	c := r.repl()
	c.say("/rewind", "no message to go back to")
	c.say("/review main", "Reviewed.")
	c.Type("/undo" + termtest.Enter)
	c.answer("/review main", "y")
	c.awaits("you> /review main")
}

func TestATaskStartsNoTurnAfterAnUndo(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob(), says("Started."), says("Heard."))
	c := r.repl()
	c.say("go", "Started.")
	c.Type("/undo" + termtest.Enter)
	c.answer("", "y")
	c.awaits("you> go")
	r.write("finish", "")
	c.WaitFor("Background: t1 succeeded")
	c.say(" again", "Heard.")
	r.wantRequests(3)
	r.wantIn(r.heard(), "go again", "t1 succeeded")
}

func TestEscEscRewindsAlthoughASkillHasTheName(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Hello."))
	r.write(".agents/skills/rewind/SKILL.md", "Rewind the tape.")
	c := r.repl()
	c.say("hi", "Hello.")
	// Two that come too far apart on a busy machine do nothing.
	testkit.Eventually(t, "the list opens", func() bool {
		c.Type(termtest.Esc + termtest.Esc)
		time.Sleep(200 * time.Millisecond)
		return strings.Contains(c.Raw(), "Go back to before")
	})
	r.wantRequests(1)
}
