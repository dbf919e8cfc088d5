package main

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

// The main job: read, ask, edit, test, quit, and come back.
func TestFixesABugInAGoModule(t *testing.T) {
	t.Parallel()
	r := newRig(t,
		shell("go test ./..."),
		call("read_file", "path", "sum.go"),
		call("edit_file", "path", "sum.go", "old_string", "total -= n", "new_string", "total += n"),
		shell("go test -count=1 ./..."),
		says("Fixed: it subtracted."),
		says("Still here."),
	)
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	r.env = append(r.env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPROXY=off")
	r.write("~/.config/go/telemetry/mode", "off")
	r.write("go.mod", "module sum\n\ngo 1.22\n")
	r.write("sum.go", "package sum\n\nfunc Sum(ns ...int) (total int) {\n\tfor _, n := range ns {\n\t\ttotal -= n\n\t}\n\treturn total\n}\n")
	r.write("sum_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n")

	c := r.repl()
	c.Type("fix the failing test" + termtest.Enter)
	c.answer("Tab: go test *", "a*")
	c.WaitFor("total += n")
	r.wantIn(r.read("sum.go"), "total -= n")
	c.answer("total += n", "y")
	c.WaitFor("Fixed: it subtracted.")
	c.idle()
	if status := c.quit(); status != 0 || !c.Restored() {
		t.Errorf("status %d, terminal restored: %v", status, c.Restored())
	}
	results := r.last().ToolResults
	r.wantIn(results[0], "wrong sum")
	r.wantIn(results[3], "ok")
	r.wantNotIn(results[3], "FAIL")

	before := r.last()
	c = r.repl("--continue")
	r.wantIn(c.Text(), "fix the failing test", "Fixed: it subtracted.")
	c.say("are you there?", "Still here.")
	if !r.last().Extends(before) {
		t.Error("the resumed request does not extend the last one")
	}
}

func TestGrantsLastForTheSessionOrTheProject(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch a*"), shell("touch a*"), shell("touch abc"), shell("touch kept"), says("first done"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.answer("touch a*", "a")
	// The star in the grant is literal, and a sentence that starts with a choice is no answer.
	c.answer("touch abc", "a test would help")
	c.WaitFor("queued: a test would help")
	c.answer("touch abc", "n not that name")
	c.answer("touch kept", "p")
	c.WaitFor("first done")
	c.idle()
	r.wantIn(r.last().ToolResults[2], "declined", "not that name")
	if r.exists("abc") || !r.exists("kept") {
		t.Errorf("abc exists: %v, kept exists: %v", r.exists("abc"), r.exists("kept"))
	}
	c.say("/permissions", "2. exactly `touch kept`, for this project")

	for command, want := range map[string]string{"touch kept": "allow", "touch a*": "ask"} {
		if verdict, _, _ := r.run("explain", command); !strings.HasPrefix(verdict, want) {
			t.Errorf("in another session, %s: %s", command, verdict)
		}
	}
	c.say("/permissions revoke 2", "Revoked")
	if verdict, _, _ := r.run("explain", "touch kept"); !strings.HasPrefix(verdict, "ask") {
		t.Errorf("after revoking: %s", verdict)
	}
}

func TestEditsAskEachTimeUntilEditMode(t *testing.T) {
	t.Parallel()
	write := func(name string) llmtest.Step { return call("write_file", "path", name, "content", "in "+name+"\n") }
	r := newRig(t, write("one"), write("two"), write("three"), says("all written"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.answer("in one", "y")
	c.answer("in two", "a")
	c.WaitFor("all written")
	c.WaitFor("edit (Shift-Tab)")
	r.wantIn(c.Text(), "✓ new three · 1 line")
	r.wantIn(r.read("three"), "in three")
}

func TestAnAttachedFileHasBeenSeen(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("a", "rewritten\n"), says("over"))
	r.write("a", "old\n")
	r.repl("--mode", "edit").say("rewrite @a please", "over")
	r.wantText(r.read("a"), "rewritten\n")
}

func TestAFileSavedDuringThePromptIsNotOverwritten(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "a"), call("write_file", "path", "a", "content", "theirs\n"), says("over"))
	r.write("a", "old\n")
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.asked("")
	r.write("a", "my newer work\n")
	c.answer("theirs", "y")
	c.WaitFor("over")
	r.wantIn(r.read("a"), "my newer work")
}

