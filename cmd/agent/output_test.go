package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// object is a line of JSON, with each field as it was written.
type object map[string]json.RawMessage

func (r *rig) objects(stdout string) []object {
	r.Helper()
	var all []object
	for line := range strings.Lines(stdout) {
		var next object
		if err := json.Unmarshal([]byte(line), &next); err != nil {
			r.Fatalf("stdout holds %q", line)
		}
		all = append(all, next)
	}
	if len(all) == 0 {
		r.Fatal("stdout is empty")
	}
	return all
}

// wantFields takes pairs of a name and its JSON.
func (r *rig) wantFields(got object, pairs ...string) {
	r.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if string(got[pair[0]]) != pair[1] {
			r.Errorf("%s is %s, want %s", pair[0], got[pair[0]], pair[1])
		}
	}
}

// result runs the program with --output json.
func (r *rig) result(status int, args ...string) object {
	r.Helper()
	all := r.objects(r.runTo(status, append([]string{"--output", "json"}, args...)...))
	if len(all) != 1 {
		r.Fatalf("%d objects", len(all))
	}
	r.wantText(strings.Join(slices.Sorted(maps.Keys(all[0])), " "), "answer changed denied error ok session steps stop usage value")
	return all[0]
}

func counted(step llmtest.Step, in, out int) llmtest.Step {
	step.Usage = map[string]any{"prompt_tokens": in, "completion_tokens": out}
	return step
}

const pricedRC = `provider "lab" { base_url = env.CUSTOM_BASE_URL, context_window = 1000000, price = { input = 1, output = 10 } }
provider "free" { base_url = env.CUSTOM_BASE_URL, context_window = 1000000, price = { input = 0, output = 0 } }
`

func TestOutputHasItsObjectOnEveryFailure(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		args, file, content string
		step                llmtest.Step
		status              int
		stop, reason        string
	}{
		{args: "--nonsense -p hi", status: 2, stop: "usage", reason: "unknown flag"},
		{args: "--max-steps x -p hi", status: 2, stop: "usage", reason: "max-steps"},
		{args: "--mode x -p hi", status: 2, stop: "usage", reason: "--mode"},
		{args: "--read --plan -p hi", status: 2, stop: "usage", reason: "together"},
		{args: "-C nowhere -p hi", status: 2, stop: "usage", reason: "nowhere"},
		{args: "-p", status: 2, stop: "usage", reason: "no prompt"},
		{args: "check", status: 2, stop: "usage", reason: "goes with -p"},
		{args: "--schema s.json run x.lua", status: 2, stop: "usage", reason: "agent.ask"},
		{args: "--schema s.json -p hi", status: 2, stop: "usage", reason: "no such file"},
		{args: "--trajectory-out no/t.json -p hi", status: 2, stop: "usage", reason: "cannot write in"},
		{args: "--provider anthropic -p hi", status: 2, stop: "usage", reason: "ANTHROPIC_API_KEY"},
		{args: "-p hi", file: "~/.agentrc.lua", content: `print "noise" oops()`, status: 2, stop: "usage", reason: "agentrc.lua:1"},
		{args: "-p hi", file: ".agentrc.lua", content: "x = 1", status: 2, stop: "usage", reason: "--trust"},
		{args: "-p hi", step: llmtest.Step{Status: 401}, status: 1, stop: "error", reason: "401"},
		{args: "--max-steps 1 -p hi", step: call("list_files"), status: 3, stop: "limit", reason: "limit of 1 steps"},
		{args: "-p hi", file: "~/.agentrc.lua", content: `on("user_prompt_submit", function() deny "never" end)`, status: 3, stop: "vetoed", reason: "never"},
		{args: "run x.lua", file: "x.lua", content: `print "so far" error "broken"`, status: 1, stop: "error", reason: "broken"},
		{args: "run x.lua", file: "x.lua", content: `agent.exit(7)`, status: 7, stop: "exit", reason: "status 7"},
	} {
		t.Run(c.args, func(t *testing.T) {
			for _, format := range []string{"json", "jsonl"} {
				r := newRig(t, c.step)
				// At an address of one's own, no key is needed.
				r.env = append(r.env, "ANTHROPIC_BASE_URL=", "HTTPS_PROXY="+r.model.URL)
				if c.file != "" {
					r.write(c.file, c.content)
				}
				all := r.objects(r.runTo(c.status, append([]string{"--output=" + format}, strings.Fields(c.args)...)...))
				last := all[len(all)-1]
				r.wantFields(last, "ok", "false", "stop", `"`+c.stop+`"`, "value", "null", "changed", "[]", "denied", "[]")
				r.wantIn(string(last["error"]), c.reason)
				if format == "json" && len(all) > 1 || c.status == 2 && len(r.model.Requests()) > 0 {
					t.Errorf("%d objects, %d requests", len(all), len(r.model.Requests()))
				}
			}
		})
	}
}

