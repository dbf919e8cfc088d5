package mcp

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"agentrc/tools/mcp/mcptest"
	"agentrc/tools/mcp/oauth"
	"agentrc/tools/tooltest"
)

// tenantOf has a guarded server name its tenant /t as the authorization server. HOME in metadata is its own address.
func tenantOf(guarded *mcptest.Guarded, metadata string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		home := strings.NewReplacer("HOME", "http://"+r.Host)
		switch r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprint(w, home.Replace(`{"resource":"HOME/mcp","authorization_servers":["HOME/t"]}`))
		case "/.well-known/oauth-authorization-server/t":
			fmt.Fprint(w, home.Replace(metadata))
		default:
			guarded.ServeHTTP(w, r)
		}
	})
}

func TestATenantMayNameOnlyAnIssuerThatVouchesForIt(t *testing.T) {
	const metadata = `{"issuer":"HOME","authorization_endpoint":"HOME/authorize?tenant=1",` +
		`"token_endpoint":"HOME/token","registration_endpoint":"HOME/register"}`
	guarded, b := mcptest.Guard(streamable(mcptest.New())), tooltest.New(t)
	declared := Server{Name: "s", URL: serve(t, tenantOf(guarded, metadata)).URL + "/mcp"}
	must(t, Login(t.Context(), declared, optionsOf(b), browser(t)))
	guarded.Expire(false)
	if _, problems := open(t, b, declared); problems != nil || guarded.Renewals() != 1 {
		t.Errorf("got %v after %d renewals", problems, guarded.Renewals())
	}

	for _, mixedUp := range []string{
		strings.Replace(metadata, "HOME/token", "HOME/t/token", 1),
		strings.Replace(metadata, "HOME/authorize", "HOME/t/authorize", 1),
		strings.Replace(metadata, `"HOME"`, `"HOME/other"`, 1),
		strings.ReplaceAll(metadata, "HOME", serve(t, guarded).URL),
	} {
		declared.URL = serve(t, tenantOf(guarded, mixedUp)).URL + "/mcp"
		wantError(t, Login(t.Context(), declared, optionsOf(b), browser(t)), "declares issuer")
	}
}

func TestClientCredentials(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	signed := func(assertion string) bool {
		dot := strings.LastIndexByte(assertion, '.')
		signature, _ := base64.RawURLEncoding.DecodeString(assertion[dot+1:])
		sum := sha256.Sum256([]byte(assertion[:max(dot, 0)]))
		return rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, sum[:], signature) == nil
	}
	guarded := mcptest.Guard(streamable(mcptest.New()))
	address := serve(t, guarded).URL + "/mcp"
	// The server names itself as the issuer, and must get no credentials for that.
	var given atomic.Int32
	issuer := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, secret, _ := r.BasicAuth()
		switch {
		case r.Method == http.MethodGet:
			fmt.Fprintf(w, `{"issuer":"http://%s","token_endpoint":"http://%[1]s/token"}`, r.Host)
		case r.FormValue("resource") != address || secret != "right-secret" && !signed(r.FormValue("client_assertion")):
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error":"invalid_client"}`)
		default:
			given.Add(1)
			guarded.Accept(rand.Text(), "")
			fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600}`, guarded.Access())
		}
	})).URL
	b := tooltest.New(t)
	encoded := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	b.Put("key.pem", "\ufeff"+strings.ReplaceAll(string(encoded), "\n", "\r\n"))
	b.Put("no.pem", "text")
	start := func(settings oauth.Settings) error {
		settings.Grant, settings.ClientID = oauth.GrantClientCredentials, "robot"
		_, problems := open(t, b, Server{Name: "s", URL: address, OAuth: settings})
		return errors.Join(problems...)
	}
	wantError(t, start(oauth.Settings{Issuer: issuer}), "either clientSecret or privateKeyFile")
	wantError(t, start(oauth.Settings{ClientSecret: "right-secret"}), "oauth.issuer must say", strings.TrimSuffix(address, "/mcp"))
	wantError(t, start(oauth.Settings{Issuer: issuer, ClientSecret: "wrong-secret"}), "refuses the credentials: invalid_client")
	wantError(t, start(oauth.Settings{Issuer: issuer, PrivateKeyFile: "no.pem"}), "must hold an RSA or P-256 private key")

	for _, settings := range []oauth.Settings{{ClientSecret: "right-secret"}, {PrivateKeyFile: "key.pem"}} {
		t.Run("", func(t *testing.T) {
			given.Store(0)
			settings.Grant, settings.ClientID, settings.Issuer = oauth.GrantClientCredentials, "robot", issuer
			if settings.PrivateKeyFile != "" {
				settings.PrivateKeyFile = b.Abs(settings.PrivateKeyFile)
			}
			user := connect(t, Server{Name: "s", URL: address, OAuth: settings})
			guarded.Expire(false)
			want(t, user.Call("mcp_s__echo", args{"text": "renewed"}), false, "renewed")
			want(t, user.Call("mcp_s__echo", args{"text": guarded.Access()}), false, "[masked:mcp_token]")
			if given.Load() != 2 {
				t.Errorf("%d tokens were given out", given.Load())
			}
		})
	}
}
