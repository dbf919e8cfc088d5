package main

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

// screenKind is a terminal that the commands must work on.
type screenKind struct {
	term string
	cols int
}

func (s screenKind) isPlain() bool { return s.term == "dumb" }

// onEachScreen runs a test on a usual terminal, a narrow one and a plain one.
func onEachScreen(t *testing.T, test func(*testing.T, screenKind)) {
	t.Parallel()
	for _, kind := range []screenKind{{"xterm-256color", 80}, {"xterm-256color", 40}, {"dumb", 80}} {
		t.Run(fmt.Sprint(kind.term, kind.cols), func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

func (s screenKind) start(r *rig, args ...string) console {
	cmd := r.command(args...)
	cmd.Env = append(cmd.Env, "TERM="+s.term)
	c := console{termtest.Start(r.TB, cmd, s.cols, 24)}
	c.idle()
	return c
}

// countWords counts text in all that was shown, however it is wrapped.
func (c console) countWords(text string) int {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.Count(squeeze(c.Text()), squeeze(text))
}

func (c console) awaitWords(text string) {
	c.WaitUntil(func(string) bool { return c.countWords(text) > 0 })
}

// tell is say for an answer that may be wrapped, or may have been shown before.
func (c console) tell(line, awaited string) {
	before := c.countWords(awaited)
	c.Type(line + termtest.Enter)
	c.WaitUntil(func(string) bool { return c.countWords(awaited) > before })
	c.idle()
}

func (r *rig) wantRequests(count int) {
	r.Helper()
	if got := len(r.model.Requests()); got != count {
		r.Errorf("the model got %d requests, want %d", got, count)
	}
}

func TestAMessageMayStartTheREPL(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t, says("Fixed."))
		r.write("a.txt", "kumquat\n")
		c := screen.start(r, "fix @a.txt")
		c.WaitFor("Fixed.")
		c.idle()
		r.wantIn(c.Text(), "you> fix @a.txt")
		r.wantIn(r.told(), "fix @a.txt", "kumquat")
		c.Type("exit" + termtest.Enter)
		if status := c.Wait(); status != 0 || !c.Restored() {
			t.Errorf("status %d, terminal restored: %v", status, c.Restored())
		}
	})
}

func TestWhatCountsAsAMessageOnTheCommandLine(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"), says("three"))
	for _, args := range [][]string{
		{"chekc"}, {"status"}, {"fix", "the", "tests"}, {"sesions", "list"}, {"."}, {"/tmp"},
		{"fix it", "now"}, {"-p", "x", "fix it"}, {"--acp", "fix it"}, {"/shell touch made"},
	} {
		r.lastError(exitUsage, args...)
	}
	r.wantRequests(0)
	r.wantText(r.runTo(0, "fix the tests"), "one\n")
	r.wantText(r.runTo(0, "-c", "修复测试"), "two\n")
	r.wantIn(r.told(), "fix the tests", "修复测试")
	r.repl("!touch made").WaitFor("three")
	if r.exists("made") {
		t.Error("a command on the command line ran unasked")
	}
	r.wantNotIn(r.runTo(0, "--help"), "true|false")
}

func TestAnUnknownCommandIsNeverSent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, line := range []string{"/deploy", "/deploy to staging", "/team:deploy now", "/vim\non", "/"} {
		r.wantIn(r.lastError(exitUsage, "-p", line), "unknown command")
	}
	r.wantRequests(0)
	for _, line := range []string{"/tmp is full", "/api/users gives 500", "/* a comment */", "// another", "exit", "?"} {
		r.model.Push(says("ok"))
		r.runTo(0, "-p", line)
		r.wantIn(r.told(), line)
	}
}

func TestASkillKeepsANameThatACommandHasTaken(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for name := range strings.FieldsSeq("new status cost login config export copy rename rewind init review") {
		r.write(".claude/skills/"+name+"/SKILL.md", "My own "+name+".")
		r.model.Push(says("ok"))
		r.runTo(0, "-p", "/"+name+" now")
		r.wantIn(r.told(), "My own "+name+".")
	}
	r.write("~/.agentrc.lua", `skill "status" { description = "Mine", run = function() return "from Lua" end }`)
	r.wantText(r.runTo(0, "-p", "/status"), "from Lua\n")
}

