package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
	"agentrc/tools/mcp/mcptest"
)

const ownServers = "~/.config/agent/mcp.json"

// manyServers declares n servers of 30 tools each.
func manyServers(n int) string {
	var servers []string
	for i := range n {
		servers = append(servers, fmt.Sprintf(`"service-%d": {"command": "mcp-test", "args": [26], "timeout": 60, "env": {"GUIDE": "Begin here. %s End here."}}`,
			i, strings.Repeat("Search before you write. ", 100)))
	}
	return `{"mcpServers": {` + strings.Join(servers, ",") + "}}"
}

func TestThreeHundredToolsAddUnder4kB(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run("-p", "go")
	without := len(r.last().Body)
	r.write(ownServers, manyServers(10))
	r.write("~/.agentrc.lua", `approve_tools "mcp_*"`)
	r.model.Push(call("tool_search", "query", "mcp_service-9__search_records_25"), call("mcp_service-9__search_records_25"))
	r.run("-p", "go")
	first := r.model.Requests()[1].Body
	t.Logf("%d bytes with no server, %d with 300 tools", without, len(first))
	if len(first)-without >= 4000 || strings.Count(string(first), "__*(30)") != 10 || strings.Count(string(first), "Begin here.") != 10 {
		t.Errorf("the request is %s", first)
	}
	r.wantIn(strings.Join(r.last().ToolResults, "\n"), "What to look for.", "End here.", "I am search_records_25")
}

func TestInstructionsComeWithAServersTools(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(ownServers, strings.Replace(manyServers(1), "[26]", "[]", 1))
	r.run("-p", "go")
	first := r.last()
	r.wantIn(string(first.Body), "mcp_service-0__*: Begin here.", "End here.")
	r.write(ownServers, strings.NewReplacer("[26]", "[]", "Begin", "Start").Replace(manyServers(1)))
	if r.run("-c", "-p", "again"); !r.last().Extends(first) {
		t.Error("new instructions changed the start of the request")
	}
	r.wantIn(strings.Join(r.last().UserTexts, "\n"), "Start here.")
	r.run("--disallowed-tools", "mcp_*", "-p", "go")
	r.wantNotIn(string(r.last().Body), "End here.")
}

func TestAServerThatNeverAnswersDoesNotHoldUpThePrompt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(ownServers, "\uFEFF{\"mcpServers\": {\r\n\"mute\": {\"command\": \"sh\", \"args\": [\"-c\", \"touch started; sleep 600\"], \"timeout\": 600}}}\r\n")
	c := r.repl()
	testkit.Eventually(t, "it has started", func() bool { return r.exists("started") })
	c.say("/help", "/mcp")
	if status := c.quit(); status != 0 {
		t.Errorf("status %d", status)
	}
}

func TestReloadsLeaveNoServerBehindAShell(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("~/.agentrc.lua", `mcp_server "s" { command = "sh", args = { "-c", "sleep 600 & echo $$ $! >>pids; mcp-test; :" } }`)
	c := r.repl()
	for n := range 6 {
		testkit.Eventually(t, "it has started", func() bool { return strings.Count(r.read("pids"), "\n") == n+1 })
		if n < 5 {
			c.Type("/reload" + termtest.Enter)
		}
	}
	c.idle()
	c.quit()
	for word := range strings.FieldsSeq(r.read("pids")) {
		pid, _ := strconv.Atoi(word)
		testkit.Eventually(t, word+" has ended", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

func TestServersChangeWithinASession(t *testing.T) {
	t.Parallel()
	offering := mcptest.New()
	guarded := mcptest.Guard(server.NewStreamableHTTPServer(offering))
	web := httptest.NewServer(guarded)
	t.Cleanup(web.Close)
	r := newRig(t)
	r.write("~/.agentrc.lua", `approve_tools "mcp_*"`)
	r.write(".mcp.json", `{"mcpServers": {"kept": {"command": "mcp-test", "args": [0]}}}`)
	r.write("browser", "#!/bin/sh\necho \"$1\" >opening && mv opening opened\n")
	r.env = append(r.env, "BROWSER="+r.path("browser"))
	c := r.terminal()
	c.answer("mcp-test", "y")
	c.idle()
	turns := 0
	result := func(name string, args ...string) string {
		turns++
		r.model.Push(call(name, args...), says(fmt.Sprint("answer ", turns)))
		c.say("go", fmt.Sprint("answer ", turns))
		return r.last().ToolResults[len(r.last().ToolResults)-1]
	}
	pid := result("mcp_kept__pid")

	c.say("/mcp add web "+web.URL+"/mcp", "Added web")
	c.say("/mcp", "needs a sign-in")
	c.Type("/mcp login web" + termtest.Enter)
	testkit.Eventually(t, "the browser opens", func() bool { return r.exists("opened") })
	page, err := http.Get(strings.TrimSpace(r.read("opened")))
	testkit.Must(t, err)
	page.Body.Close()
	c.WaitFor("Signed in to web")
	c.idle()
	r.wantIn(result("mcp_web__echo", "text", "signed in"), "signed in")
	c.say("/help all", "/web:greet WHO [TONE]")

	mcptest.Offer(offering, "late")
	testkit.Eventually(t, "the new tool runs", func() bool { return result("mcp_web__late") == "I am late" })
	requests := r.model.Requests()
	if r.wantIn(strings.Join(r.last().UserTexts, "\n"), "mcp_web__late"); !r.last().Extends(requests[2]) {
		t.Error("a new tool changed the start of the request")
	}

	c.say("/mcp disable web", "Disabled web")
	if again := result("mcp_kept__pid"); again != pid || !regexp.MustCompile(`^pid \d+$`).MatchString(pid) {
		t.Errorf("the other server was %s and is %s", pid, again)
	}
	r.wantNotIn(strings.Join(r.last().ToolNames, " "), "mcp_web")
	c.say("/mcp reconnect kept", "disabled")
	if result("mcp_kept__pid") == pid {
		t.Error("it was not started afresh")
	}
	c.quit()
}
