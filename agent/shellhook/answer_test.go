package shellhook_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/tools/tooltest"
)

func TestGuards(t *testing.T) {
	const pre, request, free, asks = "PreToolUse", "PermissionRequest", "echo hi", "touch x"
	allow, deny := specific(`"permissionDecision": "allow"`), specific(`"permissionDecision": "deny", "permissionDecisionReason": "why"`)
	for _, c := range []struct {
		event                 string
		hook                  any
		line, verdict, notice string
	}{
		{pre, "echo text; echo noise >&2", free, "allow", ""},
		{pre, "cat", asks, "ask", ""},
		{pre, "echo why >&2; exit 2", free, "deny: why", ""},
		{pre, "exit 2", free, "deny: a hook refused it", ""},
		{pre, "echo oops >&2; exit 1", free, "allow", "hooks.json:1: PreToolUse hook: it exited with status 1: oops"},
		{pre, "exit 255", free, "allow", "status 255"},
		{pre, "./missing.sh", free, "deny: the before_tool_use hook failed: it could not start", ""},
		{pre, "/dev/null", free, "deny: the before_tool_use hook failed: it could not start", ""},
		{pre, object{"command": "no-such-program", "args": []string{}}, free, "deny: the before_tool_use hook failed", ""},
		{pre, "kill -9 $$", free, "deny: the before_tool_use hook failed: it was killed by signal 9", ""},
		{pre, object{"command": "sleep 60", "timeout": 0.05}, free, "deny: the before_tool_use hook failed: it timed out after 50ms", ""},
		{pre, object{"command": "sleep 60", "timeout": 0.05, "onFailure": "continue"}, free, "allow", "timed out"},
		{pre, object{"command": allow + "; exit 1", "onFailure": "block"}, free, "deny: the PreToolUse hook failed: it exited with status 1", ""},

		{pre, deny, free, "deny: why", ""},
		{pre, deny + "; exit 1", free, "deny: why", ""},
		{pre, deny + "; echo other >&2; exit 2", free, "deny: why", ""},
		{pre, allow, asks, "allow: a hook approves it", ""},
		{pre, allow + "; exit 1", asks, "ask", "status 1"},
		{pre, allow + "; exit 2", free, "deny", ""},
		{pre, specific(`"permissionDecision": "ask", "permissionDecisionReason": "sure?"`), free, "ask: sure?", ""},
		{pre, specific(`"permissionDecision": "defer"`), free, "deny", ""},
		{pre, specific(`"permissionDecision": "yes"`), asks, "ask", `its decision "yes" is none of`},
		{pre, prints(`{"decision": "block", "reason": "old"}`), free, "deny: old", ""},
		{pre, prints(`{"decision": "approve"}`), asks, "allow", ""},
		{pre, prints(`{"decision": "allow"}`), asks, "ask", ""},
		{pre, prints(`{"continue": true, "systemMessage": "mind"}`), free, "allow", "mind"},
		{pre, prints(`{"decision": "block", "reason": "not "this""}`), free, "deny: the before_tool_use hook failed: its JSON cannot be read", ""},
		{pre, prints(`{logged: 1}`), free, "allow", "its JSON cannot be read"},
		{pre, `printf '{"reason": "'; head -c 3000000 /dev/zero`, free, "deny: the before_tool_use hook failed: it printed more than 1 MB", ""},
		{pre, specific(`"updatedInput": {"comand": "echo"}`), free, "deny: the before_tool_use hook failed: invalid arguments", ""},

		{request, "exit 2", free, "allow", ""},
		{request, "echo why >&2; exit 2", asks, "deny: why", ""},
		{request, allow, asks, "ask", ""},
		{request, specific(`"decision": {"behavior": "deny", "message": "why"}`), asks, "deny: why", ""},
		{request, specific(`"decision": {"behavior": "allow"}`), asks, "allow", ""},
		{request, specific(`"decision": {"behavior": "allow", "updatedInput": {"command": "touch x", "description": "d"}}`), asks, "allow", ""},
		{request, specific(`"decision": {"behavior": "allow", "updatedInput": {"command": "touch y"}}`), asks, "ask", "its approval does not count"},
	} {
		t.Run(fmt.Sprint(c.event, c.hook), func(t *testing.T) {
			r := newRig(t).start(hooksFile(c.event, "Bash", c.hook))
			if got := r.judge(bash(c.line)); !strings.HasPrefix(got, c.verdict) {
				t.Errorf("got %q, want %q", got, c.verdict)
			}
			r.wantSaid("", c.notice)
		})
	}
}

