package shellhook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/hook"
	"agentrc/internal/testkit"
	"agentrc/tools"
)

func TestInput(t *testing.T) {
	calling := func(name, args string) func(*rig) { return func(r *rig) { r.call(callOf(name, args)) } }
	waiting := func(reason string) func(*rig) {
		return func(r *rig) {
			hook.Observe(r.t.Context(), r.agent.Hooks(), hook.NeedsInput, hook.WaitDetails{Reason: reason, Text: "Run it?"})
		}
	}
	for _, c := range []struct {
		event, matcher string
		act            func(*rig)
		want           string
	}{
		{"PreToolUse", "Bash", calling("execute_command", `{"command": "echo \u0061 \u0026& echo >b", "timeout": 1.5}`),
			`"tool_name":"Bash","tool_input":{"command":"echo a && echo >b","timeout":1500},"tool_use_id":"call_1"}`},
		{"PreToolUse", "Edit", calling("edit_file", `{"path": "sub/../a", "old_string": "x", "new_string": ""}`),
			`"tool_name":"Edit","tool_input":{"file_path":"DIR/a","new_string":"","old_string":"x"}`},
		{"PreToolUse", "Glob", calling("list_files", `{}`), `"tool_name":"Glob","tool_input":{}`},
		{"PreToolUse", "mcp__notes__.*", calling("mcp_notes__add", `{"path": "a", "timeout": 12345678901234567890}`),
			`"tool_name":"mcp__notes__add","tool_input":{"path":"a","timeout":12345678901234567890}`},
		{"PreToolUse", "ticket", calling("ticket", `{"path": "a"}`), `"tool_name":"ticket","tool_input":{"path":"a"}`},
		{"PreToolUse", "Read", calling("task", `{"prompt": "read a"}`), `"agent_type":"Explore","tool_name":"Read"`},
		{"PostToolUse", "Bash", calling("execute_command", `{"command": "echo -n hi"}`), `"tool_response":{"stdout":"hi","stderr":"","interrupted":false`},
		{"PostToolUse", "Write", calling("write_file", `{"path": "b", "content": ""}`), `"tool_response":{"filePath":"DIR/b"`},
		{"PostToolUse", "mcp_notes__add", calling("mcp_notes__add", `{}`), `"tool_response":[{"type":"text","text":"{}"}]`},
		{"PostToolUse", "", calling("execute_command", `{"command": "false"}`), ""},
		{"PostToolUseFailure", "", calling("execute_command", `{"command": "false"}`), `"error":"[exit status 1]"`},
		{"SubagentStop", "Explore", calling("task", `{"prompt": "read a"}`), `"stop_hook_active":false,"last_assistant_message":"[simulator]`},
		{"SubagentStop", "", calling("ticket", `{}`), ""},
		{"Stop", "ignored", func(r *rig) { r.turn("hello") }, `"stop_hook_active":false,"last_assistant_message":"[simulator]`},
		{"SessionEnd", "other", func(r *rig) {
			hook.Observe(r.t.Context(), r.agent.Hooks(), hook.SessionEnd, hook.SessionDetails{Reason: "exit"})
		}, `"reason":"prompt_input_exit"`},
		{"Notification", "permission_prompt", waiting("question"), `"message":"Run it?","notification_type":"permission_prompt"`},
		{"Notification", "permission_prompt", waiting("turn_end"), ""},
		{"Notification", "", waiting("turn_end"), `"notification_type":"idle_prompt"`},
	} {
		t.Run(c.event+" "+c.matcher, func(t *testing.T) {
			r := newRig(t)
			r.Put("a", "x")
			r.Put("in.json", "")
			c.act(r.start(hooksFile(c.event, c.matcher, "cat >in.json")))
			wantText(t, "the input", r.Get("in.json"), strings.ReplaceAll(c.want, "DIR", r.Dir))
		})
	}
}

func TestSurroundings(t *testing.T) {
	r := newRig(t)
	r.options.ProjectDir = filepath.Dir(r.putScript("it's $a/log.sh", `{ pwd; echo "$CLAUDE_PROJECT_DIR"; echo "$1"; cat; } >../seen`))
	r.start(hooksFile("Stop", "", object{"command": "${CLAUDE_PROJECT_DIR}/log.sh", "args": []string{"$(date) *"}})).turn("hello")
	id := r.agent.Recorder().Log().ID()
	transcript := filepath.Join(r.DataDir, "sessions", id, "events.jsonl")
	wantText(t, "what the script saw", r.Get("seen"), fmt.Sprintf(
		"%s\n%[1]s\n$(date) *\n"+`{"session_id":%q,"transcript_path":%q,"cwd":%q,"permission_mode":"acceptEdits","hook_event_name":"Stop"`,
		r.options.ProjectDir, id, transcript, r.Dir))
	_, err := os.Stat(transcript)
	testkit.Must(t, err)
}