func TestOutputCountsThisRunWithItsSubagentsAndCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, step := range []llmtest.Step{
		shell("touch by-command gone"), shell("rm gone"), call("task", "prompt", "write", "agent", "writer"), writes("../deep/é by subagent", "x"), says("written"),
		shell("git push"), says("All <done>."), says("again"), says("free"), says("unpriced"),
	} {
		r.model.Push(counted(step, 100_000, 10_000))
	}
	r.write("~/.agentrc.lua", pricedRC+`allow_commands { "touch *", "rm gone" } deny_commands "git push *"
		subagent "writer" { tools = { "write_file" } } on("turn_end", function() print "noise" io.write "more" os.execute "echo noise" end)`)
	r.write("sub/a", "")
	r.bash(commitAll)
	first := r.result(0, "-C", "sub", "-m", "lab/m", "--mode", "edit", "-p", "go")
	r.wantFields(first, "ok", "true", "answer", `"All <done>."`, "stop", `"done"`, "error", "null", "steps", "7", "changed", `["../deep/é by subagent","by-command"]`,
		"usage", `{"input":700000,"output":70000,"cache_read":0,"cache_write":0,"cost":1.4}`)
	r.wantIn(string(first["denied"]), `[{"tool":"execute_command","subject":"git push","status":"denied","reason":"Denied: `)

	const tokens = `{"input":100000,"output":10000,"cache_read":0,"cache_write":0,"cost":`
	r.wantFields(r.result(0, "-m", "lab/m", "-c", "-p", "more"), "session", string(first["session"]), "steps", "1", "changed", "[]", "denied", "[]", "usage", tokens+"0.2}")
	r.wantFields(r.result(0, "-m", "lab/m", "-c", "-p", "/undo 2"), "steps", "0", "changed", `["deep/é by subagent","sub/by-command"]`)
	r.wantFields(r.result(0, "-m", "free/m", "--no-session", "-p", "hi"), "session", "null", "usage", tokens+"0}")
	r.wantFields(r.result(0, "-p", "hi"), "usage", tokens+"null}")
	r.wantIn(string(r.result(0, "-p", "/help")["answer"]), `"Commands\n`)

	r.model.Push(writes("b", ""), says("I could not."))
	refused := r.result(3, "-p", "write")
	r.wantFields(refused, "stop", `"unapproved"`, "answer", `"I could not."`)
	r.wantIn(string(refused["denied"]), `"status":"unasked"`)
}