func TestPlanIsRejectedEditedAndCarriedOut(t *testing.T) {
	t.Parallel()
	write := call("write_file", "path", "a", "content", "x")
	r := newRig(t, write, call("exit_plan_mode", "plan", "Plan one"), call("exit_plan_mode", "plan", "Plan two"), write, says("carried out"))
	r.write("~/editor", "#!/bin/sh\necho ' and a half' >>\"$1\"\n")
	r.env = append(r.env, "EDITOR="+r.path("~/editor"))
	c := r.repl("--mode", "edit")
	c.say("/plan", "Mode: plan")
	c.Type("go" + termtest.Enter)
	c.answer("Plan one", "n think again")
	if r.exists("a") {
		t.Error("a file was written in plan mode")
	}
	c.answer("Plan two", "e")
	c.WaitFor("carried out")
	r.wantIn(strings.Join(r.last().ToolResults, "\n"), "think again", "Plan two and a half")
	r.wantIn(r.read("a"), "x")
}

func TestTrustIsAskedAtTheTerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".agentrc.lua", "fs.write('ran', 'one')\n")
	c := r.terminal()
	c.answer("fs.write('ran', 'one')", "n")
	c.idle()
	c.quit()
	if r.exists("ran") {
		t.Fatal("an rc ran that was not trusted")
	}

	c = r.terminal()
	c.asked("")
	r.write(".agentrc.lua", "fs.write('ran', 'two')\n")
	c.answer("fs.write('ran', 'one')", "y")
	c.idle()
	c.quit()
	if ran := r.read("ran"); ran != "one" {
		t.Errorf("the bytes that ran wrote %q; those shown write one", ran)
	}

	c = r.terminal()
	c.asked("")
	r.wantIn(c.Text(), "'one'", "'two'")
	c.Type(termtest.Ctrl('c'))
	if status := c.Wait(); status != exitInterrupted || !c.Restored() {
		t.Errorf("status %d, terminal restored: %v", status, c.Restored())
	}
}

func TestClearResumeAndFork(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("about apples"), says("about pears"), says("back to apples"), says("in the fork"), says("in the second agent"))
	c := r.repl()
	c.say("apples?", "about apples")
	c.say("/clear", "A new session begins")
	c.say("pears?", "about pears")
	r.wantNotIn(string(r.last().Body), "apples")

	c.Type("/resume" + termtest.Enter)
	c.WaitFor("Resume a session")
	c.Type("apples")
	c.WaitUntil(func(screen string) bool {
		return !strings.Contains(screen[strings.LastIndex(screen, "Resume a session"):], "pears")
	})
	c.Type(termtest.Enter)
	c.WaitUntil(func(screen string) bool { return strings.Count(screen, "about apples") == 2 })
	c.idle()
	c.say("more", "back to apples")
	r.wantIn(string(r.last().Body), "about apples")
	r.wantNotIn(string(r.last().Body), "pears")

	c.say("/fork", "This is now a copy")
	c.say("forked", "in the fork")
	r.wantIn(string(r.last().Body), "back to apples")

	// One process holds a session; a second says so and forks it.
	_, stderr, _ := r.run("--continue", "-p", "second")
	r.wantIn(stderr, "open in another process")
	r.wantIn(string(r.last().Body), "in the fork")
	c.say("first again", "done")
	r.wantNotIn(string(r.last().Body), "second agent")
}

func TestHistoryIsKeptForEachWorkspace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.repl()
	c.say("line one"+termtest.AltEnter+"line two", "done")
	c.quit()
	r.wantIn(r.last().UserTexts[0], "line one\nline two")

	c = r.repl()
	c.Type(termtest.Up)
	c.WaitFor("line two")
	c.Type(termtest.Enter)
	c.WaitFor("done")
	r.wantIn(r.last().UserTexts[0], "line one\nline two")

	c = r.repl("-C", t.TempDir())
	c.Type(termtest.Up + "x")
	c.WaitFor("you> x")
}

func TestHistoryHoldsNoSecret(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.repl()
	c.say("why is pg://me:dummy0123456789@db refused", "done")
	c.quit()

	c = r.repl()
	c.Type(termtest.Up)
	c.WaitFor("pg://me:[masked:credential]@db")
}

func TestDoubleEnterSends(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("~/.agentrc.lua", `set { send = "double_enter" }`)
	c := r.repl()
	c.Type("one" + termtest.Enter)
	c.WaitUntil(func(screen string) bool { return strings.Contains(screen, "you> one\n") })
	c.Type("two" + termtest.Enter)
	c.WaitUntil(func(screen string) bool { return strings.Contains(screen, "two\n") })
	c.Type(termtest.Enter)
	c.WaitFor("done")
	r.wantIn(r.last().UserTexts[0], "one\ntwo")

	c.idle()
	r.write("~/.agentrc.lua", "")
	r.model.Push(says("sent at once"))
	c.say("/reload", "Reloaded")
	c.say("three", "sent at once")
}

