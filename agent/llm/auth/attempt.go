package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/oauth2"
)

const (
	// registeringClient asks the issuer to make a client; the callback names it.
	registeringClient = "dynamic_agent_client"
	appName           = "agent"
)

var errDeclined = errors.New(`the use of your ChatGPT plan was not allowed; ` +
	`run "agent login" again and allow it, or use an API key`)

// An attempt is one sign-in, from its authorization address to stored tokens.
type attempt struct {
	store Store
	// client has no tokens, and no ClientID if it is yet to be registered.
	client                 registration
	hostID, redirect       string
	state, nonce, verifier string

	mu      sync.Mutex
	over    bool
	account string
	err     error
}

func (c ChatGPT) newAttempt(redirect string, newAccount bool) (*attempt, error) {
	a := &attempt{
		store: c.Store, client: registration{Issuer: c.issuer()}, redirect: redirect,
		state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier(),
	}
	err := c.Store.update(func(data *stored) {
		data.HostID = cmp.Or(data.HostID, newHostID())
		a.hostID = data.HostID
		if data.ChatGPT.Issuer == c.issuer() && !newAccount {
			a.client = data.ChatGPT
			a.client.Tokens = tokens{}
		}
	})
	return a, err
}

// newHostID returns a version 4 UUID as a URN.
func newHostID() string {
	var id [16]byte
	rand.Read(id[:])
	id[6] = id[6]&0x0f | 0x40
	id[8] = id[8]&0x3f | 0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func (a *attempt) config(clientID string) *oauth2.Config {
	return &oauth2.Config{
		ClientID:    clientID,
		RedirectURL: a.redirect,
		Scopes:      strings.Fields(scopes),
		Endpoint: oauth2.Endpoint{
			AuthURL:   a.client.Issuer + authorizePath,
			TokenURL:  a.client.Issuer + tokenPath,
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// address is where the browser starts. It is printed, so it has no id_token_hint.
func (a *attempt) address() string {
	options := []oauth2.AuthCodeOption{
		oauth2.S256ChallengeOption(a.verifier),
		oauth2.SetAuthURLParam("nonce", a.nonce),
		oauth2.SetAuthURLParam("resource", resource),
		oauth2.SetAuthURLParam("ext_agent_host_id", a.hostID),
	}
	if a.client.ClientID == "" {
		options = append(options, oauth2.SetAuthURLParam("agent_name_hint", appName))
	}
	if a.client.Email != "" {
		options = append(options, oauth2.SetAuthURLParam("login_hint", a.client.Email))
	}
	if a.client.Declined {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	return a.config(cmp.Or(a.client.ClientID, registeringClient)).AuthCodeURL(a.state, options...)
}

// offer tries to finish the sign-in with a callback's query. If the attempt is not over
// afterwards, err says why the query was rejected, and the caller may try another.
func (a *attempt) offer(ctx context.Context, query url.Values, pasted bool) (over bool, err error) {
	if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(a.state)) != 1 {
		return false, errors.New("that address is not from this sign-in")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.over {
		return true, a.err
	}
	if query.Has("error") {
		return a.end(a.client, callbackError(query.Get("error")))
	}
	if query.Get("code") == "" {
		return false, errors.New("that address has no code")
	}

	client := a.client
	var answer *oauth2.Token
	client.ClientID, err = a.issuedClient(query.Get("client_id"))
	if err == nil {
		answer, err = a.config(client.ClientID).Exchange(withClient(ctx), query.Get("code"),
			oauth2.VerifierOption(a.verifier), oauth2.SetAuthURLParam("resource", resource))
		err = withoutAnswer(err)
	}
	switch {
	case err == nil:
		return a.end(a.verify(ctx, client, answer))
	case pasted: // It may have been cut short, in its code or its client id.
		return false, err
	case refusedWith(err, "invalid_client"):
		return a.end(a.client, fmt.Errorf(`%w; run "agent login --new-account"`, err))
	default:
		return a.end(client, fmt.Errorf(`%w; run "agent login" again`, err))
	}
}

func callbackError(code string) error {
	if code == "access_denied" {
		return errDeclined
	}
	return fmt.Errorf(`the sign-in was refused (%s); run "agent login" again, with --new-account to register afresh`,
		cmp.Or(plainCode(code), "no reason given"))
}

// issuedClient returns the client id to use, given the one in the callback.
func (a *attempt) issuedClient(given string) (string, error) {
	id := cmp.Or(a.client.ClientID, given)
	switch {
	case id == "" || id == registeringClient:
		return "", errors.New("the address names no client")
	case given != "" && given != id:
		return "", errors.New("the address names another client")
	}
	return id, nil
}

// verify returns the client with its account and tokens, if the issuer's answer passes every check.
func (a *attempt) verify(ctx context.Context, client registration, answer *oauth2.Token) (registration, error) {
	identity, err := verifyIDToken(ctx, textField(answer, "id_token"), client, a.nonce)
	switch {
	case err != nil:
		return client, fmt.Errorf(`the ID token was not accepted: %w; run "agent login" again`, err)
	case client.Subject != "" && identity.Subject != client.Subject:
		return client, errors.New(`that is not the account that signed in here before; ` +
			`to switch, run "agent login --new-account"`)
	case !grantsPlan(answer):
		return client, errDeclined
	case answer.RefreshToken == "":
		return client, errors.New(`the sign-in service gave no refresh token; run "agent login" again`)
	}
	client.Subject, client.Email, client.Declined = identity.Subject, identity.Email, false
	client.Tokens = newTokens(answer)
	return client, nil
}

// end stores the outcome. After a failure the client is kept for the next try,
// unless that would displace a sign-in.
func (a *attempt) end(client registration, failure error) (over bool, err error) {
	err = a.store.update(func(data *stored) {
		if failure == nil || client.ClientID != "" && !data.ChatGPT.signedIn() {
			data.ChatGPT = client
		}
		if errors.Is(failure, errDeclined) && client.ClientID != "" && data.ChatGPT.ClientID == client.ClientID {
			data.ChatGPT.Declined = true
		}
	})
	a.over, a.err = true, errors.Join(failure, err)
	if a.err == nil {
		a.account = printable(cmp.Or(client.Email, client.Subject))
	}
	return true, a.err
}

// close waits for a callback that is being handled, and returns the sign-in's outcome, or cause if it has none.
func (a *attempt) close(cause error) (account string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.over {
		a.over, a.err = true, cause
	}
	return a.account, a.err
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, text)
}
