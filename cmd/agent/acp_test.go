package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func planOf(todos ...string) llmtest.Step {
	var list []map[string]string
	for pair := range slices.Chunk(todos, 2) {
		list = append(list, map[string]string{"content": pair[0], "status": pair[1]})
	}
	args := map[string]any{"name": "write_todos", "args": map[string]any{"todos": list}}
	return llmtest.Step{Calls: []llmtest.Call{{Name: "call_tool", Args: args}}}
}

func pngBlock(t testing.TB, width int) acp.ContentBlock {
	var data bytes.Buffer
	testkit.Must(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 10))))
	return acp.ImageBlock(base64.StdEncoding.EncodeToString(data.Bytes()), "image/png")
}

func embedded(uri, content string) acp.ContentBlock {
	return acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: uri, Text: content}})
}

func TestACPShowsATurn(t *testing.T) {
	t.Parallel()
	first := call("read_file", "path", "a.txt")
	first.Thinking, first.Text = "Let me think.", "Looking."
	r := newRig(t, first, planOf("read", "completed", "edit\nit", "in_progress"),
		call("edit_file", "path", "a.txt", "old_string", "two", "new_string", "2"), call("write_file", "path", "new.txt", "content", "x\n"), says("Done."))
	r.write("a.txt", "one\ntwo\nthree\n")
	e := r.ide()
	e.willAnswer("a")
	shown := e.open().say("go")

	path := paths.Resolve(r.path("a.txt"))
	diff := fmt.Sprintf(`{"newText":"one\n2\nthree\n","oldText":"one\ntwo\nthree\n","path":%q,"type":"diff"}`, path)
	r.wantText(shown.said+"|"+shown.thought+"|"+strings.Join(shown.order, " "), "Looking.Done.|Let me think.|thought said call said")
	r.wantIn(asJSON(shown.calls[0]), `"kind":"read"`, `"status":"completed"`, `"rawInput":{"path":"a.txt"}`, `"locations":[{"path":"`+path, "three")
	r.wantIn(asJSON(shown.calls[2]), `"kind":"edit"`, `"status":"completed"`, diff, `"line":2`)
	r.wantIn(asJSON(shown.calls[3]), `{"newText":"x\n","path":`)
	r.wantIn(asJSON(shown.plan), `{"content":"read","priority":"medium","status":"completed"}`, `{"content":"edit it","priority":"medium","status":"in_progress"}`)
	r.wantIn(asJSON(e.questions()[0]), diff, `"kind":"allow_once"`, `"kind":"allow_always"`, `{"kind":"reject_once","name":"No","optionId":"n"}`)
	r.wantText(string(shown.mode)+" "+r.read("a.txt"), "edit one\n2\nthree\n")
	if shown.used == 0 {
		t.Error("no usage was reported")
	}
	if wire := e.wire(); strings.Index(wire, `"result":{"sessionId"`) > strings.Index(wire, "session/update") {
		t.Errorf("an update came before the session's id:\n%s", wire)
	}
}

func TestACPShowsTheCallsOfSubagentsAndScripts(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("task", "prompt", "look"), call("list_files"), says("Only for the parent."),
		runLua(`tools.write_file { path = "a", content = "x" }`), shell("yes | head -c 20000000; touch b"), says("Done."))
	e := r.ide()
	e.willAnswer("y", "y")
	shown := e.open().say("go")
	var titles []string
	for _, call := range shown.calls {
		titles = append(titles, strings.Join(strings.Fields(call.Title)[:2], " "))
	}
	r.wantText(strings.Join(titles[:2], "|")+"|"+titles[3]+"|"+shown.said, "task look|↳ list_files|↳ write_file|Done.")
	r.wantNotIn(asJSON(shown.calls), `"failed"`, `"pending"`, `"in_progress"`)
	if size := len(e.wire()); size > 5<<20 {
		t.Errorf("a flood of output took %d bytes", size)
	}
}

