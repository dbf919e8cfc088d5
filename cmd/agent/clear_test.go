package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
)

// readingRig has a model that is about to read so many files of about 2,000 tokens, thinking before each.
func readingRig(t *testing.T, files int, first ...llmtest.Step) *rig {
	t.Parallel()
	r := newRig(t, first...)
	for n := 1; n <= files; n++ {
		name := fmt.Sprintf("f%d.txt", n)
		r.write(name, fmt.Sprintf("start of file %d.\n", n)+strings.Repeat(strings.Repeat("word ", 20)+"\n", 75))
		step := call("read_file", "path", name)
		step.Text, step.Thinking = fmt.Sprintf("On to number %d.", n), fmt.Sprintf("thought %d", n)
		r.model.Push(step)
	}
	r.model.Push(says("all read"))
	return r
}

func (r *rig) clearings() int { return strings.Count(r.read(sessionLog), `"kind":"cleared"`) }

func (r *rig) lastResult() string { return r.last().ToolResults[len(r.last().ToolResults)-1] }

func recalls(number int) llmtest.Step {
	args := map[string]any{"name": "query_history", "args": map[string]int{"call": number}}
	return llmtest.Step{Calls: []llmtest.Call{{Name: "call_tool", Args: args}}}
}

func TestOldCallsAreClearedAndCanBeHadBack(t *testing.T) {
	r := readingRig(t, 35)
	r.runTo(0, "--session", "s", "-p", "mind the gap")
	r.wantIn(taskOf(r.last()), "mind the gap", "You said: On to number 1.\n1 read_file f1.txt\n",
		`call_tool {"name":"query_history","args":{"call":N}}`)
	r.wantNotIn(string(r.last().Body), "start of file 1.")
	for i, request := range r.model.Requests() {
		if len(request.ToolResults) < min(i, 10) {
			t.Errorf("request %d has %d results", i, len(request.ToolResults))
		}
	}

	r.model.Push(recalls(99), recalls(2))
	r.runTo(0, "--session", "s", "-p", "look back")
	r.wantIn(r.lastResult(), `read_file {"path":"f2.txt"}`, "start of file 2.")
	r.wantIn(string(r.last().Body), "no list of cleared calls has the number 99")
	if breaks := prefixBreaks(r.model.Requests()); breaks != r.clearings() || breaks == 0 {
		t.Errorf("the prefix broke %d times in %d clearings", breaks, r.clearings())
	}

	// Only a file whose text is still there counts as seen.
	r.model.Push(writes("f1.txt", "new"), writes("f2.txt", "new"), writes("f35.txt", "new"))
	r.runTo(0, "--session", "s", "--mode", "edit", "-p", "replace them")
	r.wantIn(r.read("f1.txt")+r.read("f2.txt"), "start of file 1.", "start of file 2.")
	r.wantText(r.read("f35.txt"), "new")

	// The log has lost nothing.
	shown, _, _ := r.run("sessions", "show", "s")
	r.wantIn(shown, "start of file 1.", "cleared: a list took the place")
	r.model.Push(call("query_history", "query", "start file 3."))
	r.runTo(0, "--session", "s", "--trajectory-out", "t.json", "-p", "search")
	r.wantIn(r.lastResult(), "start of file 3.")
	r.wantIn(r.read("t.json"), "start of file 1.", "a list of the older calls")

	before := r.last()
	r.model.Push(recalls(4))
	r.runTo(0, "--session", "s", "-p", "/fork")
	r.runTo(0, "--continue", "-p", "in a fork")
	r.wantNotIn(r.read(sessionLog), "in a fork")
	r.wantIn(r.lastResult(), "start of file 4.")
	if !r.last().Extends(before) {
		t.Error("the fork's request does not extend the original's")
	}
}

func TestAClearedCallShowsNoMoreAndNoLessThanItDid(t *testing.T) {
	const key = "sk-ant-api03-0123456789abcdefghijklmnopqrstuvwxyz"
	r := readingRig(t, 35, shell("echo asked"), shell("cat key.txt long.txt"))
	r.env = append(r.env, "ANTHROPIC_API_KEY="+key)
	r.write("key.txt", key+"\n")
	r.write("long.txt", strings.Repeat("a line of a long output\n", 5000))
	r.write("~/.agentrc.lua", `on("before_tool_use", function(name, args)
  if args.command == "echo asked" then return rewrite { command = "true hidden-by-the-hook" } end
end)`)
	r.runTo(0, "--session", "s", "-p", "go")
	original := r.model.Requests()[2].ToolResults[1]
	r.model.Push(recalls(1), recalls(2))
	r.runTo(0, "--session", "s", "-p", "look back")
	r.wantIn(taskOf(r.last()), "1 execute_command echo asked")
	r.wantNotIn(string(r.last().Body), key, "hidden-by-the-hook")
	r.wantIn(original, "bytes left out")
	if !strings.HasSuffix(r.lastResult(), original) {
		t.Errorf("a result of %d bytes came back as %d others", len(original), len(r.lastResult()))
	}
}

func TestNothingIsClearedIfTurnedOffOrWithNoWayBack(t *testing.T) {
	t.Parallel()
	for _, rc := range []string{`set { auto_clear = false }`, `deny_tool "query_history"`} {
		t.Run(rc, func(t *testing.T) {
			r := readingRig(t, 35)
			r.write("~/.agentrc.lua", rc)
			r.runTo(0, "--session", "s", "-p", "go")
			r.wantText(fmt.Sprint(r.clearings(), len(r.last().ToolResults)), "0 35")
		})
	}
}