func TestWaysToLeave(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		leave  func(console)
		status int
	}{
		"/exit": {func(c console) { c.Type("/exit" + termtest.Enter) }, 0},
		"Ctrl-C twice": {func(c console) {
			c.Type(termtest.Ctrl('c'))
			c.WaitFor("Ctrl-C again")
			c.Type(termtest.Ctrl('c'))
		}, 0},
		"SIGTERM": {func(c console) { c.Signal(syscall.SIGTERM) }, exitInterrupted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRig(t).repl()
			test.leave(c)
			if status := c.Wait(); status != test.status || !c.Restored() {
				t.Errorf("status %d, terminal restored: %v", status, c.Restored())
			}
		})
	}
}

func TestUndoAsksAndCanReplaceTheUsersChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "a"), call("write_file", "path", "a", "content", "theirs\n"), says("written"))
	r.write("a", "old\n")
	c := r.repl("--mode", "edit")
	c.say("go", "written")
	r.write("a", "mine\n")
	c.Type("/undo" + termtest.Enter)
	c.answer("someone else changed it: a", "n")
	c.idle()
	r.wantIn(r.read("a"), "mine")
	c.Type("/undo" + termtest.Enter)
	c.answer("someone else changed it: a", "all")
	c.WaitFor("Undo is done")
	c.awaits("you> go")
	r.wantIn(r.read("a"), "old")
	c.Type("/redo" + termtest.Enter)
	c.answer("restore a", "y")
	c.WaitFor("Redo is done")
	r.wantIn(r.read("a"), "mine")
}

func TestReload(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("before"), shell("touch made"), says("after"))
	r.write("~/.agentrc.lua", `skill "version" { run = function() return "version one" end }
		on("session_end", function(e) fs.write("ended", e.reason) end)`)
	c := r.repl()
	c.say("hello", "before")
	r.write("~/.agentrc.lua", `skill "version" { rnu = print }`)
	c.say("/reload", "the old configuration stays")
	c.say("/version", "version one")

	r.write("~/.agentrc.lua", `allow_commands "touch *"; system_prompt "Newly added."
		on("session_start", function(e) fs.write("started", e.reason) end)`)
	c.say("/reload", "Reloaded 1 file")
	r.wantIn(r.read("ended")+" "+r.read("started"), "reload reload")
	c.say("again", "after")
	r.wantIn(string(r.last().Body), "Newly added.", "before")
	if !r.exists("made") {
		t.Error("the new rule is not in force")
	}
}

func TestAHooksTimeDoesNotPassWhileItWaitsForTheUser(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("heard"))
	r.write("~/.agentrc.lua", `on("user_prompt_submit", function() assert(agent.ui.confirm "Sure?") end, { timeout = 1 })`)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.WaitFor("Sure?")
	time.Sleep(1200 * time.Millisecond)
	c.answer("Sure?", "y")
	c.WaitFor("heard")
}

func TestLuaTalksToTheUser(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("heard"))
	r.write("~/.agentrc.lua", `skill "form" { run = function()
		local colour, name = agent.ui.select("Which colour?", { "red", "green" }), agent.ui.input "Name?"
		if agent.ui.confirm "Send it?" then agent.send(name .. " likes " .. colour) end
	end }`)
	c := r.repl()
	c.Type("/form" + termtest.Enter)
	c.pick("Which colour?", "gre")
	c.awaits("Name?")
	c.Type("Kim" + termtest.Enter)
	c.answer("Send it?", "y")
	c.WaitFor("heard")
	r.wantIn(r.last().UserTexts[0], "Kim likes green")
}

func TestTheModelCanBeAskedToClearAndToExit(t *testing.T) {
	t.Parallel()
	todos := llmtest.Step{Calls: []llmtest.Call{{Name: "write_todos", Args: `{"todos":[{"content":"tidy up","status":"pending"}]}`}}}
	r := newRig(t, todos, call("terminal_action", "action", "clear"), says("clearing"), call("terminal_action", "action", "exit"), says("bye"))
	c := r.repl()
	c.say("start afresh", "A new session begins")
	r.wantNotIn(c.Screen(), "tidy up") // the list went with its session
	c.Type("please leave" + termtest.Enter)
	if status := c.Wait(); status != 0 {
		t.Errorf("status %d", status)
	}
	r.wantIn(c.Text(), "bye")
	r.wantNotIn(string(r.last().Body), "start afresh")
}
