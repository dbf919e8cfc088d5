package main

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func conversationWorkloads() []workload {
	return []workload{
		{"Turn", "steps", 200, nil, []feature{
			{"reading files, on a 16k window", viaAll, func(t *trial) {
				model := &windowed{tokens: 16_000, work: reader(t.n)}
				t.serve(llmtest.StartFunc(model.answer))
				t.write("fact.txt", firstWords)
				t.write("filler.txt", t.code(1000))
				t.write("~/.agentrc.lua", window16k)
				t.open()
				t.timed(func() { t.send("go", "4-8-15") })
				if model.overflows > 0 {
					t.Fatalf("%d overflows", model.overflows)
				}
			}},
		}},
		{"Context", "kB", 200, func(in *input) {
			widenWindow(in)
			in.saveLongSession(in.n*1000, math.MaxInt)
		}, []feature{
			{"a step", viaPrompts, func(t *trial) { t.timeStep() }},
			{"the same, to Anthropic's API", []via{viaACP}, func(t *trial) { t.timeStepOn("anthropic") }},
			{"the same, to OpenAI's", []via{viaACP}, func(t *trial) { t.timeStepOn("openai") }},
			{"the same, to Gemini's", []via{viaACP}, func(t *trial) { t.timeStepOn("google") }},
			{"the same, with a `before_request` hook", []via{viaACP}, func(t *trial) {
				t.write("~/hook.lua", `on("before_request", function(request) request.system = "Rewritten." return rewrite(request) end)`)
				t.timeStep("--rc", t.path("~/hook.lua"))
				t.holds(t.last().System, "Rewritten.")
			}},
			{"`/context`", []via{viaREPL}, func(t *trial) {
				t.restore()
				t.timeSend("/context", "tokens")
			}},
			{"`/btw`", []via{viaREPL}, func(t *trial) {
				t.restore()
				t.model.Push(says("Aside"))
				t.timeSend("/btw why", "Aside")
			}},
			{"`/goal`", []via{viaREPL}, func(t *trial) {
				t.restore()
				t.model.Push(says("Done."), says(`{"met": true, "reason": "Evidently"}`))
				t.timeSend("/goal it works", "Evidently")
			}},
		}},
		{"Calls", "in one reply", 20, func(in *input) { in.write("a.go", in.code(1000)) }, []feature{
			{"`read_file`", viaAll, func(t *trial) { t.timeCalls(call("read_file", "path", "a.go"), "func ") }},
			{"the same, by Claude Code's names", viaPrompts, func(t *trial) { t.timeCalls(call("Read", "file_path", "a.go"), "func ") }},
			{"`read_file`, drawn by `show_call`", []via{viaREPL}, func(t *trial) {
				t.write("~/.agentrc.lua", `on("show_call", function(_, args, result) return args.path .. ": " .. #result end)`)
				t.timeCalls(call("read_file", "path", "a.go"), "func ")
			}},
			{"commands", viaAll, func(t *trial) { t.timeCalls(shell("echo $((6 * 7))"), "42") }},
			{"commands, with a hook of `hooks.json`", []via{viaPrint}, func(t *trial) {
				t.write("~/.config/agent/hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cat >> ~/seen"}]}]}}`)
				t.write("~/seen", "")
				t.timeCalls(shell("echo $((6 * 7))"), "42")
				t.wantCount(t.read("~/seen"), "PreToolUse", t.n)
				t.write("~/.config/agent/hooks.json", "{}")
			}},
			{"`read_file`, as `--output jsonl`", []via{viaPrint}, func(t *trial) {
				t.open("--output", "jsonl")
				t.timed(func() {
					t.wantCount(t.turn("go", many(call("read_file", "path", "a.go"), t.n)), `"type":"call_end"`, t.n)
				})
			}},
			{"`run_lua`", []via{viaPrint}, func(t *trial) { t.timeCalls(runLua("return 6 * 7"), "42") }},
			{"`task`", []via{viaREPL, viaPrint}, func(t *trial) {
				t.serve(llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
					if len(request.ToolResults) > 0 || strings.Contains(taskOf(request), "look into it") {
						return says("Reported")
					}
					return many(call("task", "prompt", "look into it"), t.n)
				}))
				t.timeSend("go", "Reported")
				t.wantCount(strings.Join(t.last().ToolResults, ""), "Reported", t.n)
			}},
		}},
		{"Reply", "kB", 100, widenWindow, []feature{
			{"Markdown, 16 characters at a time", viaAll, func(t *trial) { t.timeReply(says(t.markdown(t.n * 1000))) }},
			{"the same, from Anthropic's API", viaAll, replyFrom("anthropic")},
			{"the same, from OpenAI's", viaAll, replyFrom("openai")},
			{"the same, from Gemini's", viaAll, replyFrom("google")},
			{"one block of code", []via{viaREPL}, func(t *trial) { t.timeReply(says("```go\n" + t.code(t.n*1000) + "```\n")) }},
			{"one paragraph", []via{viaREPL}, func(t *trial) { t.timeReply(says(t.prose(t.n * 1000))) }},
			{"one line, with markup that never closes", []via{viaREPL}, func(t *trial) {
				t.timeReply(says(strings.Repeat("a *b [c ", t.n*1000/8)))
			}},
			{"one table", []via{viaREPL}, func(t *trial) {
				t.timeReply(says("| A | B |\n|---|---|\n" + repeat(t.n*1000, func() string { return t.fill("| `_` | _ _ _ _ |\n") })))
			}},
			{"reasoning", []via{viaREPL, viaACP}, func(t *trial) { t.timeReply(llmtest.Step{Thinking: t.prose(t.n * 1000)}) }},
		}},
		{"Message", "kB", 30, nil, []feature{
			{"pasted", []via{viaREPL}, func(t *trial) {
				message := t.code(t.n*1000) + "theVeryEnd"
				t.open()
				t.timed(func() {
					t.turn(ansi.BracketedPasteStart + strings.ReplaceAll(message, "\n", "\r") + ansi.BracketedPasteEnd)
				})
				t.holds(taskOf(t.last()), message)
			}},
			{"sent", []via{viaACP}, func(t *trial) {
				message := t.code(t.n*1000) + "theVeryEnd"
				t.open()
				t.timed(func() { t.turn(message) })
				t.holds(taskOf(t.last()), message)
			}},
		}},
		{"Input history", "messages", 100, func(in *input) {
			messages := []string{"the oldest message"}
			for range in.n - 1 {
				messages = append(messages, in.prose(in.around(150)))
			}
			testkit.Must(in, in.history().Update(func(saved *[]string) error { *saved = messages; return nil }))
		}, []feature{
			{"start, and Ctrl-R", []via{viaREPL}, func(t *trial) {
				t.timed(func() {
					t.open()
					t.screen.press(termtest.Ctrl('r') + "the oldest")
					t.screen.await(" message")
				})
				t.screen.press(termtest.Ctrl('c'))
			}},
		}},
		{"Output", "MB", 5, func(in *input) { in.write("build.log", in.log(in.n*1e6)+"theVeryEnd\n") }, []feature{
			{"`execute_command`", viaAll, func(t *trial) { t.timeUse("execute_command", tooltest.Args{"command": "cat build.log"}, "theVeryEnd") }},
			{"`!COMMAND`", []via{viaREPL}, func(t *trial) { t.timeSend("!cat build.log", "theVeryEnd") }},
			{"a background task", []via{viaLua}, func(t *trial) {
				t.open("--mode", "auto")
				t.timed(func() {
					t.holds(t.lua(`agent.call("spawn_background", { command = "cat build.log" })
						print(agent.call("get_task", { id = "1", wait = 60 }))`), "theVeryEnd")
				})
			}},
			{"`sh`, and a pattern over each line", []via{viaLua}, func(t *trial) {
				t.timed(func() {
					t.holds(t.lua(`local last for line in sh("cat build.log"):gmatch("[^\n]+") do last = line end print(last)`), "theVeryEnd")
				})
			}},
		}},
		{"Web page", "kB", 400, nil, []feature{
			{"`web_fetch`", viaAll, func(t *trial) {
				page := "<html><body><main>" + repeat(t.n*1000, func() string {
					return t.fill(`<section class="_ _"><h2>^ _</h2><ul><li><a href="/_/_">_ _</a><li><code>_</code></ul><p>`) + t.prose(t.around(300)) + "</p></section>\n"
				}) + "<h2>theVeryEnd</h2>"
				site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
				defer site.Close()
				t.write("~/.agentrc.lua", fmt.Sprintf("allow_hosts %q", site.Listener.Addr()))
				t.timeUse("web_fetch", tooltest.Args{"url": site.URL}, "## theVeryEnd")
			}},
		}},
	}
}

func widenWindow(in *input) {
	in.write("~/.agentrc.lua", `provider "custom" { context_window = 1000000 } set { auto_clear = false }`)
}

// timeStep times a turn of one request that ends the long session.
func (t *trial) timeStep(flags ...string) {
	t.restore()
	t.open(flags...)
	t.turn("hi")
	t.timed(func() { t.turn("again") })
	t.holds(taskOf(t.last()), firstWords)
}

// flagsFor has another API spoken to the same scripted model.
func (t *trial) flagsFor(provider string) []string {
	t.write("~/provider.lua", fmt.Sprintf(`provider %q { api_key = "not-needed", context_window = 1000000 }`, provider))
	return []string{"--rc", t.path("~/provider.lua"), "--provider", provider, "--model", llmtest.ModelID}
}

func (t *trial) timeStepOn(provider string) { t.timeStep(t.flagsFor(provider)...) }

func replyFrom(provider string) func(*trial) {
	return func(t *trial) {
		t.model.Push(says(t.markdown(t.n*1000) + "\n\ntheVeryEnd"))
		t.open(t.flagsFor(provider)...)
		t.timed(func() { t.send("go", "theVeryEnd") })
	}
}

func many(step llmtest.Step, times int) (all llmtest.Step) {
	for range times {
		all.Calls = append(all.Calls, step.Calls...)
	}
	return all
}

func (t *trial) timeCalls(step llmtest.Step, want string) {
	t.open("--mode", "auto")
	t.timed(func() { t.turn("go", many(step, t.n)) })
	if results := t.last().ToolResults; len(results) != t.n {
		t.Fatalf("%d results", len(results))
	}
	for _, result := range t.last().ToolResults {
		t.holds(result, want)
	}
}

func (t *trial) timeReply(step llmtest.Step) {
	step.Text += "\n\ntheVeryEnd"
	t.model.Push(step)
	t.timeSend("go", "theVeryEnd")
}

func (t *trial) wantCount(text, piece string, want int) {
	t.Helper()
	if got := strings.Count(text, piece); got != want {
		t.Fatalf("%q is there %d times, want %d: %s", piece, got, want, ends(text))
	}
}