func TestACPPromptsCarryFilesAndImages(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Seen."), says("Seen."), says("Seen."))
	r.write("my notes.txt", "linked text")
	r.write("private/key", "hidden text")
	r.write("~/.agentrc.lua", `on("user_prompt_submit", function(text) if text:find("FORBIDDEN") then deny "no" end end)`)
	r.env = append(r.env, "SOME_TOKEN=abcdefghijklmnopqrstuvwx")
	e := r.ide("--deny-dir", r.path("private"))
	p, root := e.open(), "file://"+paths.Resolve(r.project)
	r.wantText(p.send(acp.TextBlock("see "), acp.ResourceLinkBlock("n", root+"/my%20notes.txt"), acp.ResourceLinkBlock("k", root+"/private/key"),
		acp.TextBlock(" and"), embedded(root+"/b.go#L3:4", "unsaved abcdefghijklmnopqrstuvwx"), acp.ResourceLinkBlock("w", "https://example.com/x"), pngBlock(t, 3000)), "end_turn")
	r.wantIn(r.told(), "see @my notes.txt @private/key and @b.go#L3:4 https://example.com/x", "linked text", "unsaved")
	r.wantNotIn(r.told(), "hidden text", "abcdefghijklmnopqrstuvwx")
	fitted, err := png.DecodeConfig(bytes.NewReader(r.last().Images[0]))
	if err != nil || fitted.Width > 2000 {
		t.Errorf("the image is %d wide: %v", fitted.Width, err)
	}
	r.wantText(p.send(embedded("x:y", "FORBIDDEN")), "refusal")
	r.wantIn(p.send(embedded(root+"/private/key", "hidden text")), "nothing was sent", "--deny-dir")
	r.wantIn(p.send(acp.ImageBlock("bm90IGEgcGljdHVyZQ==", "image/png")), "nothing was sent")
	r.wantIn(p.send(acp.AudioBlock("AAAA", "audio/wav")), "only text, files and images")
	r.wantIn(p.send(embedded("x:y", strings.Repeat("x", 11<<20))), "the limit is 10 MB")
	r.wantText(p.send(pngBlock(t, 10)), "end_turn")
	p.say("!touch ran")
	r.wantText(fmt.Sprint(r.exists("ran"), e.load(p.id).now().user[1]), "falseimage/png")
}

func TestACPModesModelsAndPlans(t *testing.T) {
	t.Parallel()
	plan := call("exit_plan_mode", "plan", "# Steps")
	r := newRig(t, writes("early", "x"), plan, plan, writes("late", "x"), says("Done."))
	r.env = append(r.env, "ANTHROPIC_API_KEY=key")
	e := r.ide("--mode", "edit")
	p := e.open()
	_, err := e.conn.SetSessionMode(e.ctx(), acp.SetSessionModeRequest{SessionId: p.id, ModeId: "plan"})
	testkit.Must(t, err)
	e.willAnswer("n", "y")
	r.wantText(string(p.say("plan it").mode), "plan")
	shown := p.say("think again")
	r.wantText(fmt.Sprint(shown.mode, " ", r.exists("early"), r.exists("late")), "edit false true")
	r.wantIn(asJSON(e.questions()[1]), `"kind":"switch_mode"`, "# Steps")
	r.wantNotIn(asJSON(e.questions()[1]), `"optionId":"e"`)
	r.wantIn(asJSON(shown.calls[2]), "# Steps", "completed")
	r.wantIn(asJSON(p.say("/mode read").options[0]), `"currentValue":"read"`)

	other := shown.options[1].Select.Options.Ungrouped
	i := slices.IndexFunc(*other, func(model acp.SessionConfigSelectOption) bool { return strings.HasPrefix(model.Name, "anthropic/") })
	testkit.Must(t, p.set("model", (*other)[i].Name))
	testkit.Must(t, p.set("reasoning_effort", "low"))
	r.model.Push(says("Other."))
	r.wantIn(asJSON(p.say("go").options), `"currentValue":"low"`)
	r.wantText("anthropic/"+r.last().Model, (*other)[i].Name)
	for _, option := range []string{"mode", "model", "reasoning_effort", "colour"} {
		if p.set(option, "nonsense") == nil {
			t.Errorf("%s took a wrong value", option)
		}
	}
}

func TestACPCommandsAndSkills(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("a", "x\n"), says("Written."))
	r.write("~/.agentrc.lua", `
		skill "write" { description = "Write", run = function(ctx) return prompt("write " .. ctx.args) end }
		skill "quiz" { description = "Ask", run = function()
			return tostring(agent.ui.confirm "Sure?") .. " " .. agent.ui.select("Which?", { "x", "y" }) .. " " .. agent.ui.input "Name?"
		end }`)
	e := r.ideWith(acp.ClientCapabilities{Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}}, "--mode", "edit")
	p := e.open()
	commands := " " + strings.Join(p.say("/write a").commands, " ") + " "
	r.wantIn(commands, " write ", " undo ", " compact ")
	r.wantNotIn(commands, " clear ", " exit ", " shell ", " fork ")
	r.wantIn(r.told(), "write a")
	r.wantIn(p.say("/diff").said, "```diff\n", "+x")
	e.willAnswer("y", "y", "1")
	if p.say("/undo"); r.exists("a") {
		t.Error("the file was not taken back")
	}
	r.wantIn(p.say("/quiz").said, "true y typed for Name?")
	r.wantNotIn(p.say("/help").said, "Ctrl", "/clear")
	r.write("~/.agentrc.lua", `skill "fresh" { description = "New", run = function() end }`)
	r.wantIn(strings.Join(p.say("/reload").commands, " "), "fresh")
}

