package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"agentrc/agent/event"
	"agentrc/agent/llm/auth"
	"agentrc/agent/llm/providers"
	"agentrc/internal/proc"
	"agentrc/internal/signin"
)

func (a *App) chatGPT() auth.ChatGPT {
	return auth.ChatGPT{Store: a.credentials(), Issuer: cmp.Or(a.options.Getenv("CODEX_ISSUER"), auth.DefaultIssuer)}
}

// Login signs in to ChatGPT, with the account that was used before unless newAccount is set.
func (a *App) Login(ctx context.Context, newAccount bool) error {
	account, err := a.chatGPT().Login(ctx, a.signinDialog("ChatGPT"), newAccount)
	if err == nil {
		a.ui.Print("Signed in as " + account + ". The provider is called codex.")
	}
	return err
}

// openBrowser may fail, since the address is on screen. The browser outlives the agent.
func (a *App) openBrowser(url string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := a.launcher.Command(context.Background(), proc.Job{Argv: []string{cmp.Or(a.options.Getenv("BROWSER"), opener), url}})
	if browser.Start() == nil {
		go func() { _ = browser.Wait() }()
	}
}

// Logout forgets a provider's stored key or, with no provider, the ChatGPT sign-in.
func (a *App) Logout(ctx context.Context, provider string) error {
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
		a.ui.Print("Removed the " + what + ".")
	case err == nil:
		a.ui.Print("There is no " + what + ".")
	}
	return err
}

// signinDialog sends the user to the browser to sign in to a service.
func (a *App) signinDialog(service string) signin.Dialog {
	return signin.Dialog{
		Show: func(url string) {
			a.ui.Print("Sign in to " + service + " at this address:\n\n" + url + "\n")
			a.openBrowser(url)
		},
		Paste: func(ctx context.Context) (string, error) {
			address, err := a.ui.Input(ctx, "If the browser is on another machine, paste the address that it ends at: ")
			if errors.Is(err, event.ErrNobody) {
				err = io.EOF // the browser may still call back
			}
			return address, err
		},
		Problem: func(err error) { a.warn("%v", err) },
	}
}
