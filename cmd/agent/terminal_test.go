package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

const waitingScript = "#!/bin/sh\necho $$ >pid.new; mv pid.new pid; echo live output; until test -e go-on; do sleep 0.02; done\n"

func waitingRig(t *testing.T, after ...llmtest.Step) *rig {
	r := newRig(t, append([]llmtest.Step{shell("./wait")}, after...)...)
	r.write("wait", waitingScript)
	r.write("~/.agentrc.lua", `allow_commands "./wait"`)
	return r
}

func TestTypingDuringATurnSteersIt(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, says("steered"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("live output")
	c.shows("Esc stops")
	c.Type("use tabs" + termtest.Enter)
	c.WaitFor("queued: use tabs")
	c.Type("/cwd" + termtest.Enter)
	c.WaitFor("\n" + r.project)
	c.Type("half a thought")
	c.WaitFor("you> half a thought")
	r.write("go-on", "")
	c.WaitFor("steered")
	c.awaits("you> half a thought")
	if requests := r.model.Requests(); len(requests) != 2 || requests[1].UserTexts[1] != "use tabs" {
		t.Errorf("%d requests; the last has %q", len(requests), r.last().UserTexts)
	}
}

func TestStoppingATurn(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"Esc": termtest.Esc, "Ctrl-C": termtest.Ctrl('c')} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := waitingRig(t, llmtest.Step{Text: "first half. second half.", Chunk: 4, Stall: 60}, shell("touch never"), says("going on"))
			c := r.repl()
			interrupted := func(times int) {
				c.Type(key)
				c.WaitUntil(func(string) bool { return strings.Count(c.Text(), "Interrupted.") == times })
			}
			c.Type("go" + termtest.Enter)
			pid := r.awaitPid()
			c.Type("unsent" + termtest.Enter)
			c.WaitFor("queued")
			interrupted(1)
			if syscall.Kill(pid, 0) == nil {
				t.Error("the command is still running")
			}
			// What was waiting comes back to the input.
			c.awaits("you> unsent")
			c.Type(termtest.Enter)
			c.WaitFor("first")
			interrupted(2)

			c.Type("again" + termtest.Enter)
			c.asked("")
			interrupted(3)
			c.say("once more", "going on")
			r.wantIn(string(r.last().Body), "first", "interrupted that reply")
			if r.exists("never") {
				t.Error("the call ran")
			}
		})
	}
}

func TestQueuedInputsStayListedAndOnlyMessagesComeBack(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, says("never"))
	c := r.repl()
	c.Type("/shell until test -e begin; do sleep 0.02; done" + termtest.Enter)
	c.shows("Esc stops")
	for _, input := range []string{"first", "second", "/clear", "!touch made", "third"} {
		c.Type(input + termtest.Enter)
		c.shows("queued: " + input)
	}
	r.write("begin", "")
	c.shows("live output")
	r.wantIn(c.Screen(), "queued: second", "queued: /clear", "queued: !touch made", "queued: third")
	r.wantNotIn(c.Screen(), "queued: first")

	c.Type(termtest.Esc)
	c.shows("you> second\n...> third")
	r.wantIn(c.Screen(), "not run: /clear, !touch made")
	r.wantNotIn(c.Screen(), "queued")
}

func TestAGoalCanBeEndedDuringItsTurn(t *testing.T) {
	t.Parallel()
	for command, reply := range map[string]string{"/goal pause": "The goal is paused.", "/goal clear": "The goal is cleared."} {
		r := waitingRig(t, says("over"))
		c := r.repl()
		c.Type("/goal it works" + termtest.Enter)
		c.shows("live output")
		c.Type(command + termtest.Enter)
		c.shows(reply)
		r.write("go-on", "")
		c.shows("over")
		c.idle()
		if requests := len(r.model.Requests()); requests != 2 {
			t.Errorf("after %s the goal went on: %d requests", command, requests)
		}
	}
}

func TestTypingTakesBackACtrlC(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.repl()
	c.Type(termtest.Ctrl('c'))
	c.shows("Ctrl-C again")
	// The first clears the x, so the second is a first one again.
	c.Type("x" + termtest.Ctrl('c') + termtest.Ctrl('c') + "hello")
	c.shows("custom\nyou> hello")
	c.say("", "done")
}

