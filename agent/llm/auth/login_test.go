package auth

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm/auth/authtest"
	"agentrc/internal/signin"
)

func parameter(address, name string) string {
	u, _ := url.Parse(address)
	return u.Query().Get(name)
}

func withParameter(address, name, value string) string {
	u, _ := url.Parse(address)
	query := u.Query()
	query.Set(name, value)
	u.RawQuery = query.Encode()
	return u.String()
}

func TestLoginRegistersOnce(t *testing.T) {
	r := newRig(t)
	account, err := r.login()
	if account != authtest.Account || err != nil || !strings.Contains(r.page, "Signed in.") {
		t.Fatalf("got %q, %v and the page %q", account, err, r.page)
	}
	r.validToken()
	first := r.shown
	r.mustLogin()
	r.noSecrets(r.shown)

	_, err = r.Logout(t.Context())
	r.ok(err)
	r.mustLogin()
	r.validToken()
	if r.server.Clients() != 1 || parameter(r.shown, "login_hint") != account || parameter(r.shown, "prompt") != "" {
		t.Errorf("%d clients after %s", r.server.Clients(), r.shown)
	}
	for name, wantSame := range map[string]bool{"ext_agent_host_id": true, "state": false, "nonce": false, "code_challenge": false} {
		if same := parameter(first, name) == parameter(r.shown, name); same != wantSame {
			t.Errorf("%s is the same in both sign-ins: %v", name, same)
		}
	}
}

func TestAnotherAccountNeedsANewRegistration(t *testing.T) {
	r := signedInRig(t, time.Hour)
	before := r.validToken()
	r.server.SetFaults(authtest.Faults{EditIDToken: func(token *authtest.IDToken) {
		token.Subject, token.Email = "other", "other@example.com\a"
	}})
	_, err := r.login()
	r.fails(err, "--new-account")
	if r.validToken() != before {
		t.Fatal("the sign-in was replaced")
	}
	account, err := r.Login(t.Context(), signin.Dialog{Show: r.browse}, true)
	if account != "other@example.com" || err != nil || r.validToken() == before || r.server.Clients() != 2 {
		t.Fatalf("got %q, %v with %d clients", account, err, r.server.Clients())
	}
}

func TestFailedLogins(t *testing.T) {
	for name, test := range map[string]struct {
		faults authtest.Faults
		want   string
	}{
		"denied":           {authtest.Faults{Deny: true}, "not allowed"},
		"plan withheld":    {authtest.Faults{WithoutPlan: true}, "not allowed"},
		"no scope":         {authtest.Faults{EditAnswer: func(a *authtest.Answer) { a.Scope = "" }}, "not allowed"},
		"no refresh token": {authtest.Faults{EditAnswer: func(a *authtest.Answer) { a.RefreshToken = "" }}, "no refresh token"},
		"no access token":  {authtest.Faults{EditAnswer: func(a *authtest.Answer) { a.AccessToken = "" }}, "incomplete"},
		"code refused":     {authtest.Faults{Token: answering(400, `{"error": "invalid_grant", "error_description": "SENT"}`)}, "400 invalid_grant"},
		"client refused":   {authtest.Faults{Token: answering(401, `{"error": "invalid_client"}`)}, "--new-account"},
		"proxy's page":     {authtest.Faults{Token: answering(502, `<p>SENT`)}, "502"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.server.SetFaults(test.faults)
			_, err := r.login()
			r.fails(err, test.want)
			r.wantSignedIn(false)
			if !strings.Contains(r.page, "Not signed in") {
				t.Errorf("the page is %q", r.page)
			}

			r.server.SetFaults(authtest.Faults{})
			r.mustLogin()
			token := r.validToken()
			if name != "client refused" && r.server.Clients() != 1 {
				t.Errorf("the second try made %d clients in all", r.server.Clients())
			}

			r.server.SetFaults(test.faults)
			_, err = r.Login(t.Context(), signin.Dialog{Show: r.browse}, true)
			r.fails(err, test.want)
			if r.validToken() != token {
				t.Error("a failed sign-in replaced a good one")
			}
		})
	}
}

func TestStrayRequestsLeaveTheAttemptOpen(t *testing.T) {
	r := newRig(t)
	_, err := r.Login(t.Context(), signin.Dialog{Show: func(address string) {
		callback, redirect := r.approve(address), parameter(address, "redirect_uri")
		for _, stray := range []string{
			redirect,
			redirect + "?error=access_denied",
			withParameter(callback, "state", "wrong"),
			withParameter(callback, "code", ""),
			strings.Replace(callback, callbackPath, "/favicon.ico", 1),
		} {
			if status, _ := r.get(stray); status < http.StatusBadRequest {
				t.Errorf("%s got status %d", stray, status)
			}
		}
		r.wantSignedIn(false)
		r.browse(callback)
		r.browse(callback) // A reload must not spend the code again.
	}}, false)
	r.ok(err)
	r.validToken()
}

