package main

import (
	"strings"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/termtest"
)

const (
	altT = "\x1bt"
	f2   = "\x1bOQ"
)

func withRCAtEachWidth(t *testing.T, rc string, test func(r *rig, open func() console)) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := newRig(t)
		r.write("~/.agentrc.lua", rc)
		test(r, func() console { return open(r) })
	})
}

func TestAKeyChangesTheDraftAndAStatus(t *testing.T) {
	withRCAtEachWidth(t, `
		local presses = 0
		key("Ctrl+P", function()
			presses = presses + 1
			agent.ui.status("count", "\27]0;title\7\27[8m\27[32mpressed " .. presses)
		end, { description = "Count" })
		key("alt-t", function() agent.ui.draft("<" .. agent.ui.draft() .. "\27[2J>") end)
		key("f2", function() agent.ui.status "count" error "no luck" end)
		key("ctrl-g", function() agent.ui.status("long", ("wide "):rep(30)) end)
		on("session_start", function(session)
			agent.ui.status("why", session.reason)
		end)`,
		func(r *rig, open func() console) {
			r.model.Push(says("done"))
			c := open()
			c.say("early", "done")
			c.Type(strings.Repeat(termtest.Ctrl('p'), 3))
			c.shows("startup · ^[]0;title^Gpressed 3\n")
			r.wantNotIn(c.Raw(), "\x1b]0;title", "\x1b[8m")

			c.Type(termtest.Up)
			c.awaits("you> early")
			c.Type(altT)
			c.awaits("you> <early␛[2J>")
			c.Type("\x1f")
			c.awaits("you> early")

			c.Type(f2)
			c.awaitWords("F2 failed: ~/.agentrc.lua:8: no luck")
			c.shows("startup\n")
			c.Type(termtest.Ctrl('g'))
			c.shows("…\nask (Shift")

			c.Type(termtest.Ctrl('c'))
			c.tell("/help", "Ctrl-P Count")
			r.wantNotIn(c.Text(), "$EDITOR")
			r.write("~/.agentrc.lua", `key("f2", function() agent.ui.draft "new key" end)`)
			c.tell("/reload", "eloaded")
			r.wantNotIn(c.Screen(), "startup · wide")
			c.Type(termtest.Ctrl('p'))
			c.awaits("you> /reload")
			c.Type(f2)
			c.awaits("you> new key")
		})
}

func TestAHookMayWriteTheFirstDraft(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("~/.agentrc.lua", `on("session_start", function() agent.ui.draft "a" agent.ui.draft(agent.ui.draft() .. "b") end)`)
	r.terminal().awaits("you> ab")
}

func TestBackingOutOfAKeysQuestionLeavesTheTurnRunning(t *testing.T) {
	t.Parallel()
	r := waitingRig(t, says("went on"))
	r.write("~/.agentrc.lua", `allow_commands "./wait"
		key("f2", function() agent.ui.draft(agent.ui.select("Which", { "first", "second" })) end)`)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.shows("live output")
	c.Type(f2)
	c.shows("second")
	c.Type(termtest.Esc)
	c.shows("Esc stops")
	c.Type(f2)
	c.shows("second")
	c.Type(termtest.Enter)
	c.awaits("you> first")
	r.write("go-on", "")
	c.WaitFor("went on")
	r.wantNotIn(c.Text(), "Interrupted", "F2 failed")
}

func TestACompleterFillsTheMenu(t *testing.T) {
	withRCAtEachWidth(t, `
		complete("#", function(typed)
			sh "until test -e go-on; do sleep 0.02; done"
			if typed == "x" then return nil, "not signed in" end
			if typed == "bad" then return { {} } end
			return { { text = "#" .. typed .. "1", description = "An \27[2J issue" }, "#" .. typed .. "2" }
		end)`,
		func(r *rig, open func() console) {
			c := open()
			c.Type("see #")
			c.shows("searching…")
			c.Type("7")
			c.Type(termtest.Tab)
			c.shows("you> see #7\n")
			r.write("go-on", "")
			c.awaits("you> see #71")

			c.Type("#")
			c.shows("> #1  An ^[[2J issue\n     #2")
			c.Type(termtest.Down + termtest.Enter)
			c.awaits("you> see #71 #2")
			c.Type("#x")
			c.shows("not signed in")
			c.Type(" #bad")
			c.awaitWords(`complete "#" failed and is turned off: item 1 of its list has no text`)
			r.wantRequests(0)
		})
}

