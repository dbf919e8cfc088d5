package main

import (
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

func TestAFloodCanBeStopped(t *testing.T) {
	t.Parallel()
	line := strings.Repeat("flood ", 15)
	for name, lua := range map[string]string{
		"!":          "",
		"print":      `while true do print(line) end`,
		"one print":  `print((line .. "\n"):rep(500000))`,
		"no newline": `while true do io.write(line) end`,
		"os.execute": `os.execute("yes " .. line)`,
		"notify":     `while true do agent.ui.notify(line) end`,
		"returned":   `return (line .. "\n"):rep(500000)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.write("~/.agentrc.lua", fmt.Sprintf(`local line = %q; skill "go" { run = function() %s end }`, line, lua))
			c := r.repl()
			if lua == "" {
				c.Type("!yes " + line + termtest.Enter)
			} else {
				c.Type("/go" + termtest.Enter)
			}
			c.WaitUntil(func(string) bool { return len(c.Raw()) > 100_000 })
			c.Type(termtest.Esc)
			before := len(c.Raw())
			c.idle()
			c.Type("hello" + termtest.Enter)
			c.shows("done")
			// What the kernel holds, and what comes while an Esc might still start a sequence.
			if after := len(c.Raw()) - before; after > 1<<20 {
				t.Errorf("%d bytes came after the Esc", after)
			}
		})
	}
}

func TestLongOutputIsShownWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.repl()
	c.say(`!seq -f '%080.0f' 1000; printf '\n\nend\n'`, "\nend")
	var want strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&want, "%080d\n", i+1)
	}
	if !strings.Contains(c.Text(), want.String()+"\n\nend") {
		t.Errorf("lines were lost or added:\n%s", c.Text())
	}
}

func TestProgramsColoursAreDropped(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("cat loud"), shell("head -1 loud"), says("over"))
	r.write("loud", "\x1b[01;31m\x1b[Kred\x1b(B\x1b[m one\n10%\r\x1b[K100%\r\n\x1b[2Jclear\n")
	r.write("~/.agentrc.lua", `allow_commands { "cat *", "head *" }
		skill "say" { run = function() print "\27[31mfrom\27[0m Lua\27[2J"; io.write "no line end" end }`)
	c := r.repl()
	c.say("/shell cat loud", "\nred one\n100%\n^[[2Jclear")
	c.say("/say", "\nfrom Lua^[[2J\nno line end\n\n")
	c.say("go", "over")
	r.wantIn(c.Text(), "│ … 2 lines above (Ctrl-O)\n  │ clear", "│ red one")
	r.wantNotIn(c.Raw(), "31m", "\x1b[2J", "^M")

	r.write("flow.lua", `print "\27[31mfrom\27[0m a workflow"`)
	r.terminal("run", "flow.lua").WaitFor("from a workflow")
}

func TestStatusLineKeepsPlainColours(t *testing.T) {
	t.Parallel()
	for setting, colored := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		r := newRig(t)
		r.env = append(r.env, setting)
		r.write("~/.agentrc.lua", `status_line(function() return "\27[38;5;208mon\27[0m \27[8mmain\27[2J" end)`)
		c := r.repl()
		c.shows("on main^[[2J\nyou>")
		if strings.Contains(c.Raw(), "\x1b[38;5;208mon") != colored {
			t.Errorf("with %s it wrote %q", setting, c.Raw())
		}
		r.wantNotIn(c.Raw(), "\x1b[8m")
	}
}

func TestAnUnfinishedLineShowsAtOnce(t *testing.T) {
	t.Parallel()
	r := waitingRig(t)
	c := r.repl()
	c.Type(`/shell printf '1%%\rName: '; ./wait >/dev/null; echo Kim` + termtest.Enter)
	c.shows("\nName:\n")
	r.write("go-on", "")
	c.idle()
	r.wantIn(c.Text(), "echo Kim\nName: Kim\n\n")
}

func TestAFailureSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("short"), call("long"), call("tall"), says("over"))
	short, long := strings.Repeat("fits ", 10)+"beside", strings.Repeat("goes on ", 20)+"to the cause"
	r.write("~/.agentrc.lua", fmt.Sprintf(`
		for name, why in pairs { short = %q, long = %q, tall = "1\n2\n3\n4\n5\nthe last" } do
			tool(name, { description = "Fails", read_only = true, run = function() error(why, 0) end })
		end`, short, long))
	c := r.repl()
	c.say("go", "over")
	c.quit()
	for _, shown := range []string{c.Text(), r.repl("--continue").Text()} {
		r.wantIn(shown, "✗ short · ", short+"\n", "✗ long\n  ", "cause\n", " 1\n  2\n  3\n  …\n  the last\n")
	}
}

// parentOf gives the heading under which a line of the screen stands.
func parentOf(screen, line string) string {
	above, _, _ := strings.Cut(screen, line)
	heading, _, _ := strings.Cut(above[strings.LastIndex(above, "subagent: ")+len("subagent: "):], "\n")
	return strings.Fields(heading)[0]
}

func TestSubagentsLinesStandUnderTheirOwnParent(t *testing.T) {
	t.Parallel()
	steps := map[string]chan llmtest.Step{"go": make(chan llmtest.Step, 2), "apples": make(chan llmtest.Step, 2), "pears": make(chan llmtest.Step, 2)}
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		select {
		case step := <-steps[request.UserTexts[0]]:
			return step
		case <-t.Context().Done():
			return says("late")
		}
	}))
	r.write("~/.agentrc.lua", `
		tool "slow" { description = "Waits", read_only = true, run = function() sh "until test -e go-on; do sleep 0.02; done" end }
		on("before_tool_use", function(_, args)
			if args.path == "asked" then return confirm "so" elseif args.path then return deny "no" end
		end)`)
	steps["go"] <- llmtest.Step{Calls: append(call("task", "prompt", "apples").Calls, call("task", "prompt", "pears").Calls...)}
	c := r.repl()
	under := func(parent, line string) {
		t.Helper()
		c.shows(line)
		if screen := c.Screen(); parentOf(screen, line) != parent {
			t.Errorf("%q is not under %s:\n%s", line, parent, screen)
		}
	}
	c.Type("go" + termtest.Enter)
	for i, parent := range []string{"apples", "pears", "apples"} {
		steps[parent] <- call("read_file", "path", fmt.Sprint("file", i))
		under(parent, fmt.Sprint("✗ read file", i))
	}
	steps["apples"] <- call("slow")
	under("apples", " slow ")

	// A call that ends during a question waits for the answer.
	steps["pears"] <- call("read_file", "path", "asked")
	under("pears", "Read asked?")
	r.write("go-on", "")
	steps["apples"] <- says("ripe")
	c.WaitUntil(func(string) bool { return len(steps["apples"]) == 0 })
	r.wantNotIn(c.Screen(), "✓ slow")
	c.answer("asked", "n")
	under("apples", "✓ slow")
	under("pears", "✗ read asked")
}

func TestANarrowWindowBreaksProseBetweenWords(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.repl()
	c.Resize(40, 40)
	c.say("/permissions", "You have granted nothing at a prompt.\n\"agent check\" lists the configured\nrules.")
}

func TestOnlyAMarkerIsYellow(t *testing.T) {
	t.Parallel()
	r := newRig(t, llmtest.Step{Status: 429, Headers: map[string]string{"Retry-After": "20"}})
	c := r.repl()
	c.say("/nonsense", "! unknown command")
	c.Type("go" + termtest.Enter)
	c.WaitFor("↻ ")
	c.Type(termtest.Esc)
	c.WaitFor("! Interrupted.")
	c.idle()
	c.Type(termtest.Ctrl('c'))
	c.WaitFor("! Press Ctrl-C")
	for _, rest := range strings.Split(c.Raw(), "\x1b[33m")[1:] {
		if yellow, _, _ := strings.Cut(rest, "\x1b"); len([]rune(yellow)) > 2 {
			t.Errorf("%q is yellow", yellow)
		}
	}
}

func TestAWakeIsNotReplayedAsTyped(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob(), says("Started."), says("It is done."))
	c := r.repl()
	c.say("go", "Started.")
	r.write("finish", "")
	c.WaitFor("It is done.")
	c.idle()
	c.quit()
	replayed := r.repl("--continue").Text()
	r.wantIn(replayed, "you> go", "▸ background task t1 succeeded", "It is done.")
	r.wantNotIn(replayed, "[automatic]")
}

func TestTheSpinnerSaysThatItIsCompacting(t *testing.T) {
	t.Parallel()
	r := newRig(t, says(strings.Repeat("At length. ", 40)+"one"), says("two"), llmtest.Step{Text: "notes", Stall: 60}, llmtest.Step{Text: "slow", Stall: 60})
	c := r.repl()
	c.say("first", "one")
	c.say("second", "two")
	c.Type("/compact" + termtest.Enter)
	c.shows(" compacting ")
	c.WaitUntil(func(string) bool { return len(r.model.Requests()) == 3 })
	c.Type(termtest.Esc)
	c.idle()
	c.Type("third" + termtest.Enter)
	c.shows(" working ")
}