func TestACPUsesTheEditorsServers(t *testing.T) {
	t.Parallel()
	remote := server.NewMCPServer("remote", "1")
	remote.AddTool(mcp.NewTool("header"), func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(request.Header.Get("X-Way")), nil
	})
	streaming, older := httptest.NewServer(server.NewStreamableHTTPServer(remote)), httptest.NewServer(server.NewSSEServer(remote))
	t.Cleanup(streaming.Close)
	t.Cleanup(older.Close)
	r := newRig(t, call("mcp_mine__getenv", "name", "GREETING"), call("mcp_new__header"), call("mcp_old__header"), says("Done."))
	e := r.ide()
	e.willAnswer("y", "y", "y")
	e.open(
		acp.McpServer{Stdio: &acp.McpServerStdio{Name: "mine", Command: "mcp-test", Args: []string{}, Env: []acp.EnvVariable{{Name: "GREETING", Value: "${AS_IT_IS}"}}}},
		acp.McpServer{Http: &acp.McpServerHttpInline{Name: "new", Url: streaming.URL, Headers: []acp.HttpHeader{{Name: "X-Way", Value: "http"}}}},
		acp.McpServer{Sse: &acp.McpServerSseInline{Name: "old", Url: older.URL + "/sse", Headers: []acp.HttpHeader{{Name: "X-Way", Value: "sse"}}}},
	).say("go")
	r.wantText(strings.Join(r.last().ToolResults, " "), "${AS_IT_IS} http sse")
}

const noisyRC = `
	local function noise()
		print "by print"; io.write "by write\n"; io.stdout:write "by stdout\n"
		os.execute "echo by execute; cat"
		local file = io.open("/dev/stdout", "a"); if file then file:write "by name\n"; file:close() end
		pcall(io.read); file = io.open "/dev/stdin"; if file then file:read "*a" end
	end
	noise()
	for _, event in ipairs { "session_start", "before_tool_use", "turn_end", "session_end" } do on(event, noise) end
	skill "leave" { description = "Exit", run = function() agent.exit(7) end }`

func TestACPKeepsTheStreamsForTheProtocol(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("cat; echo by command >/dev/stdout"), says("Done."), says("Still here."))
	r.write("~/.agentrc.lua", noisyRC)
	r.write("~/.config/agent/hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cat; echo by hook"}]}]}}`)
	e := r.ide()
	e.willAnswer("y")
	p := e.open()
	r.wantIn(p.say("go").said, "by print", "by write", "by stdout", "by execute", "Done.")
	r.wantIn(p.say("/leave").said, "agent.exit(7)")
	_, err := io.WriteString(e.stdin, "not JSON\r\n\n[]\n"+`{"jsonrpc":"2.0","id":"bare","method":"session/list"}`+"\n")
	testkit.Must(t, err)
	r.wantIn(p.say("more").said, "Still here.")
	r.wantIn(e.wire(), "-32700", "-32600")
	e.until("the list", func() bool { return strings.Contains(e.wire(), `"id":"bare","result"`) })
	r.wantText(fmt.Sprint(e.quit()), "0")
}

func TestACPAnswersWhatCameBeforeTheEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	cmd := r.command("--acp")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":9}}`)
	stdout, err := cmd.Output()
	testkit.Must(t, err)
	r.wantIn(string(stdout), `"id":"a"`, `"protocolVersion":1`, `"loadSession":true`, `"http":true`)
}

func TestACPSaysWhyASessionCannotBegin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	e := r.ide()
	refusal := func(dir string) string {
		_, err := e.conn.NewSession(e.ctx(), acp.NewSessionRequest{Cwd: dir, McpServers: []acp.McpServer{}})
		return fmt.Sprint(err)
	}
	r.wantIn(refusal(r.project), "-32000", "no provider is set up", "ANTHROPIC_API_KEY")
	r.wantIn(refusal("relative"), "absolute")
	r.wantIn(refusal(r.path("missing")), "missing")
	r.write(".agentrc.lua", `use { provider = "sim" }`)
	r.wantIn(refusal(r.project), "agent trust")
	r.write("~/.agentrc.lua", "set { max_step = 1 }")
	r.wantIn(refusal(r.project), ".agentrc.lua:1", "max_steps")
}

func TestIntoZed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("~/dotfiles/zed.json", "{\n  // mine\n  \"vim_mode\": true,\n}\n")
	testkit.Must(t, os.MkdirAll(r.path("~/.config/zed"), 0o755))
	testkit.Must(t, os.Symlink("../../dotfiles/zed.json", r.path("~/.config/zed/settings.json")))
	r.wantIn(r.runTo(0, "into", "zed"), "Added to ~/.config/zed/settings.json")
	r.wantIn(r.read("~/dotfiles/zed.json"), "// mine", `"args": ["--acp"]`, `/agent",`)
	r.wantIn(r.runTo(0, "into", "zed"), "already")
	r.write("~/dotfiles/zed.json", "{ broken")
	_, stderr, status := r.run("into", "zed")
	r.wantIn(fmt.Sprint(status, stderr), "2agent: ", "was not changed", "line 1")
	r.wantText(r.read("~/dotfiles/zed.json"), "{ broken")
	_, stderr, status = r.run("--acp", "into", "zed")
	r.wantIn(fmt.Sprint(status, stderr), "2agent: --acp does not go with")
	_, stderr, _ = r.run("into", "vim")
	r.wantIn(stderr, "--acp")
}
