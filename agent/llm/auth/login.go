package auth

import (
	"context"
	"fmt"
	"net"

	"agentrc/internal/signin"
)

const callbackPath = "/auth/callback"

// Login signs in through the browser and returns the account's e-mail address,
// or its id if it has none. An earlier sign-in stands until this one succeeds.
// newAccount registers afresh. Without it, a machine that has signed in
// before is tied to that account and workspace, even after Logout.
func (c ChatGPT) Login(ctx context.Context, dialog signin.Dialog, newAccount bool) (account string, err error) {
	if err := checkIssuer(c.issuer()); err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:1455")
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return "", fmt.Errorf("cannot listen for the browser: %w", err)
	}
	defer listener.Close()
	a, err := c.newAttempt("http://"+listener.Addr().String()+callbackPath, newAccount)
	if err != nil {
		return "", err
	}
	trip := signin.Trip{
		Address:  a.address(),
		Redirect: a.redirect,
		Path:     callbackPath,
		Listener: listener,
		Offer:    a.offer,
	}
	return a.close(dialog.Await(ctx, trip))
}
