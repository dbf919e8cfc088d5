package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

// sized starts the REPL in a window of 24 rows.
func (r *rig) sized(columns int, args ...string) console {
	c := console{termtest.Start(r.TB, r.command(args...), columns, 24)}
	c.idle()
	return c
}

func atBothWidths(t *testing.T, test func(t *testing.T, columns int)) {
	t.Parallel()
	for _, columns := range []int{80, 40} {
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			t.Parallel()
			test(t, columns)
		})
	}
}

// open picks an item by Ctrl-O, and waits for some of its text.
func (c console) open(filter, awaited string) {
	c.Type(termtest.Ctrl('o'))
	c.WaitUntil(func(screen string) bool { return strings.Contains(screen, "Open:\n> ") })
	c.Type(filter)
	c.shows("Open: " + filter)
	c.Type(termtest.Enter)
	c.WaitFor(awaited)
}

func todoStep(done int) llmtest.Step {
	var list []map[string]string
	for i, content := range []string{"Find it", "Fix it", "Add coupons", "Check it"} {
		status := []string{"completed", "in_progress", "pending"}[1+min(max(i-done, -1), 1)]
		list = append(list, map[string]string{"content": content, "status": status})
	}
	return llmtest.Step{Calls: []llmtest.Call{{Name: "write_todos", Args: map[string]any{"todos": list}}}}
}

// workingRig scripts 8 reads, a search, 5 todo updates, a failing command, an edit and a new file of 180 lines.
func workingRig(t *testing.T) *rig {
	reads := llmtest.Step{Thinking: "Rounding, perhaps.\nOr the tax.", Text: "I'll look first."}
	for i := range 8 {
		reads.Calls = append(reads.Calls, call("read_file", "path", fmt.Sprintf("f%d.py", i)).Calls...)
	}
	r := newRig(t, todoStep(0), reads, call("grep", "pattern", "total"), todoStep(1), shell("sh check"), todoStep(2),
		call("edit_file", "path", "README.md", "old_string", "thirty", "new_string", "ninety"), todoStep(3),
		writes("coupons.py", strings.Repeat("x = 1\n", 179)+"last_coupon = 2\n"), todoStep(4), says("Fixed."))
	for i := range 8 {
		r.write(fmt.Sprintf("f%d.py", i), fmt.Sprintf("total = 'in file %d'\n", i))
	}
	r.write("README.md", strings.Repeat("It waits and waits. ", 12)+"It gives up after thirty seconds.\n")
	r.write("check", "echo the cause; seq 101 135; echo FAILED; exit 1\n")
	r.write("~/.agentrc.lua", `allow_commands "sh check"`)
	return r
}

// turnOf cuts the first turn out of a terminal's text, up to its closing line.
func turnOf(text string) string {
	return regexp.MustCompile(`(?s)you> go\n.*?\nFixed\.\n.*?\n`).FindString(text)
}

func TestATurnIsShortAndAllOfItCanBeOpened(t *testing.T) {
	atBothWidths(t, func(t *testing.T, columns int) {
		r := workingRig(t)
		c := r.sized(columns, "--mode", "edit")
		c.say("go", "Fixed.")
		turn := turnOf(c.Text())
		if rows := strings.Count(turn, "\n") - 3; rows > 35 {
			t.Errorf("%d rows:\n%s", rows, turn)
		}
		r.wantIn(turn, "  thought: Rounding, perhaps.\n", "  read f0.py", " more · searched", "✗ $ sh check · exit 1 · ",
			"  │ … 31 lines above (Ctrl-O)\n  │ 131\n", "  │ FAILED\n", "✓ edit README.md +1 -1\n", "thirty seconds.\n",
			"ninety seconds.\n", "✓ new coupons.py · 180 lines\n", "s · 2 files +181 -1 · /diff /undo\n")
		r.wantNotIn(c.Text(), "_file", "execute_command", "Add coupons", "approval", "x = 1", "the cause")

		c.open("check ·", "the cause\n101\n")
		c.open("coupons", "180 + last_coupon = 2")
		c.open("f7", "in file 7")
		c.open("search", "f3.py")
		c.open("thought", "Or the tax.")
		c.open("steps", "[x] Add coupons")
		c.idle()
		if status := c.quit(); status != 0 || !c.Restored() {
			t.Errorf("status %d, terminal restored: %v", status, c.Restored())
		}

		resumed := r.sized(columns, "--continue")
		r.wantText(turnOf(resumed.Text()), turn)
		resumed.open("check ·", "the cause\n101\n")
	})
}

