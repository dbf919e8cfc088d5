package mcp

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"agentrc/internal/signin"
	"agentrc/tools/mcp/mcptest"
	"agentrc/tools/tooltest"
)

func browser(t *testing.T) signin.Dialog {
	return signin.Dialog{Show: func(address string) {
		page, err := http.Get(address)
		must(t, err)
		if page.Body.Close(); page.StatusCode != http.StatusOK {
			t.Fatalf("the browser ended at %s", page.Status)
		}
	}}
}

func TestASignInOverItsLife(t *testing.T) {
	guarded, b := mcptest.Guard(streamable(mcptest.New())), tooltest.New(t)
	declared := Server{Name: "s", URL: serve(t, guarded).URL + "/mcp"}
	_, problems := open(t, b, declared)
	wantError(t, errors.Join(problems...), `it needs a sign-in; run "agent mcp login s"`)
	must(t, Login(t.Context(), declared, optionsOf(b), browser(t)))
	stored, _ := filepath.Glob(b.DataDir + "/mcp/*/*")
	if info, err := os.Stat(stored[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}

	// Each set stands for a process: they share only the file.
	var users []*tooltest.Bench
	for range 6 {
		user := tooltest.New(t)
		user.Env = b.Env
		open(t, user, declared)
		users = append(users, user)
	}
	guarded.Expire(false)
	var calling sync.WaitGroup
	for _, user := range users {
		calling.Go(func() { want(t, user.Call("mcp_s__echo", args{"text": "renewed"}), false, "renewed") })
	}
	if calling.Wait(); guarded.Renewals() != 1 {
		t.Errorf("%d renewals", guarded.Renewals())
	}
	echo := func(failed bool, text string) {
		t.Helper()
		want(t, users[0].Call("mcp_s__echo", args{"text": "got " + guarded.Access()}), failed, text)
	}
	echo(false, "got [masked:mcp_token]")

	guarded.SetDown(true)
	guarded.Expire(false)
	echo(true, "cannot renew the sign-in")
	guarded.SetDown(false)
	echo(false, "got")

	guarded.Expire(true)
	echo(true, "needs a sign-in")
	must(t, Login(t.Context(), declared, optionsOf(b), browser(t)))
	echo(false, "got")
	if found, err := Logout(declared, optionsOf(b)); !found || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
	echo(true, "needs a sign-in")
}

func TestASignInByPastedAddress(t *testing.T) {
	declared, b := Server{Name: "s", URL: serve(t, mcptest.Guard(streamable(mcptest.New()))).URL + "/mcp"}, tooltest.New(t)
	pastes, refused := []string{"http://127.0.0.1/callback?code=1&state=forged"}, 0
	must(t, Login(t.Context(), declared, optionsOf(b), signin.Dialog{
		Show: func(address string) {
			request, _ := http.NewRequest(http.MethodGet, address, nil)
			page, err := http.DefaultTransport.RoundTrip(request)
			must(t, err)
			page.Body.Close()
			pastes = append(pastes, page.Header.Get("Location"))
		},
		Paste:   func(context.Context) (string, error) { return pastes[refused], nil },
		Problem: func(error) { refused++ },
	}))
	if _, problems := open(t, b, declared); problems != nil || refused != 1 {
		t.Errorf("got %v after %d refusals", problems, refused)
	}
}

func TestWhatHasNoSignInSaysSo(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/mcp", streamable(mcptest.New()))
	address, options := serve(t, mux).URL+"/mcp", optionsOf(tooltest.New(t))
	for text, declared := range map[string]Server{
		"does not ask for a sign-in": {URL: address},
		"takes the place of":         {URL: address, Headers: map[string]string{"authorization": "Bearer t"}},
		"a local program":            {Command: "true"},
	} {
		wantError(t, Login(t.Context(), declared, options, signin.Dialog{}), text)
	}
}

func TestATokenGoesOnlyToTheAddressThatItIsFor(t *testing.T) {
	guarded, b := mcptest.Guard(streamable(mcptest.New())), tooltest.New(t)
	guarded.HandleFunc("/other", func(_ http.ResponseWriter, r *http.Request) {
		if token := r.Header.Get("Authorization"); token != "" {
			t.Errorf("a server of the same name got %s", token)
		}
	})
	home := serve(t, guarded).URL
	must(t, Login(t.Context(), Server{Name: "s", URL: home + "/mcp"}, optionsOf(b), browser(t)))
	for _, host := range []string{home, serve(t, guarded).URL} {
		open(t, b, Server{Name: "s", URL: host + "/other"})
	}
}
