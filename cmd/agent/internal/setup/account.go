package setup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"agentrc/agent/event"
	"agentrc/agent/llm/auth"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/signin"
)

// Account signs the user in and out. It needs no configuration.
type Account struct {
	Dirs     paths.Dirs
	User     *frontend.User
	Launcher *proc.Launcher
	Getenv   func(string) string
}

func (a Account) chatGPT() auth.ChatGPT {
	return auth.ChatGPT{Store: a.credentials(), Issuer: cmp.Or(a.Getenv("CODEX_ISSUER"), auth.DefaultIssuer)}
}

// Login signs in to ChatGPT, with the account that was used before unless newAccount is set.
func (a Account) Login(ctx context.Context, newAccount bool) error {
	account, err := a.chatGPT().Login(ctx, a.SigninDialog("ChatGPT"), newAccount)
	if err == nil {
		a.User.Print("Signed in as " + account + ". The provider is called codex.")
	}
	return err
}

// OpenBrowser may fail, since the address is on screen. The browser outlives the agent.
func (a Account) OpenBrowser(url string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := a.Launcher.Command(context.Background(), proc.Job{Argv: []string{cmp.Or(a.Getenv("BROWSER"), opener), url}})
	if browser.Start() == nil {
		go func() { _ = browser.Wait() }()
	}
}

// Logout forgets a provider's stored key or, with no provider, the ChatGPT sign-in.
func (a Account) Logout(ctx context.Context, provider string) error {
	var found bool
	var err error
	what := "stored key for " + provider
	if provider == "" || provider == providers.Codex {
		what = "ChatGPT sign-in"
		found, err = a.chatGPT().Logout(ctx)
	} else {
		found, err = a.credentials().ForgetKey(providers.Canonical(provider))
	}
	switch {
	case found:
		a.User.Print("Removed the " + what + ".")
	case err == nil:
		a.User.Print("There is no " + what + ".")
	}
	return err
}

// SigninDialog sends the user to the browser to sign in to a service.
func (a Account) SigninDialog(service string) signin.Dialog {
	return signin.Dialog{
		Show: func(url string) {
			a.User.Print("Sign in to " + service + " at this address:\n\n" + url + "\n")
			a.OpenBrowser(url)
		},
		Paste: func(ctx context.Context) (string, error) {
			address, err := a.User.Input(ctx, "If the browser is on another machine, paste the address that it ends at: ")
			if errors.Is(err, event.ErrNobody) {
				err = io.EOF // the browser may still call back
			}
			return address, err
		},
		Problem: func(err error) { a.User.Warnf("%v", err) },
	}
}

func (a Account) credentials() auth.Store { return auth.Store{DataDir: a.Dirs.DataDir} }
