package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAClientsSecretsAreKeptFromCommands(t *testing.T) {
	for name, flags := range map[string][]string{"confined": nil, "unconfined": {"--no-sandbox"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, shell("env >seen"), says("done"))
			if flags == nil {
				r.needSandbox()
			}
			server := httptest.NewServer(http.NotFoundHandler())
			t.Cleanup(server.Close)
			// Nothing in these names or values tells that they are secret.
			r.env = append(r.env, "BUILDS=kept-back-1", "SSO=kept-back-2", "WHO=kept-back-3")
			declared := `{"url": "` + server.URL + `", "oauth": {"clientId": "ci", "clientSecret": "${BUILDS}", "identityProvider":
				{"issuer": "` + server.URL + `", "clientId": "me", "clientSecret": "${SSO}", "idToken": "${WHO}"}}}`
			r.write(".mcp.json", `{"mcpServers": {"a": `+declared+`, "b": `+declared+`}}`)
			_, stderr, _ := r.run(append(flags, "--mode", "auto", "--trust", "-p", "go")...)
			r.wantNotIn(stderr, "provider's key")
			r.wantIn(r.read("seen"), "HOME=")
			r.wantNotIn(r.read("seen"), "kept-back")
		})
	}
}