func TestUpdatedInput(t *testing.T) {
	for _, c := range []struct{ tool, args, updated, want string }{
		{"execute_command", `{"command": "echo a"}`, `{"command": "echo b", "description": "d", "timeout": 120000, "run_in_background": false}`, `{"command":"echo b","timeout":120}`},
		{"write_file", `{"path": "a", "content": "x"}`, `{"file_path": "b", "content": "y"}`, `{"content":"y","path":"b"}`},
		{"grep", `{"pattern": "a"}`, `{"pattern": "b", "output_mode": "content", "-n": true}`, `{"pattern":"b"}`},
		{"mcp_notes__add", `{}`, `{"file_path": "b", "timeout": 5}`, `{"file_path":"b","timeout":5}`},
	} {
		r := newRig(t).start(hooksFile("PreToolUse", "", specific(`"updatedInput": `+c.updated)))
		if got := r.agent.Gate().Evaluate(t.Context(), callOf(c.tool, c.args)); !got.Rewritten || got.Call.Args != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.updated, got.Call.Args, got.Reason, c.want)
		}
	}
}

// A script that redacts hands back the response as it got it, with some text replaced.
func TestUpdatedOutputInEveryShape(t *testing.T) {
	const redact = `sed -e 's/.*"tool_response":/{"hookSpecificOutput":{"updatedToolOutput":/' -e 's/$/}/' -e 's/plain/hidden/g'`
	with, without := newRig(t).start(hooksFile("PostToolUse", "", redact)), newRig(t).start("")
	with.Put("a", "plain <text>\n")
	without.Put("a", "plain <text>\n")
	for _, call := range []tools.Call{
		bash("echo plain"), callOf("read_file", `{"path": "a"}`), callOf("grep", `{"pattern": "text"}`),
		callOf("task", `{"prompt": "read a"}`), callOf("mcp_notes__add", `{"a": "plain"}`), callOf("ticket", `{"a": "plain"}`),
	} {
		plain := without.call(call).Text
		if got := with.call(call).Text; got == plain || got != strings.ReplaceAll(plain, "plain", "hidden") {
			t.Errorf("%s: got %q for %q", call.Name, got, plain)
		}
	}
}

func TestMatchers(t *testing.T) {
	edit := callOf("edit_file", `{"path": "a", "old_string": "x", "new_string": "y"}`)
	for matcher, want := range map[string]bool{
		"": true, "*": true, ".*": true, "Edit": true, "Write|Edit|MultiEdit": true, "Write, Edit": true, "edit_file": true, "^Ed": true, "di.": true,
		"Ed": false, "MultiEdit": false, "edit": false, "Write|Bash": false, "^Write$": false, "mcp__.*": false,
	} {
		if got := newRig(t).start(hooksFile("PreToolUse", matcher, "exit 2")).judge(edit); strings.HasPrefix(got, "deny") != want {
			t.Errorf("%q: got %s, want a match: %v", matcher, got, want)
		}
	}
}

func TestIf(t *testing.T) {
	const skips, runs, approves = "skips", "runs", "approves"
	write := func(path string) tools.Call { return callOf("write_file", `{"content": "", "path": "`+path+`"}`) }
	for _, c := range []struct {
		rule string
		call tools.Call
		want string
	}{
		{"Bash", bash("make"), approves},
		{"Bash(make *)", bash("make"), approves},
		{"Bash(git push:*)", bash("git push origin"), approves},
		{"Bash(git commit*)", bash(`git commit -m "a b"`), approves},
		{"Bash(make *)", bash("make && touch x"), runs},
		{"Bash(make *)", bash("A=b make all"), runs},
		{"Bash(make *)", bash("touch $(make name)"), runs},
		{"Bash(make *)", bash("$TOOL all"), runs},
		{"Bash(git push *)", bash("git -C . push"), runs},
		{"Bash(* | tee *)", bash("make | tee x"), runs},
		{"Bash(make *)", bash("cmake ."), skips},
		{"Bash(make *)", bash("touch 'make all'"), skips},
		{"Bash(*)", write("a"), skips},
		{"Write(*.ts)", write("src/a.ts"), approves},
		{"Write(*.ts)", write("../a.ts"), runs},
		{"Write(*.ts)", write("a.go"), skips},
		{"Write(src/**)", write("src/x/a.go"), approves},
		{"Write(/src)", write("src/a.go"), approves},
		{"Write(src/**)", write("x/src/a.go"), skips},
		{"Write(~/notes/*)", write("~/notes/a"), approves},
		{"Write(//**/b.go)", write("b.go"), approves},
		{"mcp__notes", callOf("mcp_notes__add", "{}"), approves},
		{"mcp__other__*", callOf("mcp_notes__add", "{}"), skips},
	} {
		r := newRig(t).start("")
		h := parse(t, hooksFile("PreToolUse", "", object{"if": c.rule, "command": "touch ran; " + specific(`"permissionDecision": "allow"`)})).Hooks(r.agent, r.options)[0]
		hookResult, err := h.Run(t.Context(), hook.Input{Call: c.call})
		testkit.Must(t, err)
		if r.ran() != (c.want != skips) || hookResult.Approve != (c.want == approves) {
			t.Errorf("%s on %s: ran %v and approved %v, want %s", c.rule, c.call.Args, r.ran(), hookResult.Approve, c.want)
		}
	}
}
