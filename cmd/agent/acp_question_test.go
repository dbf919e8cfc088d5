package main

import (
	"fmt"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"agentrc/agent/llm/llmtest"
)

func TestACPGrantsAreThoseOfTheTerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch a"), shell("touch b"), shell("touch c"), shell("touch c"), shell("mkdir d"), says("Done."), shell("mkdir d; touch c"), says("Again."))
	e := r.ide()
	e.willAnswer("n", "made up", "a", "p")
	shown := e.open().say("go")
	r.wantText(fmt.Sprint(r.exists("a"), r.exists("b"), r.exists("c"), r.exists("d"), len(e.questions())), "false false true true 4")
	r.wantIn(asJSON(shown.calls[0]), `"status":"failed"`, "declined")
	// The project's grant outlasts the session, and the session's does not.
	e.willAnswer("n")
	e.open().say("again")
	r.wantIn(asJSON(e.questions()[4]), "touch c")
	stdout, _, _ := r.run("explain", "mkdir d")
	r.wantIn(stdout, "allow")
}

func TestACPOffersAutoOnlyWhereThatWouldNotAsk(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch asked"), shell("touch hooked"), shell("touch a"), shell("touch b"), says("Done."))
	r.needSandbox()
	r.write("~/.agentrc.lua", `ask_commands "touch asked"
		on("before_tool_use", function(name, args)
			if args.command == "touch hooked" then return confirm "look" end
		end)`)
	e := r.ide()
	e.willAnswer("s", "s", "s")
	e.open().say("go")
	r.wantText(fmt.Sprint(r.exists("asked"), r.exists("hooked"), r.exists("b"), len(e.questions())), "false false true 3")
	r.wantIn(e.wire(), `"currentModeId":"auto"`)
}

func TestACPAQuestionHidesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch a\n```\n![x](y) \u202e\r"), says("Done."))
	e := r.ide()
	e.willAnswer("n")
	e.open().say("go")
	content, _ := e.questions()[0].ToolCall.Content.Value()
	r.wantText(content[0].Content.Content.Text.Text, "````\ntouch a\n```\n![x](y) <U+202E>^M\n````")
}

func TestACPAsksAboutASecretAsNoPlainRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", ".env"), call("grep", "pattern", "x", "path", "~"), says("Done."))
	r.write(".env", "A=1")
	e := r.ide()
	e.willAnswer("n", "n")
	e.open().say("go")
	r.wantText(fmt.Sprint(strings.Count(asJSON(e.questions()), `"kind":"other"`)), "2")
}

func TestACPAQuestionNamesWhatWillHappen(t *testing.T) {
	t.Parallel()
	first, _, _ := website(t)
	second, _, secondRequests := website(t)
	long := second + "/" + strings.Repeat("x", 300) + "END"
	r := newRig(t, call("web_fetch", "url", first+"?to="+long), shell("touch asked"), says("Done."))
	r.write("~/.agentrc.lua", `allow_hosts "127.0.0.1"
		on("before_tool_use", function(name, args)
			if args.command then return rewrite { command = "touch rewritten" } end
			return confirm "look"
		end)`)
	e := r.ide()
	e.willAnswer("y", "n", "n")
	shown, asked := e.open().say("go"), e.questions()
	r.wantIn(asJSON(asked[1]), `"title":"web_fetch `+second, "xEND (by a redirect)")
	r.wantIn(asJSON(asked[2]), `"rawInput":{"command":"touch rewritten"}`)
	r.wantText(fmt.Sprint(len(shown.calls), shown.calls[0].Status, secondRequests.Load()), "2failed0")
}

func TestACPShowsWhatAnEditAddsThoughItLooksSecret(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("write_file", "path", "a", "content", "https://me:dummy0123456789@host\n"), llmtest.Step{Text: "ok"})
	e := r.ide()
	e.willAnswer("y")
	e.open().say("go")
	r.wantIn(e.wire(), `"newText":"https://me:dummy0123456789@host`)
}

func TestACPSendsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "abcdefghijklmnopqrstuvwx"
	r := newRig(t, call("read_file", "path", "a"), call("edit_file", "path", "a", "old_string", "two", "new_string", "2"),
		shell("echo $SOME_TOKEN; sleep 0.1; touch b"), llmtest.Step{Status: 401, Error: "bad " + secret})
	r.env = append(r.env, "SOME_TOKEN="+secret)
	r.write("a", secret+"\ntwo\n")
	r.write("~/.agentrc.lua", `on("turn_end", function() print("it is " .. env.SOME_TOKEN) end)`)
	e := r.ide()
	e.willAnswer("y", "y")
	p := e.open()
	r.wantIn(p.send(acp.TextBlock("go")), "-32000", "bad [masked")
	r.wantIn(p.say("/diff").said, "it is", "+2")
	r.wantNotIn(e.wire(), secret)
}