func TestTurns(t *testing.T) {
	halt, context := prints(`{"continue": false, "stopReason": "enough"}`), specific(`"additionalContext": "mind this"`)
	for _, c := range []struct {
		event, hook       string
		stop              event.Stop
		steps             int
		err, note, notice string
	}{
		{"UserPromptSubmit", "echo on main", event.Done, 2, "", "on main", ""},
		{"UserPromptSubmit", "echo half; exit 1", event.Done, 2, "", "", "status 1"},
		{"UserPromptSubmit", context, event.Done, 2, "", "mind this", ""},
		{"UserPromptSubmit", specific(`"updatedInput": {"a": 1}`), event.Done, 2, "", "", ""},
		{"UserPromptSubmit", `grep -q '"prompt":"run echo hi"' && { echo secret >&2; exit 2; }`, event.Vetoed, 0, "secret", "", ""},
		{"UserPromptSubmit", halt, event.Vetoed, 0, "enough", "", ""},
		{"PreToolUse", context, event.Done, 2, "", "mind this", ""},
		{"PreToolUse", halt, event.Vetoed, 1, "enough", "", ""},
		{"PostToolUse", "echo lint >&2; exit 2", event.Done, 2, "", "The PostToolUse hook at hooks.json:1 says: lint", ""},
		{"PostToolUse", prints(`{"decision": "block", "reason": "lint"}`), event.Done, 2, "", "lint", ""},
		{"PostToolUse", "./missing.sh", event.Done, 2, "", "", "could not start"},
		{"PostToolUse", halt, event.Vetoed, 1, "enough", "", ""},
		{"PostToolUseFailure", halt, event.Done, 2, "", "", ""},
		{"Stop", `grep -q '"stop_hook_active":true' || { echo test it >&2; exit 2; }`, event.Done, 3, "", "test it", ""},
		{"Stop", prints(`{"decision": "block"}`), event.Limited, 10, "not satisfied", "gave no reason", ""},
		{"Stop", halt + "; exit 2", event.Done, 2, "", "", "enough"},
		{"Stop", `echo "python3: can't open file 'x.py'" >&2; exit 2`, event.Done, 2, "", "", "could not start"},
	} {
		t.Run(c.event+c.hook, func(t *testing.T) {
			r := newRig(t).start(hooksFile(c.event, "", c.hook))
			outcome := r.turn("run echo hi")
			if outcome.Stop != c.stop || outcome.Steps != c.steps || !strings.Contains(fmt.Sprint(outcome.Err), c.err) {
				t.Errorf("got %+v, want %s after %d steps, with %q", outcome, c.stop, c.steps, c.err)
			}
			if outcome.Steps == 2 {
				wantText(t, "the answer", outcome.Answer, "The tool returned:\n\n```\nhi\n")
			}
			r.wantSaid(c.note, c.notice)
		})
	}
}

func TestSessionHooksCannotStopTheNextTurn(t *testing.T) {
	r := newRig(t).start(hooksFile("SessionStart", "startup", "echo on main", "echo broken >&2; exit 2", prints(`{"continue": false}`)))
	hook.Observe(t.Context(), r.agent.Hooks(), hook.SessionStart, hook.SessionDetails{Reason: "resume"})
	r.wantSaid("", "")
	hook.Observe(t.Context(), r.agent.Hooks(), hook.SessionStart, hook.SessionDetails{Reason: "startup"})
	r.wantSaid("on main", "broken")
	if outcome := r.turn("run echo hi"); outcome.Stop != event.Done {
		t.Errorf("got %+v", outcome)
	}
}

func TestOutputIsBoundedAndMasked(t *testing.T) {
	r := newRig(t)
	r.Launcher.Secrets.Add("TOKEN", "hunter2hunter2")
	r.start(hooksFile("UserPromptSubmit", "", "yes | head -c 5000000", "echo hunter2hunter2 >&2; exit 1"))
	r.turn("hello")
	r.wantSaid("y\n[the rest of the hook's output is left out]", "status 1: [masked:TOKEN]")
	if size := len(strings.Join(r.notes, "")); size > 10_100 {
		t.Errorf("the model got %d bytes", size)
	}

	r = newRig(t).start(hooksFile("PreToolUse", "", "head -c 100000000 /dev/zero"))
	tooltest.WantFlatMemory(t, func() { wantText(t, "a flood", r.judge(bash("echo")), "allow") })
}

func TestAsyncHookIsNotWaitedFor(t *testing.T) {
	r := newRig(t).start(hooksFile("PreToolUse", "", object{"command": "cat >in.json; echo $$ >pid; sleep 60; exit 2", "async": true}))
	content := strings.Repeat("x", 200_000) // more than a pipe holds
	wantText(t, "the verdict", r.judge(callOf("write_file", `{"path": "a", "content": "`+content+`"}`)), "allow")
	r.PID("pid")
	if !strings.Contains(r.Get("in.json"), content) {
		t.Error("the input was cut")
	}
	r.Launcher.Close()
	r.WantEnded("pid")
}

func TestInterruptEndsAHook(t *testing.T) {
	r := newRig(t).start(hooksFile("PreToolUse", "", "echo $$ >pid; sleep 60"))
	ctx, interrupt := context.WithCancel(t.Context())
	reason := make(chan string)
	go func() { reason <- r.agent.Gate().Evaluate(ctx, bash("echo")).Reason }()
	r.PID("pid")
	interrupt()
	wantText(t, "the reason", <-reason, "context canceled")
	r.WantEnded("pid")
}

func TestPretend(t *testing.T) {
	r, pretends, told := newRig(t), true, ""
	r.options.Pretend = func(_ context.Context, command string) bool {
		told += command + ";"
		return pretends
	}
	r.start(hooksFile("PreToolUse", "Bash", "touch ran; exit 2"))
	r.judge(callOf("ticket", "{}"))
	if verdict := r.judge(bash("echo")); !strings.HasPrefix(verdict, "allow") || told != "touch ran; exit 2;" || r.ran() {
		t.Errorf("got %q, told %q, ran %v", verdict, told, r.ran())
	}
	pretends = false
	wantText(t, "for real", r.judge(bash("echo")), "deny")
}

func BenchmarkGuard(b *testing.B) {
	for name, matcher := range map[string]string{"skipped": "Edit", "run": "Bash"} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b)
			r.options.Pinned = map[string][]byte{}
			r.start(hooksFile("PreToolUse", matcher, "exit 0"))
			for b.Loop() {
				r.judge(bash("echo hi"))
			}
		})
	}
}