func TestASubagentClearsItsOwnCalls(t *testing.T) {
	r := readingRig(t, 35, call("task", "prompt", "read them", "agent", "reader"))
	r.write("~/.agentrc.lua", `subagent "reader" { max_steps = 50 }`)
	r.model.Push(recalls(1))
	r.runTo(0, "--session", "s", "-p", "go")
	r.wantIn(taskOf(r.model.Requests()[36]), "1 read_file f1.txt")
	r.wantIn(r.lastResult(), "no list of cleared calls has the number 1")
}

func (r *rig) useClaude(model string) {
	r.env = append(r.env, "AGENT_PROVIDER=anthropic", "ANTHROPIC_API_KEY=test-key", "ANTHROPIC_BASE_URL="+r.model.URL)
	r.write("~/.agentrc.lua", fmt.Sprintf(`set { default_models = { "anthropic/%s" } }`, model))
}

func TestBoundThinkingIsClearedOnlyBetweenTurns(t *testing.T) {
	r := readingRig(t, 45)
	r.useClaude("claude-opus-5-6")
	r.runTo(0, "--session", "s", "-p", "go")
	r.wantText(fmt.Sprint(r.clearings(), len(r.last().Reasoning)), "0 45")

	again := call("read_file", "path", "f1.txt")
	again.Thinking = "afresh"
	r.model.Push(again)
	r.runTo(0, "--session", "s", "-p", "go on")
	r.wantText(fmt.Sprint(r.clearings(), r.last().Reasoning), "1 [afresh]")
}

func TestAPauseThatOutlastsTheCacheIsUsedToClear(t *testing.T) {
	r := readingRig(t, 18)
	r.useClaude("claude-opus-4-8")
	r.runTo(0, "--session", "s", "-p", "go")
	r.wantText(fmt.Sprint(r.clearings()), "0")

	r.write(sessionLog, regexp.MustCompile(`"time":"\d{4}`).ReplaceAllString(r.read(sessionLog), `"time":"2020`))
	r.runTo(0, "--session", "s", "-p", "back again")
	r.wantText(fmt.Sprint(r.clearings(), len(r.last().ToolResults), len(r.last().Reasoning)), "1 10 10")
}

func TestASmallWindowIsClearedBeforeItIsSummarised(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 12_000, work: reader(500)}
	r := longRig(t, model, `set { auto_clear = true } provider "custom" { context_window = 12000 }`)
	stdout, _, status := r.run("--session", "s", "-p", "go")
	if status != 0 || model.overflows > 0 || model.summaries == 0 || r.clearings() < 5*model.summaries {
		t.Errorf("status %d, %d overflows, %d summaries, %d clearings", status, model.overflows, model.summaries, r.clearings())
	}
	r.wantIn(stdout, "4-8-15")
}

func TestAHookThatChoosesTheModelIsNoChangeOfModel(t *testing.T) {
	r := readingRig(t, 18)
	r.write("~/.agentrc.lua", `on("before_request", function(request) request.model = "other" return rewrite(request) end)`)
	r.runTo(0, "--session", "s", "-p", "go")
	r.wantText(fmt.Sprint(r.last().Model, " ", r.clearings()), "other 0")
}

func TestALongFileThatTheModelWroteComesBackWhole(t *testing.T) {
	content := strings.Repeat("many words ", 3500) + "MIDDLE" + strings.Repeat(" many words", 3500)
	r := readingRig(t, 35, writes("long.txt", content))
	r.runTo(0, "--session", "s", "--mode", "edit", "-p", "go")
	r.model.Push(recalls(1))
	r.runTo(0, "--session", "s", "-p", "look back")
	if !strings.Contains(r.lastResult(), content) {
		t.Errorf("%d bytes came back as %d", len(content), len(r.lastResult()))
	}
}

func TestContextDoesNotCountTheListsAsTheUsersMessages(t *testing.T) {
	r := readingRig(t, 35)
	r.runTo(0, "--session", "s", "-p", "go")
	report, _, _ := r.run("--session", "s", "-p", "/context")
	if !regexp.MustCompile(`your messages .* ~\d\n +notes .* ~\d{3}\n`).MatchString(report) {
		t.Errorf("after a message of one word:\n%s", report)
	}
}

func TestWhatTheUserTellsAToolIsNotCleared(t *testing.T) {
	r := readingRig(t, 35, call("pick"), call("input"))
	r.write("~/.agentrc.lua", `
tool "pick" { description = "Ask", read_only = true,
  run = function() return "PICKED " .. agent.ui.select("Which colour?", { "red", "green" }) end }
tool "input" { description = "Ask", read_only = true, run = function() return agent.ui.input "Name?" end }`)
	c := r.repl("--session", "s")
	c.Type("go" + termtest.Enter)
	c.pick("Which colour?", "gre")
	c.awaits("Name?")
	c.Type("call it Quince" + termtest.Enter)
	c.WaitFor("all read")
	r.wantNotIn(string(r.last().Body), "start of file 1.")
	r.wantIn(string(r.last().Body), "PICKED green", "call it Quince")
}
