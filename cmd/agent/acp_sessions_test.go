package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
	"agentrc/tools"
)

func TestACPLoadReplaysTheConversation(t *testing.T) {
	t.Parallel()
	r := newRig(t, writes("a", "x\n"), planOf("write", "completed"), llmtest.Step{Thinking: "Hm.", Text: "First."}, says("Undone."), says("Third."), says("Fourth."))
	e := r.ide("--mode", "edit")
	p := e.open()
	live := p.say("one")
	e.willAnswer("y")
	for _, message := range []string{"two", "/undo", "three"} {
		p.say(message)
	}
	check := func(shown paneState) {
		t.Helper()
		r.wantText(strings.Join(shown.order, " "), "user call thought said user said")
		r.wantText(fmt.Sprint(shown.user, shown.thought, shown.said), "[one three]Hm.First.Third.")
		r.wantText(asJSON(shown.calls)+asJSON(shown.plan), asJSON(live.calls)+asJSON(live.plan))
	}
	check(e.load(p.id).now())
	e.quit()

	e = r.ide()
	p = e.load(p.id)
	check(p.now())
	p.say("four")
	r.wantIn(r.told(), "one", "three", "four")
	for id, want := range map[acp.SessionId]string{"missing": "-32002", "../up": "not a session id"} {
		_, err := e.conn.LoadSession(e.ctx(), acp.LoadSessionRequest{SessionId: id, Cwd: r.project, McpServers: []acp.McpServer{}})
		r.wantIn(fmt.Sprint(err), want)
	}
}

func TestACPForksASessionThatIsHeldElsewhere(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("First."), says("Forked."))
	first, second := r.ide(), r.ide()
	p := first.open()
	p.say("one")
	fork := second.load(p.id)
	r.wantIn(fork.say("two").said, "First.\n\n> Session", "open in another process", ".\n\nForked.")
	r.wantNotIn(first.load(p.id).now().said, "Forked.")

	// Once it is closed, it can be had, here without a replay.
	_, err := first.conn.CloseSession(first.ctx(), acp.CloseSessionRequest{SessionId: p.id})
	testkit.Must(t, err)
	r.wantIn(p.send(acp.TextBlock("x")), "is not open")
	third := r.ide()
	_, err = third.conn.ResumeSession(third.ctx(), acp.ResumeSessionRequest{SessionId: p.id, Cwd: r.project})
	testkit.Must(t, err)
	r.wantNotIn(third.wire(), "First.", "fork")
}

// longSession saves turns that each have a call.
func (r *rig) longSession(turns int) acp.SessionId {
	project := paths.Resolve(r.project)
	log := r.sessionStore().New(paths.Dirs{Workspace: project, Dir: project})
	reply := func(part llm.Part) event.Reply {
		return event.Reply{Response: llm.Response{Message: llm.Message{Role: llm.Assistant, Parts: []llm.Part{part}}}}
	}
	for i := range turns {
		id := fmt.Sprint("call_", i%100)
		for _, record := range []event.Record{
			event.Prompt{Text: fmt.Sprint("message ", i)}, reply(llm.Part{Kind: llm.PartCall, ID: id, Name: "read_file", Args: `{"path":"a"}`}),
			event.CallEnd{Call: event.Call{ID: id, Name: "read_file"}, Status: event.Ran, Result: tools.Text(strings.Repeat("a line of the file\n", 100))},
			reply(llm.TextPart("An answer.")),
		} {
			_, err := log.Append("", record)
			testkit.Must(r, err)
		}
	}
	testkit.Must(r, log.Close())
	return acp.SessionId(log.ID())
}

// The SDK's client hangs up if it falls 1,024 notifications behind.
func TestACPLoadsALongSessionIntoASlowEditor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, e := r.longSession(600), r.ide()
	e.slow.Store(true)
	shown := e.load(id).now()
	r.wantText(fmt.Sprint(len(shown.user), len(shown.calls)), "600 600")
}

func TestACPGoesOnIfAPingIsNeverAnswered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, e := r.longSession(400), r.ide()
	e.dropsPings.Store(true)
	r.wantText(fmt.Sprint(len(e.load(id).now().user), strings.Count(e.wire(), "_agent/ping")), "400 1")
}

func TestACPListsSessions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for range 103 {
		r.longSession(1)
	}
	e := r.ide()
	list := func(dir, cursor *string) acp.ListSessionsResponse {
		page, err := e.conn.ListSessions(e.ctx(), acp.ListSessionsRequest{Cwd: dir, Cursor: cursor})
		testkit.Must(t, err)
		return page
	}
	for _, dir := range []*string{nil, &r.project} {
		first := list(dir, nil)
		rest := list(dir, first.NextCursor)
		r.wantText(fmt.Sprint(len(first.Sessions), len(rest.Sessions), rest.NextCursor, " ", *rest.Sessions[0].Title), "100 3 <nil> message 0")
	}
	r.wantText(asJSON(list(&r.home, nil)), `{"sessions":[]}`+"\n")
}