func TestARendererDrawsOnlyWhatRan(t *testing.T) {
	withRCAtEachWidth(t, `
		deny_commands "touch denied"
		on("session_start", function() agent.ui.status("s", "a status") end)
		on("before_tool_use", function(_, args)
			if args.command == "touch a" then return rewrite { command = "touch b" } end
		end)
		on("show_call", function() return "" end, { tools = { "list_files" } })
		on("show_call", function(name, args, result, call)
			if name == "read_file" then return end
			return "drew " .. args.command .. "\nRun this command?\27[1A\27[8m\n" .. ("-"):rep(call.width + 1)
		end)`,
		func(r *rig, open func() console) {
			r.write("notes", "text\n")
			r.model.Push(call("list_files", "path", "."), call("read_file", "path", "notes"),
				shell("touch denied"), shell("touch a"), shell("touch c"), says("over"))
			c := open()
			c.Type("go" + termtest.Enter)
			c.answer("Run this command?\n│ touch b\n", "y")
			c.asked("\nRun this command?\n│ touch c\n")
			r.wantNotIn(c.Screen(), "a status")
			c.answer("touch c", "n no")
			c.WaitFor("over")
			r.wantIn(c.Text(), "read notes\n✗ $ touch denied", "✓ drew touch b\n  Run this command?^[[1A\n  ---", "-…\n", "✗ $ touch c")
			r.wantNotIn(c.Text(), "listed", "drew touch c", "drew touch denied")
			r.wantNotIn(c.Raw(), "\x1b[8m")
			c.idle()
			c.open("touch b", "touch b\n───")
		})
}

func TestALoopInLuaDoesNotFreezeThePrompt(t *testing.T) {
	t.Parallel()
	for name, loop := range map[string]struct{ rc, keys, ending string }{
		"timer":       {`key("f2", function() agent.spawn(spin) end)`, f2, "agent.spawn failed"},
		"completer":   {`complete("%", spin)`, "%" + termtest.Tab, ""},
		"key":         {`key("f2", spin)`, f2, ""},
		"status line": {`status_line(spin)`, "", "status_line failed and is turned off: it took more than 2s"},
		"renderer":    {`on("show_call", spin)`, "go" + termtest.Enter, "show_call failed and is turned off: it took more than 2s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, call("list_files", "path", "."), says("over"))
			// Whatever else is asked for has to wait for the state.
			r.write("~/.agentrc.lua", `local function spin() fs.write("began", "") while true do end end
				status_line(function() return "mine" end)
				key("alt-t", function() agent.ui.status("t", "alt-t ran") end)
				complete("#", function() return { "#1" } end)
				`+loop.rc)
			c := console{termtest.Start(t, r.command(), 80, 24)}
			c.awaits("you>")
			c.Type(loop.keys)
			c.WaitUntil(func(string) bool { return r.exists("began") })
			if name == "renderer" {
				c.WaitFor("listed .\n\nover")
			}
			c.Type("a #" + termtest.Tab)
			c.Type("x typed")
			c.shows("x typed")
			c.Type(termtest.Ctrl('c'))
			c.idle()
			c.Type(termtest.Ctrl('c'))
			c.shows("Ctrl-C again")
			c.awaitWords(loop.ending)
			c.Type(altT)
			c.shows("alt-t ran")
			if name != "status line" {
				c.shows("mine\nyou>")
			}
		})
	}
}

func TestCtrlCStopsAKeyOrACompleter(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{f2, "#"} {
		r := newRig(t)
		r.write("wait", waitingScript)
		r.write("~/.agentrc.lua", `local function wait() sh "./wait" end key("f2", wait) complete("#", wait)`)
		c := r.repl()
		c.Type(keys)
		pid := r.awaitPid()
		c.Type(termtest.Ctrl('c'))
		r.wantGone(pid)
		c.say("/cwd", "\n"+r.project)
		r.wantNotIn(c.Text(), "failed")
	}
}

func TestRunLuaCannotReachThePrompt(t *testing.T) {
	t.Parallel()
	r := newRig(t, runLua(`return type(rawget(_G, "key")) .. type(rawget(_G, "complete")) .. type(rawget(agent, "ui"))`), says("over"))
	r.runTo(0, "-p", "go")
	r.wantIn(r.last().ToolResults[0], "nilnilnil")
}