func TestInitAndReviewAreSkills(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("ok"), says("ok"))
	r.runTo(0, "-p", "/init")
	r.wantIn(r.told(), "Write an `AGENTS.md`")
	r.runTo(0, "-p", "/review main")
	r.wantIn(r.told(), "Edit nothing", "ARGUMENTS: main")
	listed := r.runTo(0, "sessions")
	r.wantIn(listed, "  /init\n", "  /review main\n")
}

func TestPlanTakesTheTask(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t, says("First."), writes("made", "x"), says("Second."))
		r.write("a.txt", "kumquat\n")
		c := screen.start(r, "--mode", "edit")
		c.say("/plan change @a.txt", "First.")
		r.wantIn(r.told(), "change @a.txt", "kumquat")
		c.say("/plan and more", "Second.")
		if r.exists("made") {
			t.Error("a second /plan with a task turned plan mode off")
		}
	})
}

func TestHelpFitsTheScreen(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t)
		for i := range 40 {
			r.write(fmt.Sprintf(".agents/skills/skill-%d/SKILL.md", i), "Do it.")
		}
		c := screen.start(r)
		c.say("?", "Ctrl-D")
		if screen.cols == 80 {
			r.wantIn(c.Screen(), "you> ?\n", "/rewind", "/reload", "/init", "Shift-Tab")
		}
		c.tell("/help undo", "Take back the last turn")
		c.tell("/help udno", `did you mean "undo"?`)
		c.tell("/help all", "Summarise the older messages")
		r.wantRequests(0)
	})
}

func TestEverydayCommands(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t, says("Hello."))
		c := screen.start(r)
		c.tell("/rename", "give a name")
		c.tell("/rename cart totals", "is called “cart totals”")
		c.tell("hi", "Hello.")
		c.tell("/status", "Name cart totals Folder")
		c.awaitWords("Mode ask (edits and commands ask)")
		c.tell("/cost", "output")
		c.tell("/config", "max_steps")
		c.tell("/config bell off", "bell is now false.")
		c.tell("/config approval off", `approval is now "off".`)
		c.tell("/config bell", "bell is false.")
		c.tell("/config bel", `did you mean "bell"?`)
		c.tell("/config max_steps many", "max_steps must be")
		c.tell("/config custom_base_url http://127.0.0.1:1", "/setup changes custom_base_url")
		r.wantIn(r.runTo(0, "-p", "/config"), `"off"`)
		c.tell("/new", "A new session begins.")
		c.tell("/resume Cart Totals", "Hello.")
		c.Type("/login" + termtest.Enter)
		c.WaitFor("Choose a provider")
		r.wantRequests(1)
	})
}

func TestConfigChangesNothingFromAPrompt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.wantIn(r.runTo(0, "-p", "/config"), "max_steps")
	r.wantIn(r.runTo(0, "-p", "/status"), "Sandbox")
	for _, line := range []string{"/config mode auto", "/export out.md", "/copy", "/rewind", "/login"} {
		r.lastError(exitUsage, "-p", line)
	}
}

func TestASessionIsListedAndFoundByItsName(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"), says("three"), says("four"))
	r.runTo(0, "--session", "a", "-p", "apples")
	r.runTo(0, "--session", "b", "-p", "pears")
	r.runTo(0, "--session", "a", "-p", "/rename fruit  bowl")
	r.lastError(exitFailure, "--session", "a", "-p", "/rename "+strings.Repeat("x", 81))
	r.wantIn(r.runTo(0, "sessions"), "  fruit bowl\n", "  pears\n")
	r.wantIn(r.runTo(0, "sessions", "show", "fruit bowl"), "\nfruit bowl\n", "apples")
	r.wantIn(r.lastError(exitUsage, "--resume", "-p", "x"), "fruit bowl")
	r.runTo(0, "--resume", "fruit bowl", "-p", "more")
	r.wantIn(r.told(), "apples")
	r.runTo(0, "--session", "a", "-p", "/fork")
	r.wantIn(r.runTo(0, "sessions"), "  fruit bowl (fork)\n")
	r.runTo(0, "--session", "b", "-p", "/rename Fruit Bowl")
	r.wantIn(r.lastError(exitUsage, "sessions", "rm", "fruit bowl"), "2 sessions have the name", "Nothing was deleted")
}