func TestATurnInPlainLines(t *testing.T) {
	t.Parallel()
	r := workingRig(t)
	r.env = append(r.env, "TERM=dumb")
	c := r.terminal("--mode", "edit")
	c.awaits("you>")
	c.Type("go" + termtest.Enter)
	c.WaitFor("/diff /undo")
	r.wantIn(c.Text(), "  2/4 ▸ Add coupons\n", "  read f0.py", "31 lines above", "ninety seconds.")
	c.awaits("you>")
	c.Type(termtest.Ctrl('o') + termtest.Enter)
	c.awaits("Open:")
	c.Type("2" + termtest.Enter)
	c.WaitFor("180 + last_coupon")
	r.wantNotIn(c.Raw(), "\x1b")
}

func TestTheLiveRows(t *testing.T) {
	atBothWidths(t, func(t *testing.T, columns int) {
		args := `{"path": "big.txt", "content": "` + strings.Repeat(`a line\n`, 200) + `"}`
		writing := llmtest.Step{Calls: []llmtest.Call{{Name: "write_file", Args: args}}, Stall: 60}
		r := newRig(t, todoStep(2), writing)
		r.write(".git/HEAD", "ref: refs/heads/topic\n")
		c := r.sized(columns, "--reasoning-effort", "high")
		c.Type("go" + termtest.Enter)
		c.WaitUntil(regexp.MustCompile(` writing big.txt · \d+ lines · \d+s.*\n  2/4 ▸ Add coupons\nask `).MatchString)
		r.wantIn(c.Screen(), " · fake high · topic")
		r.wantIn(c.Raw(), "\x1b[32m\x1b[1mask")

		c.Type("use tabs" + termtest.Enter)
		c.shows("  queued: use tabs (Up edits it)\n")
		c.Type(termtest.Up)
		c.awaits("you> use tabs")
		c.WaitUntil(func(screen string) bool { return !strings.Contains(screen, "queued") })
		c.Type(termtest.Esc)
		c.WaitFor("Interrupted.")
		if count := strings.Count(c.Text(), "use tabs"); count != 1 {
			t.Errorf("the message shows %d times:\n%s", count, c.Text())
		}
	})
}

func TestASteeringMessageShowsWhereTheModelGetsIt(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, says("steered"))
	c := r.sized(80)
	c.Type("go" + termtest.Enter)
	c.shows("live output")
	c.Type("use tabs" + termtest.Enter)
	c.shows("queued: use tabs")
	c.open("wait", "───\nlive output")
	r.wantNotIn(c.Text(), "you> use tabs")
	r.write("go-on", "")
	c.WaitFor("  │ live output\n\nyou> use tabs\n\nsteered")
}

func TestASubagentLeavesOneLine(t *testing.T) {
	atBothWidths(t, func(t *testing.T, columns int) {
		steps := make(chan llmtest.Step, 5)
		r := newRigWith(t, llmtest.StartFunc(func(*llmtest.Request) llmtest.Step {
			select {
			case step := <-steps:
				return step
			case <-t.Context().Done():
				return says("late")
			}
		}))
		r.write("a.go", "the caller\n")
		steps <- call("task", "prompt", "find callers")
		steps <- call("grep", "pattern", "caller")
		steps <- call("read_file", "path", "a.go")
		c := r.sized(columns)
		c.Type("go" + termtest.Enter)
		c.WaitUntil(regexp.MustCompile(` subagent: find callers · 2 calls.*\n  │ read a.go\n`).MatchString)
		steps <- says("One.")
		steps <- says("Over.")
		c.WaitFor("Over.")
		r.wantIn(c.Text(), "you> go\n\n✓ subagent: find callers · 2 calls")
		if columns == 80 {
			r.wantIn(c.Text(), ` · "One."`+"\n\nOver.")
		}
		c.open("read", "the caller")
	})
}