// A skill has no limit, so nothing here can have waited for its end.
func TestThePromptWorksWhileLuaHoldsTheState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("~/.agentrc.lua", `
		status_line(function(session) return "mine: " .. session.mode end)
		complete("#", function() return { "#1" } end)
		key("f2", function() agent.ui.draft "pressed" end)
		skill "hold" { run = function() agent.ui.status("s", "holding") while true do end end }`)
	c := r.repl()
	c.Type("/hold" + termtest.Enter)
	c.shows("holding")
	c.Type(f2 + "#" + termtest.Tab)
	c.shows("searching…")
	c.Type(" typed")
	c.awaits("you> # typed")
	c.Type(termtest.ShiftTab)
	c.shows("(Shift-Tab)")
	c.Type(termtest.Ctrl('c'))
	c.shows("Interrupted.")
	c.shows("mine: ")
	r.wantNotIn(c.Text(), "turned off")
}

func TestThePromptsExtensionsWithoutAPrompt(t *testing.T) {
	t.Parallel()
	const why = "only the REPL has an input"
	r := newRig(t, call("list_files", "path", "."), says("over"))
	r.write("~/.agentrc.lua", `
		local function try() return select(2, agent.ui.draft()) .. "|" .. select(2, agent.ui.status("a", "b")) end
		skill "try" { run = try }
		key("ctrl-p", function() print(try()) end, { description = "Try it" })
		complete("#", print)
		on("show_call", function(name) return "\27[32mdrew " .. name end)`)
	r.wantIn(r.runTo(0, "-p", "/try"), why, "|"+why)
	r.wantIn(r.ide().open().say("/try").said, "|"+why)
	r.wantIn(strings.Join(strings.Fields(r.runTo(0, "check")), " "),
		"key ctrl-p ~/.agentrc.lua:4 Try it complete # ~/.agentrc.lua:5 show_call ~/.agentrc.lua:6")

	r.env = append(r.env, "TERM=dumb")
	c := r.repl()
	c.Type(termtest.Ctrl('p') + termtest.Enter)
	c.awaitWords("|" + why)
	c.Type("go #1" + termtest.Enter)
	c.WaitFor("✓ drew list_files\n\nover")
	r.wantNotIn(c.Raw(), "\x1b[32m")
}

func TestMistakesInThePromptsExtensions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for rc, want := range map[string]string{
		`key("ctrl-c", print)`:                         "Ctrl-C cannot be bound, since it stops what is running",
		`key("Ctrl+M", print)`:                         "is Enter to a terminal",
		`key("control-p", print)`:                      `unknown key "control-p"; write ctrl- and a letter`,
		`key("", print)`:                               `unknown key ""`,
		`key "f2"`:                                     "must be a function",
		`complete("@me", print)`:                       "cannot start with @",
		`complete("a b", print)`:                       "must be the start of a word",
		`on("show_cal", print)`:                        `did you mean "show_call"`,
		`on("show_call", print, { tools = {"reed"} })`: "reed",
		`on("show_call", print, { required = true })`:  "required",
		`agent.ui.status("a", "b")`:                    "no session is open yet",
	} {
		r.write("~/.agentrc.lua", rc)
		r.wantIn(r.lastError(exitUsage, "check"), want)
	}

	const both = `plugin "one" { path = "~/one" } plugin "two" { path = "~/two" }`
	for _, claim := range []string{`key("f2", print)`, `complete("#", print)`} {
		r.write("~/one/init.lua", claim)
		r.write("~/two/init.lua", strings.Replace(claim, "f2", "F2", 1))
		r.write("~/.agentrc.lua", both)
		_, stderr, _ := r.run("check")
		r.wantIn(stderr, "the plugins one", "and two both define it")
		r.write("~/.agentrc.lua", claim+both)
		r.wantNotIn(r.runTo(0, "check"), "init.lua:1")
	}

	r.write("~/.agentrc.lua", `key, complete = "a variable", true`)
	r.runTo(0, "check")
}

func TestAMessageBegunAsTheChoicesAppearDoesNotAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch granted"), says("over"))
	c := r.repl()
	began := time.Now()
	c.Type("go" + termtest.Enter)
	c.asked("touch granted")
	c.Type("y" + termtest.End + "ou forgot") // the key between them makes the y one of its own
	c.shows("ou forgot")
	if time.Since(began) > 2*time.Second {
		t.Skip("the machine is too busy to type within the guard's time")
	}
	c.shows("you> you forgot")
	if r.exists("granted") {
		t.Error("the y answered")
	}
}
