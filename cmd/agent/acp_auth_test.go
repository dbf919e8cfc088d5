package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"agentrc/agent/llm/auth/authtest"
	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

func TestACPOffersATerminalOnlyToAnEditorThatHasOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.wantNotIn(asJSON(r.ide().methods), "setup")
	older := r.ideWith(acp.ClientCapabilities{Meta: acp.Meta{"terminal-auth": json.RawMessage("true")}})
	r.wantIn(asJSON(older.methods), `"terminal-auth":{"label":"Set up a provider","command":"/`, `"args":["setup"]`)
	r.wantNotIn(asJSON(older.methods), `"type"`)
	if _, err := older.conn.Authenticate(older.ctx(), acp.AuthenticateRequest{MethodId: "other"}); err == nil {
		t.Error("an unknown method was taken")
	}
	r.wantIn(r.lastError(2, "--acp", "setup"), "needs a terminal")
}

func TestACPSignsInAtATerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t, llmtest.Step{Status: http.StatusUnauthorized}, says("Welcome."))
	r.env = append(r.env, "AGENT_PROVIDER=", "OLLAMA_HOST=", "CUSTOM_BASE_URL=")
	e := r.ideWith(acp.ClientCapabilities{Auth: acp.AuthCapabilities{Terminal: true}})
	_, err := e.conn.NewSession(e.ctx(), acp.NewSessionRequest{Cwd: r.project, McpServers: []acp.McpServer{}})
	r.wantIn(asJSON(err), "-32000")
	signIn := func(key string) {
		c := r.terminal(append([]string{"--acp"}, e.methods[0].Terminal.Args...)...)
		c.pick("Choose a provider", "custom")
		c.awaits("Base URL")
		c.Type(r.model.URL + "/v1" + termtest.Enter)
		c.awaits("API key")
		c.Type(key + termtest.Enter)
		c.pick("Choose a model", "fake")
		if status := c.Wait(); status != 0 {
			t.Fatalf("status %d:\n%s", status, c.Text())
		}
	}
	signIn("sk-first-secret")
	p := e.open()
	r.wantIn(p.send(acp.TextBlock("hi")), "-32000")
	signIn("sk-second-secret")
	r.wantIn(p.say("again").said, "Welcome.")
	r.wantIn(r.last().Header.Get("Authorization"), "sk-second-secret")
}

func TestACPSignsInWithChatGPT(t *testing.T) {
	t.Parallel()
	issuer := authtest.Start()
	defer issuer.Close()
	r := newRig(t, says("Welcome."))
	r.write("~/browser", "#!/bin/bash\necho \"$1\" >~/opened\n")
	r.env = append(r.env, "AGENT_PROVIDER=codex", "CODEX_ISSUER="+issuer.URL, "BROWSER="+r.path("~/browser"))
	e := r.ide()
	done := make(chan error)
	go func() {
		_, err := e.conn.Authenticate(e.ctx(), acp.AuthenticateRequest{MethodId: e.methods[0].Agent.Id})
		done <- err
	}()
	e.until("the browser", func() bool { return strings.HasSuffix(r.read("~/opened"), "\n") })
	callback, err := issuer.Approve(strings.TrimSpace(r.read("~/opened")))
	testkit.Must(t, err)
	page, err := http.Get(callback) //nolint:noctx // it is the browser's visit to the agent's own port
	testkit.Must(t, err)
	page.Body.Close()
	testkit.Must(t, <-done)
	r.wantIn(e.open().say("hi").said, "Welcome.")
	if !issuer.Valid(strings.TrimPrefix(r.last().Header.Get("Authorization"), "Bearer ")) {
		t.Error("the request lacks the token")
	}
}