func TestOutputLinesAreTheDocumentedOnesAndHoldNoSecret(t *testing.T) {
	t.Parallel()
	const secret = `hunter2"hunter2\é`
	r := newRig(t, llmtest.Step{Status: 503, Headers: map[string]string{"Retry-After": "0"}},
		llmtest.Step{Text: secret, Thinking: secret, Calls: slices.Concat(writes("a", secret).Calls, []llmtest.Call{{Name: "grep", Args: "{broken"}})}, says("done "+secret))
	r.env = append(r.env, "MY_TOKEN="+secret)
	r.write("x.lua", `io.write(env.MY_TOKEN:sub(1, 9)) io.stdout:flush() print(env.MY_TOKEN:sub(10)) agent.ui.notify(env.MY_TOKEN) io.write(agent.run("go").text)`)
	stdout := r.runTo(0, "run", "--mode", "edit", "--output", "jsonl", "--trajectory-out", "t.json", "x.lua")
	r.wantNotIn(stdout+r.read("t.json"), "hunter2")
	var kinds []string
	all, page := r.objects(stdout), readDoc(t, "docs/scripting.md")
	for _, event := range all {
		kind := strings.Trim(string(event["type"]), `"`)
		kinds = append(kinds, kind)
		for _, name := range append(slices.Collect(maps.Keys(event)), kind) {
			if !strings.Contains(page, "`"+name+"`") {
				t.Errorf("docs/scripting.md does not name %s", name)
			}
		}
	}
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == "notice" })
	r.wantText(strings.Join(kinds, " "), "output session prompt retry reply call_start call_end call_end reply output result")
	r.wantIn(stdout, `"args":{"content":"[masked:MY_TOKEN]","path":"a"}`, `"args":{},"invalid_args":"{broken"`, `"status":"invalid","ok":false`, `"agent":"1"`, `"reasoning":"[masked`)
	r.wantFields(all[len(all)-1], "answer", `"[masked:MY_TOKEN]\ndone [masked:MY_TOKEN]"`, "changed", `["a"]`, "steps", "2")
}

func TestOutputStreamsAndEndsProperlyOnASignal(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		r := newRig(t, shell("sleep 600"))
		r.write("~/.agentrc.lua", `allow_commands "sleep *"`)
		cmd := r.command("--output", "jsonl", "--trajectory-out", "stopped.json", "-p", "wait")
		stdout, err := cmd.StdoutPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		var last string
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if last = lines.Text(); strings.Contains(last, `"call_start"`) {
				testkit.Must(t, cmd.Process.Signal(signal))
			}
		}
		r.wantText(fmt.Sprint(cmd.Wait()), "exit status 130")
		r.wantFields(r.objects(last)[0], "type", `"result"`, "stop", `"interrupted"`, "steps", "1")
		r.wantIn(r.trajectory("stopped.json").outline(), "user: wait\nagent: execute_command(ran)")
	}
}

func TestOutputIsJSONWhateverAHookPrints(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("1"), says("2"))
	r.write("~/.agentrc.lua", noisyRC)
	r.write("s.json", "{}")
	stdout, _, _ := r.run("--output", "json", "-p", "go")
	r.wantIn(stdout, `{"ok":true`)
	r.wantNotIn(stdout, "by ")
	stdout, _, _ = r.run("--schema", "s.json", "-p", "go")
	r.wantText(stdout, "2\n")
}

func TestOutputThatNobodyReadsEndsTheRun(t *testing.T) {
	t.Parallel()
	for format, requests := range map[string]int{"jsonl": 0, "json": 1} {
		r := newRig(t, says("unheard"))
		reader, writer, err := os.Pipe()
		testkit.Must(t, err)
		testkit.Must(t, reader.Close())
		var stderr strings.Builder
		cmd := r.command("--output", format, "-p", "hi")
		cmd.Stdout, cmd.Stderr = writer, &stderr
		r.wantText(fmt.Sprint(cmd.Run(), " ", len(r.model.Requests())), fmt.Sprint("exit status 1 ", requests))
		r.wantIn(stderr.String(), "broken pipe")
		testkit.Must(t, writer.Close())
	}
}

func TestOutputFlagsAreRefusedInTheREPL(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--output=json", "--schema=s.json"} {
		c := newRig(t).terminal(flag)
		if c.WaitFor("goes with -p PROMPT"); c.Wait() != 2 {
			t.Errorf("%s: want status 2", flag)
		}
	}
}
