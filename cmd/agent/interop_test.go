//go:build interop

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"agentrc/agent/llm/realtest"
	"agentrc/cmd/agent/internal/termtest"
)

// The model talks noise, so this shows the wire and the resume, not the answers.
func TestRealServersHoldAndResumeAConversation(t *testing.T) {
	llama := realtest.Llama(t, 32768)
	ollama, _ := realtest.Ollama(t)
	const key = "sk-gateway-key"
	gateway := realtest.LiteLLM(t, key, realtest.Route{Name: "tiny", URL: llama})
	for name, address := range map[string]string{
		"chat": llama + "/v1", "responses": llama + "/v1", "messages": llama, "ollama": ollama,
		"chat/gateway": gateway + "/v1", "messages/gateway": gateway,
	} {
		t.Run(name, func(t *testing.T) {
			api, _, _ := strings.Cut(name, "/")
			r := newRig(t)
			r.env = append(r.env, "AGENT_PROVIDER=real")
			r.write("~/.agentrc.lua", fmt.Sprintf(`
				provider "real" { api = %q, base_url = %q, api_key = %q, context_window = 32768 }
				status_line(function(s) return "output:" .. (s.usage.output > 0 and "some" or "none") end)`, api, address, key))
			c := r.repl()
			c.Type("the first message" + termtest.Enter)
			c.WaitFor("output:some")
			c.idle()
			c.quit()
			sent := func() (tokens int) {
				report, _, _ := r.run("--continue", "-p", "/context")
				if _, err := fmt.Sscan(report, &tokens); err != nil {
					t.Fatalf("%v in %q", err, report)
				}
				return tokens
			}
			// This model spends a token on each byte, and the server does the counting.
			first, second := sent(), strings.Repeat("x", 2000)
			if _, stderr, status := r.run("--continue", "-p", second); status != 0 {
				t.Fatalf("status %d: %s", status, stderr)
			}
			if after := sent(); first < 500 || after < first+len(second)/2 {
				t.Errorf("the server counted %d tokens, and %d after the resume", first, after)
			}
		})
	}
}

func TestFullExampleWithTheRealFilesystemServer(t *testing.T) {
	server, err := exec.LookPath("mcp-server-filesystem")
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t)
	r.model.Push(call("mcp_filesystem__read_text_file", "path", r.path("a.txt")), says("it was read"))
	r.write("a.txt", "alpha through MCP\n")
	r.write("~/.agentrc.lua", readDoc(t, "examples/full.lua"))
	// The real npx runs the installed package, and fetches nothing.
	modules, _, _ := strings.Cut(server, "/.bin/")
	if err := os.Symlink(modules, r.path("node_modules")); err != nil {
		t.Fatal(err)
	}
	r.env = append(r.env, "AGENT_PROVIDER=", "ANTHROPIC_API_KEY=key", "npm_config_offline=true", "npm_config_update_notifier=false")
	c := r.repl()
	c.Type("read it" + termtest.Enter)
	c.answer("mcp_filesystem__read_text_file", "y")
	c.WaitFor("it was read")
	r.wantIn(r.last().ToolResults[0], "alpha through MCP")
	c.idle()
	c.quit()
}

// The tiny model spends a token on each byte. In one run the agent is told the window, and in the other it finds out.
func TestARealServersConversationCompactsAndGoesOn(t *testing.T) {
	llama := realtest.Llama(t, 32768)
	for name, window := range map[string]int{"told": 32768, "learnt": 128_000} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.env = append(r.env, "AGENT_PROVIDER=real")
			// The seed keeps the noise, which can be empty, the same in each run.
			r.write("~/.agentrc.lua", fmt.Sprintf(`provider "real" { base_url = %q, context_window = %d, max_output = 2000, body = { seed = 1 } }`, llama+"/v1", window))
			compactions := 0
			for turn := range 14 {
				_, stderr, status := r.run("--session", "long", "-p", fmt.Sprintf("message%d-%s", turn, strings.Repeat("x", 4000)))
				if status != 0 {
					t.Fatalf("turn %d: status %d: %s", turn, status, stderr)
				}
				compactions += strings.Count(stderr, "Compacted")
			}
			if compactions == 0 {
				t.Error("56,000 tokens were sent with no compaction")
			}
		})
	}
}