func TestKeysTypedBeforeAPromptDoNotAnswerIt(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, shell("touch granted"), says("over"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("live output")
	c.Type("y")
	c.WaitFor("you> y")
	r.write("go-on", "")
	c.asked("")
	c.answer("touch granted", "n")
	c.WaitFor("over")
	c.awaits("you> y")
	if r.exists("granted") {
		t.Error("the call was granted")
	}
}

func TestControlSequencesAreShownAsText(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "\x1b[2Jname"), shell("cat loud"), shell("echo safe\rtouch \u202ehidden"), says("said \x1b]0;title\a\x1b[2J end"))
	r.write("loud", "one\x1b[2J\ntwo\x1b]52;c;eA==\a\n")
	r.write("~/.agentrc.lua", `allow_commands "cat *"`)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.answer("echo safe^Mtouch <U+202E>hidden", "n")
	c.WaitFor(" end")
	r.wantIn(c.Text(), "read ^[[2Jname", "│ one\n  │ two")
	r.wantNotIn(c.Raw(), "\x1b[2J", "\x1b]0;", "\x1b]52", "\u202e")
}

func TestShellAndAttachments(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("noted"), says("read it"))
	r.write("notes/my plan.txt", "the plan's text\n")
	c := r.repl()
	c.say("!echo out$((6*7)); exit 3", "exit status 3")
	if len(r.model.Requests()) > 0 {
		t.Error("a shell command started a turn")
	}
	c.say("what was that?", "noted")
	r.wantIn(strings.Join(r.last().UserTexts, "\n"), "out42", "status 3")

	c.Type("see @no" + termtest.Tab)
	c.WaitFor("you> see @notes/")
	c.Type(termtest.Tab)
	c.WaitFor(`@notes/my\ plan.txt`)
	c.say("and @Override", "read it")
	r.wantIn(strings.Join(r.last().UserTexts, "\n"), "the plan's text")

	c.Type("/us" + termtest.Tab)
	c.WaitFor("you> /usage")
	c.say("", "cache hit rate")
	c.say("/context", "tool list")
	c.say("/help", "Ctrl-R")
	c.say("/nonsense", "unknown command")
}

func TestStatusLineAndNeedsInput(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch x"), llmtest.Step{Text: "over", Usage: map[string]any{"prompt_tokens": 63_999, "completion_tokens": 1}})
	c := r.repl()
	c.WaitFor("ask (Shift-Tab) · custom")
	c.Type(termtest.ShiftTab)
	c.WaitFor("edit (Shift-Tab) · custom")
	c.quit()

	r.write("~/.agentrc.lua", `
		status_line(function(session) return ("<%s %s %.2f>"):format(session.mode, session.model, session.context) end)
		on("needs_input", function(event) print("needed for " .. event.reason) end)`)
	c = r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("needed for question")
	c.asked("")
	c.Type("y" + termtest.Enter)
	c.WaitFor("needed for turn_end")
	c.WaitFor("<ask fake 0.50>")
}

func TestAResizeInMidStreamLosesNothing(t *testing.T) {
	t.Parallel()
	// Ten cells with their space, so that no wide character straddles the emulator's margin.
	var words []string
	for i := range 300 {
		words = append(words, fmt.Sprintf("w%03d日本.", i))
	}
	r := newRig(t, llmtest.Step{Text: strings.Join(words, " "), Delay: 0.004})
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("w050")
	c.Resize(40, 40)
	c.WaitFor("w299")
	c.idle()
	joined := strings.ReplaceAll(c.Text(), "\n", "")
	for _, word := range words {
		if !strings.Contains(joined, word) {
			t.Fatalf("%s is missing from:\n%s", word, c.Text())
		}
	}
}

func TestAPasteIsOneUnsentMessage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	pasted := strings.Repeat("\tpasted 日本語\n", 9_999) + "the end"
	c := r.repl()
	c.Paste(pasted)
	c.WaitFor("10000 lines")
	if len(r.model.Requests()) > 0 {
		t.Fatal("the paste was sent by itself")
	}
	c.say("", "done")
	if r.last().UserTexts[0] != pasted {
		t.Error("the message is not what was pasted")
	}
}

func TestPlainTerminals(t *testing.T) {
	t.Parallel()
	for setting, forbidden := range map[string]string{"NO_COLOR=1": "m", "TERM=dumb": ""} {
		r := newRig(t, call("write_file", "path", "a", "content", "new\n"), says("# Title\n\n**bold** `code`"))
		r.env = append(r.env, setting)
		c := r.repl()
		c.Type("go" + termtest.Enter)
		c.answer("new", "y")
		c.WaitFor("bold")
		c.idle()
		c.quit()
		for _, sequence := range strings.Split(c.Raw(), "\x1b")[1:] {
			if strings.HasPrefix(strings.TrimLeft(sequence, "[0123456789;"), forbidden) {
				t.Fatalf("with %s it wrote ESC%.10q", setting, sequence)
			}
		}
	}
}