func TestACPSessionsRunSideBySide(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", shell("./job"), writes("made", "x"), says("There."), says("Here."))
	r.write("~/other/AGENTS.md", "The other folder's rule.")
	e := r.ide("--mode", "edit")
	here, there := e.open(), e.openIn(r.path("~/other"))
	stop := here.begin("wait")
	r.awaitPid()
	r.wantText(there.say("write").said, "There.")
	r.wantIn(string(r.last().Body), "The other folder")
	there.cancel()
	r.write("finish", "")
	r.wantText(fmt.Sprint(stop(), here.now().said, r.exists("made"), r.exists("~/other/made")), "end_turnHere.false true")
}

func TestACPTakesMoreFoldersAndShowsWarningsApart(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "~/more/a"), llmtest.Step{Text: "cut", Finish: "length"})
	r.write("~/more/a", "from the other folder")
	e := r.ideWith(acp.ClientCapabilities{Session: &acp.ClientSessionCapabilities{Notices: &acp.NoticeCapabilities{}}}, "--no-session")
	opened, err := e.conn.NewSession(e.ctx(), acp.NewSessionRequest{Cwd: r.project, AdditionalDirectories: []string{r.path("~/more")}, McpServers: []acp.McpServer{}})
	testkit.Must(t, err)
	p := e.opened(opened.SessionId, opened.Modes, nil)
	r.wantText(p.send(acp.TextBlock("go"))+" "+p.now().said, "max_tokens cut")
	r.wantIn(r.last().ToolResults[0], "from the other folder")
	r.wantIn(e.wire(), `"loadSession":false`, `"sessionUpdate":"notice","severity":"warning","title":"the reply was cut off`)
}

func TestACPAsksForTrustAtTheFirstPrompt(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Without."), shell("touch a"), says("With."))
	r.write(".agentrc.lua", `fs.write("loaded", "") set { mode = "edit" } deny_commands "touch *"`)
	e := r.ide()
	p := e.open()
	e.willAnswer("cancel", "n", "y")
	r.wantText(p.send(acp.TextBlock("go"))+fmt.Sprint(len(r.model.Requests())), "cancelled0")
	r.wantIn(p.say("go").said, "Skipped .agentrc.lua", "Without.")
	r.wantIn(asJSON(e.questions()[1]), "Trust this project", "for this session", "In .agentrc.lua", `"type":"diff"`, "deny_commands")
	if r.exists("loaded") {
		t.Fatal("the project's code ran without trust")
	}

	p = e.open()
	testkit.Must(t, p.set("mode", "ask"))
	shown := p.say("go")
	r.wantNotIn(shown.said, "Skipped")
	r.wantIn(r.last().ToolResults[0], "Denied", ".agentrc.lua:1")
	r.wantText(string(shown.mode), "ask")

	// The answer may be a program's, so it holds for that session and that content alone.
	r.wantIn(p.say("/reload").said, "Reloaded")
	r.runTo(exitUsage, "-p", "go")
	r.wantText(string(e.open().now().mode), "ask")
	r.write(".agentrc.lua", `set { mode = "edit" }`)
	e.willAnswer("n")
	r.wantIn(p.say("/reload").said, "Skipped")
	r.runTo(0, "trust")
	r.wantText(string(e.open().now().mode), "edit")

	// A trusted file that is broken must not be passed over.
	r.write(".agentrc.lua", `deny_command "touch *"`)
	p = e.open()
	e.willAnswer("y")
	for range 2 {
		r.wantIn(p.send(acp.TextBlock("go")), "nothing was sent", ".agentrc.lua:1")
	}
}

func TestACPWakesWhenIdle(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob("at", "1s"), says("Started."), says("It is done."))
	r.write("finish", "")
	e := r.ide()
	p := e.open()
	p.say("go")
	e.until("the waking", func() bool { return strings.Contains(p.now().said, "\n\nIt is done.") })
	r.wantToldOnce("t1 succeeded")
}

func TestACPLeavingEndsEveryChild(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*ide){
		"the end of input": func(e *ide) { e.stdin.Close() },
		"SIGTERM":          func(e *ide) { _ = e.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		for kind, steps := range map[string][]llmtest.Step{"a command": {shell("./job")}, "a task": {spawnJob(), shell("touch a")}} {
			t.Run(name+" with "+kind, func(t *testing.T) {
				t.Parallel()
				r := newTaskRig(t, `on("session_end", function() fs.write("ended", "") end)`, steps...)
				e := r.ide()
				e.willAnswer("wait")
				stop := e.open().begin("go")
				pid := r.awaitPid()
				e.until("the question", func() bool { return kind == "a command" || len(e.questions()) > 0 })
				leave(e)
				r.wantText(stop(), "cancelled")
				e.exit()
				r.wantGone(pid)
				if !r.exists("ended") {
					t.Error("the session_end hook did not run")
				}
			})
		}
	}
}

func TestACPEndsAlthoughTheEditorHasStoppedReading(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob(), llmtest.Step{Text: strings.Repeat("much text ", 200_000), Chunk: 10_000})
	e := r.ide()
	p := e.open()
	e.deafAfter.Store(new("much text"))
	p.begin("go")
	pid := r.awaitPid()
	e.until("the reply", func() bool { return strings.Contains(e.wire(), "much text") })
	testkit.Must(t, e.cmd.Process.Signal(syscall.SIGTERM))
	r.wantGone(pid)
	r.wantGone(e.cmd.Process.Pid)
}
