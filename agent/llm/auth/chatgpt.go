package auth

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"agentrc/internal/paths"
)

const (
	// refreshMargin is short because OpenAI may refuse a refresh long before expiry.
	refreshMargin = time.Minute
	lockTimeout   = 2 * requestTimeout
	lockPoll      = 10 * time.Millisecond
)

// ErrLoginNeeded is wrapped by those errors of Token that only a new sign-in mends.
var ErrLoginNeeded = errors.New(`run "agent login"`)

// ChatGPT is a sign-in that is kept in Store. It is safe for concurrent use,
// also by several processes.
type ChatGPT struct {
	Store Store
	// Issuer is DefaultIssuer if empty.
	Issuer string
}

// Token returns an access token, renewing it if it is about to expire. A
// renewal that has been sent is awaited even if ctx ends, for its answer holds
// the only refresh token that still works.
func (c ChatGPT) Token(ctx context.Context) (string, error) {
	current, err := c.signIn()
	if err != nil || !current.Tokens.due() {
		return current.Tokens.Access, err
	}
	failure := c.renew(ctx)
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if errors.Is(failure, ErrLoginNeeded) {
		return "", failure
	}
	current, err = c.signIn()
	if err == nil && failure != nil && time.Until(current.Tokens.Expiry) <= 0 {
		return "", fmt.Errorf(`cannot renew the ChatGPT sign-in: %w; try again, or run "agent login"`, failure)
	}
	return current.Tokens.Access, err
}

func (t tokens) due() bool { return time.Until(t.Expiry) < refreshMargin }

// signIn reads the file each time, as another process may have renewed or signed out.
func (c ChatGPT) signIn() (registration, error) {
	data, err := c.Store.read()
	switch {
	case err != nil:
		return registration{}, err
	case !data.ChatGPT.signedIn():
		return registration{}, fmt.Errorf("not signed in to ChatGPT; %w", ErrLoginNeeded)
	case data.ChatGPT.Issuer != c.issuer():
		return registration{}, fmt.Errorf("the ChatGPT sign-in was made at another service, %s; %w",
			data.ChatGPT.Issuer, ErrLoginNeeded)
	}
	return data.ChatGPT, nil
}

// renew replaces the stored tokens, unless someone else did so first.
func (c ChatGPT) renew(ctx context.Context) error {
	lock, err := c.lockTokens(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	old, err := c.signIn()
	if err != nil || !old.Tokens.due() {
		return err
	}
	// Find a full or read-only disk before the refresh token is spent.
	if err := c.Store.update(func(*stored) {}); err != nil {
		return err
	}

	answer, err := old.refresh(context.WithoutCancel(ctx))
	next := old
	var ended error
	switch {
	case refusedWith(err, "invalid_grant", "invalid_refresh_token", "token_expired",
		"refresh_token_expired", "refresh_token_invalidated", "refresh_token_reused"):
		next.Tokens = tokens{}
		ended = fmt.Errorf("the ChatGPT sign-in has ended (%w); %w", err, ErrLoginNeeded)
	case refusedWith(err, "invalid_client"):
		return fmt.Errorf("ChatGPT no longer knows this app (%w); %w with --new-account", err, ErrLoginNeeded)
	case err != nil:
		return err
	case textField(answer, "scope") != "" && !grantsPlan(answer):
		next.Tokens, next.Declined = tokens{}, true
		ended = fmt.Errorf("the use of your ChatGPT plan is no longer allowed; %w", ErrLoginNeeded)
	default:
		next.Tokens = newTokens(answer)
	}
	err = c.Store.update(func(data *stored) {
		if data.ChatGPT.Tokens.Refresh == old.Tokens.Refresh {
			data.ChatGPT = next
		} else {
			ended = nil // A login or logout came meanwhile, and it stands.
		}
	})
	return errors.Join(err, ended)
}

// lockTokens keeps others from spending the refresh token: a second use ends
// the sign-in. The store's own lock would not do, as it covers the whole folder
// and a wait for it cannot be interrupted.
func (c ChatGPT) lockTokens(ctx context.Context) (*flock.Flock, error) {
	file, err := c.Store.file()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(paths.Resolve(file.Path) + ".lock")
	_, err = lock.TryLockContext(ctx, lockPoll)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another agent, perhaps a suspended one, holds %s", lock.Path())
	}
	return lock, err
}

// Logout forgets the tokens, then revokes them at the issuer that gave them. If
// only that fails, wasSignedIn is true and the error says what is left to do.
func (c ChatGPT) Logout(ctx context.Context) (wasSignedIn bool, err error) {
	if held, err := c.Store.Read(); !held.SignedIn {
		return false, err
	}
	// The lock lets a renewal finish, so that the newest token is the one
	// revoked. Failing to get it is no reason to stay signed in.
	if lock, err := c.lockTokens(ctx); err == nil {
		defer lock.Close()
	}
	var old registration
	err = c.Store.update(func(data *stored) {
		old = data.ChatGPT
		data.ChatGPT.Tokens = tokens{}
	})
	if err != nil || !old.signedIn() {
		return false, err
	}
	if err := old.revoke(ctx); err != nil {
		return true, fmt.Errorf("signed out here, but the revocation was not confirmed (%w); "+
			"disconnect the app in ChatGPT's settings", err)
	}
	return true, nil
}