func TestExportWritesWhatStands(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t, writes("a.txt", "x"), says("Made **it**."), says("Regretted."))
		r.write("mine.md", "mine")
		c := screen.start(r, "--mode", "edit")
		c.tell("/export", "no conversation")
		c.tell("make it", "Made")
		c.tell("a mistake", "Regretted.")
		c.quit()
		r.runTo(0, "-c", "-p", "/undo")
		c = screen.start(r, "-c")
		c.tell("/export mine.md", "already exists")
		c.tell("/export out.md", "is in out.md")
		r.wantText(r.read("mine.md"), "mine")
		r.wantIn(r.read("out.md"), "# make it\n\n## You\n\nmake it\n\n## Agent\n", "a.txt", "Made **it**.")
		r.wantNotIn(r.read("out.md"), "mistake", "Regretted")
	})
}

func TestCopyFindsAClipboard(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t, says("The `answer`."))
		r.env = append(r.env, "SSH_CONNECTION=remote")
		c := screen.start(r)
		c.tell("/copy", "no answer to copy")
		c.tell("go", "answer")
		if screen.isPlain() {
			c.tell("/copy", "there is no clipboard")
		} else {
			c.tell("/copy", "the terminal's clipboard")
			r.wantIn(c.Raw(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte("The `answer`."))+"\a")
		}
		c.quit()

		for _, program := range []string{"pbcopy", "wl-copy"} {
			r.write("~/bin/"+program, "#!/bin/sh\ncat >~/copied\n")
		}
		r.env = append(r.env, "SSH_CONNECTION=", "WAYLAND_DISPLAY=none", "PATH="+r.path("~/bin")+":"+r.getenv("PATH"))
		screen.start(r, "-c").tell("/copy", "is on the clipboard")
		r.wantText(r.read("~/copied"), "The `answer`.")
	})
}

func TestCommandsThatOnlyShowRunBesideATurn(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newTaskRig(t, "", writes("a.txt", "kumquat\n"), shell("./job"), says("An aside."), says("Over."))
		c := screen.start(r, "--mode", "edit")
		c.Type("go" + termtest.Enter)
		r.awaitPid()
		before := strings.Count(c.Text(), "kumquat")
		c.Type("/diff" + termtest.Enter)
		c.WaitUntil(func(string) bool { return strings.Count(c.Text(), "kumquat") > before })
		c.Type("/btw what is this" + termtest.Enter)
		c.WaitFor("An aside.")
		r.write("finish", "")
		c.WaitFor("Over.")
		r.wantNotIn(r.told(), "what is this")
	})
}

func asksUser() llmtest.Step {
	args := map[string]any{"question": "Which store should hold the coupons of the shop?", "choices": []string{"SQLite", "Postgres"}}
	return llmtest.Step{Calls: []llmtest.Call{{Name: "ask_user", Args: args}}}
}

func TestTheModelAsks(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t, asksUser(), says("First."), asksUser(), says("Second."))
		c := screen.start(r, "--plan")
		c.Type("go" + termtest.Enter)
		c.asked("Postgres")
		r.wantIn(c.Text(), "coupons", "shop?")
		c.answer("Postgres", "2")
		c.WaitFor("First.")
		c.idle()
		c.Type("again" + termtest.Enter)
		c.answer("Postgres", "n plain files")
		c.WaitFor("Second.")
		r.wantText(strings.Join(r.last().ToolResults, "\n"),
			"The user chose: Postgres\nThe user chose none of those, and said: plain files")
	})
}

func TestTheModelAsksInAnEditorAndWhereNobodyIs(t *testing.T) {
	t.Parallel()
	r := newRig(t, asksUser(), asksUser(), says("Done."), asksUser(), says("Assumed."))
	e := r.ide()
	e.willAnswer("1", "n")
	e.open().say("go")
	r.wantIn(asJSON(e.questions()[0]), "Which store should", `"name":"SQLite"`, `"name":"None of these"`)
	r.wantIn(strings.Join(r.last().ToolResults, "\n"), "The user chose: SQLite\n", "End your turn")

	r.wantText(r.runTo(0, "-p", "go"), "Assumed.\n")
	r.wantIn(r.last().ToolResults[0], "nobody can be asked")
}