func TestBadCallbacksEndTheAttempt(t *testing.T) {
	for _, test := range []struct{ name, value, want string }{
		{"error", "server_error", "(server_error)"},
		{"error", "<b>\x1b[2J", "(no reason given)"},
		{"client_id", "oaiapp_other", "another client"},
	} {
		r := signedInRig(t, time.Hour)
		_, err := r.Login(t.Context(), signin.Dialog{Show: func(address string) {
			r.browse(withParameter(r.approve(address), test.name, test.value))
		}}, false)
		r.fails(err, test.want)
		r.validToken()
	}
}

func TestASecondLoginTakesAnotherPort(t *testing.T) {
	first, second := newRig(t), newRig(t)
	_, err := first.Login(t.Context(), signin.Dialog{Show: func(address string) {
		second.mustLogin()
		first.browse(address)
	}}, false)
	first.ok(err)
	first.validToken()
	second.validToken()
}

func TestPastesAsPeopleCopyThem(t *testing.T) {
	for name, copied := range map[string]func(string) string{
		"plain":      func(s string) string { return s },
		"quoted":     func(s string) string { return ` "` + s + "\"\r\n" },
		"wrapped":    func(s string) string { return s[:60] + "\n  " + s[60:] },
		"no scheme":  func(s string) string { return strings.TrimPrefix(s, "http://") },
		"query only": func(s string) string { return s[strings.Index(s, "?")+1:] },
		"fragment":   func(s string) string { return s + "#_=_" },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var callback string
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			_, err := r.Login(ctx, signin.Dialog{
				Show:    func(address string) { callback = r.approve(address) },
				Paste:   func(context.Context) (string, error) { return copied(callback), nil },
				Problem: cancel,
			}, false)
			r.ok(err)
			r.validToken()
		})
	}
}

func TestBadPastesKeepTheAttempt(t *testing.T) {
	r := newRig(t)
	var pastes []string
	var problems []error
	_, err := r.Login(t.Context(), signin.Dialog{
		Show: func(address string) {
			good := r.approve(address)
			cut := func(name string) string { return withParameter(good, name, parameter(good, name)[:10]) }
			pastes = []string{"", "%zz", address, cut("state"), withParameter(good, "client_id", ""), cut("client_id"), cut("code"), good}
		},
		Paste: func(context.Context) (string, error) {
			if len(pastes) == 0 {
				return "", errors.New("the good paste was not taken")
			}
			next := pastes[0]
			pastes = pastes[1:]
			return next, nil
		},
		Problem: func(err error) { problems = append(problems, err) },
	}, false)
	r.ok(err)
	r.validToken()
	want := []string{"not from this sign-in", "no code", "not from this sign-in", "no client", "invalid_client", "invalid_grant"}
	if len(problems) != len(want) {
		t.Fatalf("got the problems %q", problems)
	}
	for n, problem := range problems {
		r.fails(problem, want[n])
	}
}

func TestTheBrowserWinsOverPaste(t *testing.T) {
	for name, paste := range map[string]func(context.Context) error{
		"waiting":      func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
		"closed input": func(context.Context) error { return io.EOF },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			asked, done := make(chan string), make(chan error)
			var address string
			var returned bool
			go func() {
				_, err := r.Login(t.Context(), signin.Dialog{
					Show: func(shown string) { address = shown },
					Paste: func(ctx context.Context) (string, error) {
						defer func() { returned = true }()
						asked <- address
						return "", paste(ctx)
					},
				}, false)
				done <- err
			}()
			r.browse(<-asked)
			r.ok(<-done)
			r.validToken()
			if !returned {
				t.Error("Login returned before Paste")
			}
		})
	}
}

func TestLoginCanBeInterrupted(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := r.Login(ctx, signin.Dialog{Show: func(string) { cancel() }}, false); !errors.Is(err, context.Canceled) {
		t.Errorf("by its context: %v", err)
	}
	aborted := errors.New("aborted")
	_, err := r.Login(t.Context(), signin.Dialog{Show: func(string) {}, Paste: func(context.Context) (string, error) { return "", aborted }}, false)
	if !errors.Is(err, aborted) {
		t.Errorf("at the prompt: %v", err)
	}
	r.wantSignedIn(false)
}

func TestOnlySafeIssuersAreUsed(t *testing.T) {
	for issuer, want := range map[string]bool{
		DefaultIssuer: true, "http://127.0.0.1:1": true, "http://[::1]:1": true,
		"http://example.com": false, "http://127.0.0.1.example.com": false, "https://user:word@example.com": false,
		"example.com": false, "https://": false, "%": false,
	} {
		if err := checkIssuer(issuer); (err == nil) != want {
			t.Errorf("%s: %v", issuer, err)
		}
	}
	r := newRig(t)
	r.Issuer = strings.Replace(r.server.URL, "http", "ftp", 1)
	_, err := r.login()
	r.fails(err, "https://")
	r.Issuer = r.server.URL + "/"
	r.mustLogin()
}
