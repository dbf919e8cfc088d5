package auth

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm/auth/authtest"
	"agentrc/internal/signin"
)

// A rig is an empty store and a local issuer.
type rig struct {
	ChatGPT
	t      testing.TB
	server *authtest.Issuer
	// shown and page are the address and the browser's page of the last login.
	shown, page string
}

func newRig(t testing.TB) *rig {
	server := authtest.Start()
	t.Cleanup(server.Close)
	return &rig{ChatGPT: ChatGPT{Store: Store{DataDir: t.TempDir()}, Issuer: server.URL}, t: t, server: server}
}

// signedInRig has an access token with that long left to live.
func signedInRig(t testing.TB, left time.Duration) *rig {
	r := newRig(t)
	r.mustLogin()
	r.expireIn(left)
	return r
}

func (r *rig) expireIn(left time.Duration) {
	r.t.Helper()
	r.ok(r.Store.update(func(data *stored) { data.ChatGPT.Tokens.Expiry = time.Now().Add(left) }))
}

func (r *rig) get(address string) (status int, page string) {
	r.t.Helper()
	response, err := http.Get(address)
	r.ok(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	r.ok(err)
	r.noSecrets(string(body))
	return response.StatusCode, string(body)
}

func (r *rig) browse(address string) {
	r.shown = address
	if _, r.page = r.get(address); !strings.HasPrefix(r.page, "<!doctype") {
		r.t.Fatalf("the browser did not reach the callback: %s", r.page)
	}
}

func (r *rig) approve(address string) string {
	r.t.Helper()
	callback, err := r.server.Approve(address)
	r.ok(err)
	return callback
}

func (r *rig) login() (string, error) {
	return r.Login(r.t.Context(), signin.Dialog{Show: r.browse}, false)
}

func (r *rig) mustLogin() {
	r.t.Helper()
	_, err := r.login()
	r.ok(err)
}

func (r *rig) validToken() string {
	r.t.Helper()
	token, err := r.Token(r.t.Context())
	r.ok(err)
	if !r.server.Valid(token) {
		r.t.Fatalf("the issuer does not accept the token %q", token)
	}
	return token
}

func (r *rig) wantSignedIn(want bool) {
	r.t.Helper()
	held, err := r.Store.Read()
	r.ok(err)
	if held.SignedIn != want {
		r.t.Fatalf("SignedIn = %v, want %v", held.SignedIn, want)
	}
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) fails(err error, want string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		r.t.Fatalf("got error %v, want one with %q", err, want)
	}
	r.noSecrets(err.Error())
}

func (r *rig) noSecrets(text string) {
	r.t.Helper()
	for _, secret := range r.server.Secrets() {
		if strings.Contains(text, secret) {
			r.t.Errorf("a secret is shown in %q", text)
		}
	}
}

// answering sends body, with SENT replaced by the request's form, secrets and all.
func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		form, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "SENT", string(form)))
	}
}