func TestCtrlOHandsALongOutputToThePager(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("seq 50000"), says("over"))
	r.env = append(r.env, "PAGER=echo paged $(wc -l) lines")
	r.write("~/.agentrc.lua", `allow_commands "seq *"`)
	c := r.sized(80)
	c.Type(termtest.Ctrl('o'))
	c.shows("nothing to open")
	c.say("go", "over")
	r.wantIn(c.Text(), "│ … over ", "│ 50000\n")
	c.open("seq", "paged 50002 lines") // the middle, which the model did not get, too
	c.idle()
}

func TestCtrlOOpensARunningTask(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("spawn_background", "command", "./wait"), shell("./wait"), says("Started."))
	r.write("wait", waitingScript)
	r.write("~/.agentrc.lua", `allow_commands "./wait"`)
	c := r.sized(80)
	c.Type("go" + termtest.Enter)
	c.shows("live output")
	c.Type(termtest.Ctrl('o'))
	c.shows("> … background task ")
	c.Type(termtest.Esc) // closes the list, and the turn goes on
	c.awaits("you>")
	c.open("task", "./wait\n───\n")
	r.write("go-on", "")
	c.WaitFor("Started.")
	r.wantNotIn(c.Text(), "Interrupted")
}

func TestATurnThatAHookStartsSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("first"), says("second"))
	r.write("~/.agentrc.lua", `
		local sent
		on("turn_end", function() if not sent then sent = true; agent.send "look again" end end)`)
	c := r.sized(80)
	c.say("go", "second")
	c.quit()
	for _, shown := range []string{c.Text(), r.sized(80, "--continue").Text()} {
		r.wantIn(shown, "first\n\n▸ a hook says: look again\n\nsecond")
	}
}

func TestTheTitleAndLinks(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("a b.txt", "x\n"), says("See [it](https://a.example/x) \x1b]2;stolen\a"))
	c := r.sized(80, "--mode", "edit")
	c.say("name \u202eit", "See it (https://a.example/x) ^[]2;stolen^G")
	c.say("/rename cents", "is called")
	c.WaitUntil(func(string) bool { return strings.Contains(c.Raw(), "\x1b]2;cents · ") })
	c.quit()
	r.wantIn(c.Raw(), "\x1b[22;2t", "\x1b]2;… name <U+202E>it · ", "/a%20b.txt\x1b\\a b.txt\x1b]8;;\x1b\\",
		"\x1b]8;;https://a.example/x\x1b\\it")
	r.wantNotIn(c.Raw(), "\x1b]2;stolen")
	if !c.Restored() {
		t.Error("the title was not given back")
	}
}

func TestDiffHasNoneOfGitsHeaders(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("fresh.txt", "x\n"), says("over"))
	c := r.sized(40, "--mode", "edit", "--no-session")
	c.say("go", "1 file +1 -0")
	c.say("/diff", "you> /diff\nfresh.txt (new)\n1 + x\n")
}

func TestALongTurnEndsWithANotification(t *testing.T) {
	t.Parallel()
	r := newRig(t, llmtest.Step{Text: "At last.", Stall: 10})
	c := r.sized(80)
	c.say("go", "At last.")
	c.WaitUntil(func(string) bool {
		return regexp.MustCompile("\x1b]9;The agent in .* has finished\x1b").MatchString(c.Raw())
	})
}
