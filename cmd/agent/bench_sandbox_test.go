package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"

	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func sandboxWorkloads() []workload {
	const removal, rewrite = "rm -r data", `find data -type f | xargs sed -i 's/^/> /'`
	return []workload{
		{"Download", "MB", 20, nil, []feature{
			{"through the proxy", viaAll, func(t *trial) {
				address := t.serveZeros("127.0.0.2")
				t.write("~/.agentrc.lua", fmt.Sprintf("sandbox { hosts = { %q } }", address))
				t.timeCommand("curl -sS "+address+" | wc -c", fmt.Sprint(t.n*1e6))
			}},
			{"from a granted port", []via{viaPrint}, func(t *trial) {
				address := t.serveZeros("127.0.0.1")
				_, port, _ := net.SplitHostPort(address)
				t.write("~/.agentrc.lua", "sandbox { ports = { "+port+" } }")
				t.timeCommand("curl -sS "+address+" | wc -c", fmt.Sprint(t.n*1e6))
			}},
		}},
		{"Secrets", "in `.env`, and a log of 1 MB", 20, makeSecrets, []feature{
			{"a command that prints them", viaAll, func(t *trial) { t.timeCommand("cat app.log", "[masked:SERVICE_0_TOKEN") }},
			{"`grep` for them", viaAll, func(t *trial) {
				t.timeUse("grep", tooltest.Args{"pattern": "signed in"}, "[masked:SERVICE_0_TOKEN")
			}},
		}},
		{"Ignored data", "files of 2 kB", 200, nil, []feature{
			{"a command removes them", viaAll, func(t *trial) {
				t.writeData()
				t.timeCommand(removal+" && echo $((6 * 7))", "42")
			}},
			{"a command rewrites them", viaAll, func(t *trial) {
				t.writeData()
				t.timeCommand(rewrite+" && echo $((6 * 7))", "42")
			}},
			{"`/undo` of the removal", viaPrompts, func(t *trial) {
				t.writeData()
				t.open("--mode", "auto")
				t.use("execute_command", tooltest.Args{"command": removal})
				t.timeUndo()
				t.holds(t.read("data/0/0.txt"), "func ")
			}},
			{"`/redo`", []via{viaPrint, viaACP}, func(t *trial) {
				t.writeData()
				t.open("--mode", "auto")
				t.use("execute_command", tooltest.Args{"command": removal})
				t.send("/undo", "Undo is done")
				t.timed(func() { t.send("/redo", "Redo is done") })
			}},
			{"a command writes as many to a cache", []via{viaPrint}, func(t *trial) {
				t.write("~/.cache/pip/old", "")
				const fill = "mkdir ~/.cache/pip/%d && cd $_ && head -c %dk /dev/urandom | split -b 2k -a 4 && ls | wc -l"
				t.timeCommand(fmt.Sprintf(fill, t.serial, 2*t.n), fmt.Sprint(t.n))
			}},
		}},
	}
}

// timeCommand needs the sandbox as Linux has it.
func (t *trial) timeCommand(command, want string) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the proxy and the keeper")
	}
	t.timeUse("execute_command", tooltest.Args{"command": command}, want)
}

func (t *trial) serveZeros(host string) (address string) {
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Skip(err)
	}
	megabyte := strings.Repeat("0", 1e6)
	handler := func(w http.ResponseWriter, _ *http.Request) {
		for range t.n {
			_, _ = io.WriteString(w, megabyte)
		}
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(handler)}}
	server.Start()
	t.Cleanup(server.Close)
	return listener.Addr().String()
}

func makeSecrets(in *input) {
	var settings, uses strings.Builder
	for i := range in.n {
		secret := fmt.Sprintf("k%016x%016x", in.random.Uint64(), in.random.Uint64())
		fmt.Fprintf(&settings, "SERVICE_%d_TOKEN=%s\n", i, secret)
		fmt.Fprintf(&uses, "signed in with %s\n", secret)
	}
	in.write(".env", settings.String())
	in.write("app.log", uses.String()+in.log(1e6))
}

// writeData starts from no kept contents, as a user's first such command does.
func (t *trial) writeData() {
	testkit.Must(t, os.RemoveAll(t.path(dataDir)))
	t.write(".gitignore", "data/\n")
	for i := range t.n {
		t.write(fmt.Sprintf("data/%d/%d.txt", i/50, i), t.code(2000))
	}
	t.bash("git init -q; sync")
}
