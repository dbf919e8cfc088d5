package mcptest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
)

// Guarded is an MCP server at /mcp behind an authorization server of its own,
// which asks the user nothing. Each refresh token works once.
type Guarded struct {
	*http.ServeMux

	mu                               sync.Mutex
	challenge, code, access, refresh string
	renewals                         int
	down                             bool
}

// Guard puts an authorization server before an MCP server.
func Guard(inner http.Handler) *Guarded {
	g := &Guarded{ServeMux: http.NewServeMux()}
	reply := func(pattern string, body func(w http.ResponseWriter, r *http.Request) string) {
		g.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			fmt.Fprint(w, body(w, r))
		})
	}
	reply("/.well-known/oauth-protected-resource/mcp", func(_ http.ResponseWriter, r *http.Request) string {
		return fmt.Sprintf(`{"resource":"http://%s/mcp","authorization_servers":["http://%[1]s"]}`, r.Host)
	})
	reply("/.well-known/oauth-authorization-server", func(_ http.ResponseWriter, r *http.Request) string {
		return fmt.Sprintf(`{"issuer":"http://%s","authorization_endpoint":"http://%[1]s/authorize?tenant=1",`+
			`"token_endpoint":"http://%[1]s/token","registration_endpoint":"http://%[1]s/register"}`, r.Host)
	})
	reply("POST /register", func(http.ResponseWriter, *http.Request) string { return `{"client_id":"client-1"}` })
	reply("/authorize", g.authorize)
	reply("POST /token", g.token)
	g.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if token := g.Access(); token == "" || r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	})
	return g
}

func (g *Guarded) authorize(w http.ResponseWriter, r *http.Request) string {
	if r.FormValue("tenant") != "1" || r.FormValue("client_id") != "client-1" {
		w.WriteHeader(http.StatusBadRequest)
		return "the address is garbled"
	}
	g.challenge, g.code = r.FormValue("code_challenge"), rand.Text()
	answer := url.Values{"code": {g.code}, "state": {r.FormValue("state")}}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	return ""
}

func (g *Guarded) token(w http.ResponseWriter, r *http.Request) string {
	switch {
	case g.down:
		w.WriteHeader(http.StatusServiceUnavailable)
		return "down"
	case g.refresh != "" && r.FormValue("refresh_token") == g.refresh:
		g.renewals++
	case r.FormValue("code") != g.code || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != g.challenge:
		w.WriteHeader(http.StatusBadRequest)
		return `{"error":"invalid_grant"}`
	}
	g.access, g.refresh = rand.Text(), rand.Text()
	token := oauth2.Token{AccessToken: g.access, RefreshToken: g.refresh, TokenType: "bearer", ExpiresIn: 3600}
	body, _ := json.Marshal(token)
	return string(body)
}

// Access returns the token that works now.
func (g *Guarded) Access() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.access
}

// Accept makes these the tokens that work, as if the server had given them out.
func (g *Guarded) Accept(access, refresh string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.access, g.refresh = access, refresh
}

// Renewals counts the refresh tokens that were used.
func (g *Guarded) Renewals() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.renewals
}

// Expire ends the access token and, with forGood, the refresh token.
func (g *Guarded) Expire(forGood bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.access = ""
	if forGood {
		g.refresh = ""
	}
}

// SetDown makes the token endpoint fail, or work again.
func (g *Guarded) SetDown(down bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.down = down
}
