package mcp

import (
	"context"
	"errors"

	"agentrc/internal/signin"
	"agentrc/tools/mcp/oauth"
)

// signInConnection returns a connection that is not started, to a server that may have a sign-in.
func signInConnection(server Server, options Options) (*connection, error) {
	c := newConnection(server, options)
	switch {
	case c.flaw != nil:
		return nil, c.problem(c.flaw)
	case c.Command != "":
		return nil, c.problem(errors.New("it is a local program; only a server with a url has a sign-in"))
	case c.OAuth.Unattended():
		return nil, c.problem(errors.New("its oauth credentials take the place of a sign-in"))
	}
	return c, nil
}

// Login signs in to a server through the browser, and stores the tokens.
func Login(ctx context.Context, server Server, options Options, dialog signin.Dialog) error {
	c, err := signInConnection(server, options)
	if err != nil {
		return err
	}
	defer c.close()
	r := c.remote()
	r.anonymous = true
	if r.headers.Get("Authorization") != "" {
		return c.problem(errors.New("its Authorization header takes the place of a sign-in; remove that first"))
	}
	var challenge *oauth.Challenge
	_, err = c.currentListing(ctx)
	if refused, is := errors.AsType[*refusal](err); is {
		challenge, err = &refused.Challenge, nil
	}
	if err == nil {
		err = r.account.Login(ctx, c.OAuth, challenge, dialog)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return c.problem(err)
}

// Logout forgets a server's tokens, and reports whether there were any.
func Logout(server Server, options Options) (bool, error) {
	c, err := signInConnection(server, options)
	if err != nil {
		return false, err
	}
	return c.remote().account.Logout()
}
