//go:build interop

package main

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func callWith(name string, args tooltest.Args) llmtest.Step {
	return llmtest.Step{Calls: []llmtest.Call{{Name: name, Args: args}}}
}

// startEverything serves the MCP project's test server over HTTP until stop is called, or the test ends.
func startEverything(t *testing.T, transport string, port int) (stop func()) {
	cmd := exec.Command("mcp-server-everything", transport)
	cmd.Env = append(cmd.Environ(), fmt.Sprint("PORT=", port))
	testkit.Must(t, cmd.Start())
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			conn.Close()
			return stop
		}
	}
	t.Fatal("the server does not listen")
	return nil
}

func TestServerEverything(t *testing.T) {
	for transport, path := range map[string]string{"stdio": "", "streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			r := newRig(t,
				call("mcp_all__echo", "message", "日本語"),
				callWith("mcp_all__get-sum", tooltest.Args{"a": 2, "b": 3}),
				call("mcp_all__get-tiny-image"),
				call("mcp_all__get-structured-content", "location", "Chicago"),
				callWith("mcp_all__get-resource-links", tooltest.Args{"count": 1}),
				callWith("mcp_all__trigger-long-running-operation", tooltest.Args{"duration": 30, "steps": 30}),
				call("mcp_all__echo", "message", "still here"), says("all called"))
			where, restart := `command = "mcp-server-everything"`, func() {}
			if path != "" {
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				testkit.Must(t, err)
				port := listener.Addr().(*net.TCPAddr).Port
				listener.Close()
				stop := startEverything(t, transport, port)
				where = fmt.Sprintf(`url = "http://localhost:%d%s"`, port, path)
				restart = func() {
					stop()
					startEverything(t, transport, port)
				}
			}
			r.write("~/.agentrc.lua", `approve_tools "mcp_*" mcp_server "all" { timeout = 60, call_timeout = 2, `+where+` }`)
			c := r.repl()
			c.say("go", "all called")
			for i, want := range []string{"Echo: 日本語", "is 5", "png image", `"temperature"`, "[resource demo://", "no answer within 2s", "still here"} {
				r.wantIn(r.last().ToolResults[i], want)
			}
			if len(r.last().Images) != 1 {
				t.Errorf("the model got %d images", len(r.last().Images))
			}

			restart()
			r.model.Push(call("mcp_all__echo", "message", "reconnected"), says("prompted"))
			c.say("/all:args-prompt Oslo", "prompted")
			r.wantIn(strings.Join(r.last().UserTexts, "\n"), "weather in Oslo")
			r.wantIn(r.last().ToolResults[7], "Echo: reconnected")
			c.quit()
		})
	}
}

// conformanceClient is what the suite runs, with its server's address. It signs in when the agent says to, as a user would.
const conformanceClient = `#!/bin/bash
set -e
exec </dev/null
node --input-type=module -e '
  import fs from "fs"
  const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT || "{}")
  const url = process.argv[1], scenario = process.env.MCP_CONFORMANCE_SCENARIO
  const oauth = { clientId: given.client_id ?? process.env.CLIENT_ID, clientSecret: given.client_secret }
  if (scenario.includes("client-credentials")) oauth.grantType = "client_credentials"
  if (given.private_key_pem) fs.writeFileSync(oauth.privateKeyFile = "key.pem", given.private_key_pem)
  if (given.idp_issuer) oauth.identityProvider = { issuer: given.idp_issuer, clientId: given.idp_client_id, idToken: given.idp_id_token }
  // A user is told the issuer with the credentials. The suite leaves it out.
  if (oauth.grantType || oauth.identityProvider) {
    const metadata = await fetch(new URL("/.well-known/oauth-protected-resource/mcp", url))
    oauth.issuer = (await metadata.json()).authorization_servers[0]
  }
  console.log(JSON.stringify({ mcpServers: { s: { url, oauth } } }))
' "$1" >.mcp.json
agent trust
if agent mcp list | grep 'mcp login'; then agent mcp login s; fi
if [[ $MCP_CONFORMANCE_SCENARIO == elicitation-* ]]; then # the test is at the terminal
  echo yes >declared
  until [[ -f answered ]]; do sleep 0.1; done
  exit
fi
agent -p go 2>&1 | tee said
if grep 'needs more rights' said; then agent mcp login s && agent -p again; fi
`

// acceptDefaults sends a form as it is shown, in the REPL, while the suite's client waits.
func acceptDefaults(r *rig) {
	defer r.write("answered", "")
	for deadline := time.Now().Add(time.Minute); !r.exists("declared") && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.answer(formTitle, "y")
	c.WaitFor("done")
	c.quit()
}

func TestMCPConformance(t *testing.T) {
	listed, err := exec.Command("mcp-conformance", "list", "--client").Output()
	testkit.Must(t, err)
	scenarios := regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(string(listed), -1)
	if len(scenarios) == 0 {
		t.Fatalf("no scenario in %s", listed)
	}
	if claim := fmt.Sprintf("All %d pass.", len(scenarios)); !strings.Contains(readDoc(t, "docs/mcp.md"), claim) {
		t.Errorf("the manual does not say %q", claim)
	}
	for _, match := range scenarios {
		scenario := match[1]
		t.Run(scenario, func(t *testing.T) {
			step, result := call("mcp_s__test-tool"), "test"
			switch scenario {
			case "initialize", "auth/scope-retry-limit", "auth/resource-mismatch":
				step, result = says("no call"), ""
			case "tools_call":
				step, result = callWith("mcp_s__add_numbers", tooltest.Args{"a": 2, "b": 3}), "5"
			case "sse-retry":
				step, result = call("mcp_s__test_reconnection"), "successfully"
			case "elicitation-sep1034-client-defaults":
				step, result = call("mcp_s__test_client_elicitation_defaults"), "John Doe"
			}
			r := newRig(t, step, says("done"), step, says("done"))
			r.write("client", conformanceClient)
			r.write("browser", "#!/bin/sh\nexec node -e 'fetch(process.argv[1])' \"$1\"\n")
			r.write("~/.agentrc.lua", `approve_tools "mcp_*"`)
			suite := exec.Command("mcp-conformance", "client", "--command", "./client", "--scenario", scenario, "--timeout", "120000")
			suite.Dir, suite.Env = r.project, slices.Concat(r.env, []string{"BROWSER=" + r.path("browser")})
			if scenario == "auth/basic-cimd" {
				suite.Env = append(suite.Env, "CLIENT_ID=https://conformance-test.local/client-metadata.json")
			}
			var report bytes.Buffer
			suite.Stdout, suite.Stderr = &report, &report
			testkit.Must(t, suite.Start())
			if strings.HasPrefix(scenario, "elicitation-") {
				acceptDefaults(r)
			}
			err := suite.Wait()
			switch {
			case err != nil:
				t.Errorf("%v\n%s", err, &report)
			case result != "":
				if results := r.last().ToolResults; len(results) == 0 || !strings.Contains(results[len(results)-1], result) || strings.Contains(results[len(results)-1], "MCP server") {
					t.Errorf("the model got %q", results)
				}
			}
		})
	}
}
