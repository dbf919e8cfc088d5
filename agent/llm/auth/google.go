package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"agentrc/agent/llm"
	"agentrc/internal/statefile"
	"agentrc/internal/text"
)

const (
	googleTokenURL = "https://oauth2.googleapis.com/token" //nolint:gosec // an address
	googleScope    = "https://www.googleapis.com/auth/cloud-platform"
	googleTimeout  = 30 * time.Second
)

// Google makes access tokens from a file of Application Default Credentials: a user's or a service account's.
// oauth2/google would add the cloud's metadata client, and run programs that the file names.
type Google struct {
	Path string

	mu    sync.Mutex
	token *oauth2.Token
}

type googleFile struct {
	Type         string
	TokenURL     string `json:"token_uri"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`
	Email        string `json:"client_email"`
	PrivateKey   string `json:"private_key"`
	PrivateKeyID string `json:"private_key_id"`
}

// Token returns an access token, and renews it when it is about to expire.
func (g *Google) Token(ctx context.Context) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.token.Valid() {
		return g.token.AccessToken, nil
	}
	source, err := g.source(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Timeout:       googleTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
	if err != nil {
		return "", err
	}
	token, err := source.Token()
	// The answer's body is left out, since it may quote the request.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		err = fmt.Errorf("status %d from Google for the credentials in %s", refusal.Response.StatusCode, g.Path)
		if refusal.Response.StatusCode >= http.StatusInternalServerError {
			err = &llm.Error{Kind: llm.ErrTransient, Provider: "vertex", Message: err.Error()}
		}
	}
	if err != nil {
		return "", err
	}
	g.token = token
	return token.AccessToken, nil
}

func (g *Google) source(ctx context.Context) (oauth2.TokenSource, error) {
	content, err := statefile.ReadFile(g.Path)
	if err != nil {
		return nil, err
	}
	var file googleFile
	if text.Unmarshal(content, &file) != nil {
		return nil, fmt.Errorf("%s is not a file of Google credentials", g.Path)
	}
	tokenURL := cmp.Or(file.TokenURL, googleTokenURL)
	switch file.Type {
	case "authorized_user":
		endpoint := oauth2.Endpoint{TokenURL: tokenURL, AuthStyle: oauth2.AuthStyleInParams}
		config := oauth2.Config{ClientID: file.ClientID, ClientSecret: file.ClientSecret, Endpoint: endpoint}
		return config.TokenSource(ctx, &oauth2.Token{RefreshToken: file.RefreshToken}), nil
	case "service_account":
		config := jwt.Config{
			Email: file.Email, PrivateKey: []byte(file.PrivateKey), PrivateKeyID: file.PrivateKeyID,
			Scopes: []string{googleScope}, TokenURL: tokenURL,
		}
		return config.TokenSource(ctx), nil
	default:
		return nil, fmt.Errorf("%s has credentials of type %q, which need an api_key function", g.Path, file.Type)
	}
}
