package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// serveAt starts a server on a loopback address, which stands for a remote host unless it is 127.0.0.1.
func serveAt(t *testing.T, host string, handler http.HandlerFunc) (address, port string) {
	listener, err := net.Listen("tcp", host+":0")
	testkit.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return listener.Addr().String(), port
}

func served(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "served ", r.Host) }

// behindProxy gives the user a proxy of the test's own, which answers for every host, so that none is contacted.
// Names that end in .onion are not even looked up.
func (r *rig) behindProxy(t *testing.T) {
	address, _ := serveAt(t, "127.0.0.1", served)
	r.env = append(r.env, "http_proxy=http://"+address, "https_proxy=http://"+address, "no_proxy=", "NO_PROXY=", "GODEBUG=netdns=go")
}

func TestCommandsReachWhatWasGrantedAndNothingElse(t *testing.T) {
	t.Parallel()
	granted, _ := serveAt(t, "127.0.0.2", served)
	other, _ := serveAt(t, "127.0.0.2", served)
	database, port := serveAt(t, "127.0.0.1", served)
	private, _ := serveAt(t, "127.0.0.1", served)
	r := newRig(t,
		shell("curl -sS "+granted+"; curl -sSp "+granted+"; curl -sS "+database),
		shell("curl -sf "+other+" | tail -1; curl -s "+private+"; curl -s --noproxy '*' "+granted+"; true"),
		shell("curl -sf http://new.onion/ | tail -1"),
		says("Done."))
	r.needSandbox()
	r.behindProxy(t)
	r.write("~/.agentrc.lua", fmt.Sprintf(`sandbox { hosts = { %q }, ports = { %s } } allow_hosts "new.onion"`, granted, port))
	r.runTo(0, "--mode", "auto", "-p", "go")
	results := r.last().ToolResults
	r.wantText(results[0], "served "+granted+"served "+granted+"served "+database)
	r.wantIn(results[1], "refused a connection to "+other, fmt.Sprintf("sandbox { hosts = { %q } }", other))
	r.wantIn(results[2], "new.onion:80", "nobody can be asked", `sandbox { hosts = { "new.onion" } }`)
	r.wantNotIn(results[1]+results[2], "served")
	r.wantIn(r.runTo(0, "check"), "sandbox hosts", granted, "sandbox ports")
}

func TestBadHostsAndPortsStopStartUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for fields, want := range map[string]string{
		`hosts = { "*" }`:                   "network = true",
		`hosts = { "https://example.com" }`: "no scheme",
		`hosts = { "localhost:5432" }`:      "in ports",
		`ports = { 70000 }`:                 "not a port",
		`ports = { 1.5 }`:                   "not a port",
		`ports = { "db" }`:                  "a number",
	} {
		r.write("~/.agentrc.lua", "sandbox { "+fields+" }")
		r.wantIn(r.lastError(exitUsage, "-p", "go"), ".agentrc.lua:1", want)
	}
}

func TestANewHostAsksWhileTheConnectionWaits(t *testing.T) {
	t.Parallel()
	twice := func(host string) string { return fmt.Sprintf("curl -sf %s; curl -sf %[1]s", host) }
	r := newRig(t,
		shell(twice("a.onion/1")), shell(twice("a.onion/2")), shell(twice("a.onion/3")), shell(twice("a.onion/4")),
		shell(twice("b.onion")), says("Done."),
		shell("curl -sf b.onion; curl -sf a.onion; curl -sf b.onion:8080"), says("Again."))
	r.needSandbox()
	r.behindProxy(t)
	e := r.ide("--mode", "auto")
	e.willAnswer("n", "y", "a", "p")
	e.open().say("go")
	results := r.last().ToolResults
	r.wantIn(results[0], "a.onion:80: the user declined")
	r.wantText(strings.Join(results[1:], ""), strings.Repeat("served a.onion", 6)+strings.Repeat("served b.onion", 2))
	r.wantIn(asJSON(e.questions()[0]), "connect to a.onion:80", "curl -sf a.onion")

	// The project's grant outlasts the session, and holds for no other port.
	e.willAnswer("n", "n")
	e.open().say("again")
	r.wantText(fmt.Sprint(len(e.questions()), strings.Count(r.last().ToolResults[0], "served")), "6 1")
}

func TestAQuestionEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("curl -s a.onion & until [ -e stop ]; do sleep 0.01; done"), says("Done."), says("Again."))
	r.needSandbox()
	r.behindProxy(t)
	c := r.repl("--mode", "auto")
	c.Type("go" + termtest.Enter)
	c.asked("")
	r.write("stop", "")
	c.shows("Done.")
	r.wantIn(r.last().ToolResults[0], "a.onion:80", "before the user had answered")
	c.idle()
	c.say("more", "Again.")
}

func TestEscAtAQuestionStopsTheCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("curl -s a.onion & curl -s b.onion; sleep 1000"), says("Again."))
	r.needSandbox()
	r.behindProxy(t)
	c := r.repl("--mode", "auto")
	c.Type("go" + termtest.Enter)
	c.asked("")
	c.Type(termtest.Esc)
	c.idle()
	c.say("more", "Again.")
	r.wantIn(r.last().ToolResults[0], "[interrupted]")
}

func TestWhatIsLeftRunningLosesAHostWithItsGrantOrRule(t *testing.T) {
	t.Parallel()
	const line = `curl -s a.onion; (until [ -e again ]; do sleep 0.01; done; curl -s a.onion >part; mv part got) >/dev/null 2>&1 &`
	for _, test := range []struct{ rc, command, shown string }{
		{"", "/clear", "A new session begins"},
		{`sandbox { hosts = { "a.onion" } }`, "/reload", "Reloaded"},
	} {
		r := newRig(t, shell(line), says("Done."))
		r.needSandbox()
		r.behindProxy(t)
		r.write("~/.agentrc.lua", test.rc)
		c := r.repl("--mode", "auto")
		c.Type("go" + termtest.Enter)
		if test.rc == "" {
			c.asked("")
			c.Type("a" + termtest.Enter)
		}
		c.shows("Done.")
		r.wantIn(r.last().ToolResults[0], "served")
		c.idle()
		r.write("~/.agentrc.lua", "")
		c.say(test.command, test.shown)
		r.write("again", "")
		testkit.Eventually(t, "the second request has ended", func() bool { return r.exists("got") })
		r.wantIn(r.read("got"), "no rule allows it")
	}
}

func TestTheUserReachesADevServerButNotOneInAServersPlace(t *testing.T) {
	t.Parallel()
	// Above the kernel's range, no other test is given these meanwhile.
	var free []string
	for port := 62000; len(free) < 3; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			free = append(free, fmt.Sprint(port))
			_ = listener.Close()
		}
	}
	line := `for port in ` + strings.Join(free, " ") + `; do perl -MIO::Socket::INET -e '
		$server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ARGV[0]", Listen => 5);
		while ($c = $server->accept) { print $c "hello"; close $c }' $port >/dev/null 2>&1 & echo $! >>/tmp/pids; done`
	r := newRig(t, shell(line), says("Up."), shell("kill $(cat /tmp/pids)"), says("Down."))
	r.needSandbox()
	r.env = append(r.env, "OLLAMA_HOST=127.0.0.1:"+free[1], "TOOLS_PORT="+free[2])
	r.write("~/.config/agent/mcp.json", `{"mcpServers": {"tools": {"url": "http://localhost:${TOOLS_PORT}/mcp", "disabled": true}}}`)
	get := func(port string) string {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			return "refused"
		}
		defer conn.Close()
		said, _ := io.ReadAll(conn)
		return string(said)
	}
	c := r.repl("--mode", "auto")
	c.say("go", "Up.")
	c.shows("localhost:" + free[0])
	c.shows("port " + free[1] + ", which stays")
	c.shows("port " + free[2] + ", which stays")
	r.wantText(get(free[1])+get(free[2]), "refusedrefused")
	for range 100 {
		r.wantText(get(free[0]), "hello")
	}
	c.idle()
	c.say("stop", "Down.")
	testkit.Eventually(t, "the port is taken back", func() bool { return get(free[0]) == "refused" })
}

func TestLeavingNamesAServerThatACommandLeftBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell(`perl -MIO::Socket::INET -e '
		$server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:0", Listen => 5);
		open $file, ">", "port.new"; print $file $server->sockport; close $file; rename "port.new", "port";
		sleep' >/dev/null 2>&1 & until [ -e port ]; do sleep 0.02; done`))
	r.needSandbox()
	stderr := r.lastError(0, "--mode", "auto", "-p", "go")
	r.wantIn(stderr, "Stopped, as it was still running: the server on localhost:"+r.read("port")+"\n")
}

func TestTheReasonForDecliningAHostIsNotCleared(t *testing.T) {
	r := readingRig(t, 35, shell("curl -sf a.onion"))
	r.needSandbox()
	r.behindProxy(t)
	c := r.repl("--mode", "auto")
	c.Type("go" + termtest.Enter)
	c.answer("connect to a.onion", "n stay offline")
	c.WaitFor("all read")
	r.wantNotIn(string(r.last().Body), "start of file 1.")
	r.wantIn(string(r.last().Body), "stay offline")
}
