package authtest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Answer is what the token endpoint sends.
type Answer struct {
	AccessToken  string `json:"access_token,omitempty"`
	RefreshToken string `json:"refresh_token,omitempty"`
	IDToken      string `json:"id_token,omitempty"`
	TokenType    string `json:"token_type,omitempty"`
	ExpiresIn    int    `json:"expires_in,omitempty"`
	Scope        string `json:"scope,omitempty"`
	Error        string `json:"error,omitempty"`
}

func (i *Issuer) serveToken(w http.ResponseWriter, r *http.Request) {
	faults := i.currentFaults()
	if faults.Token != nil {
		faults.Token(w, r)
		return
	}
	answer := i.grant(postedForm(r))
	if faults.EditAnswer != nil {
		faults.EditAnswer(&answer)
	}
	status := http.StatusOK
	if answer.Error != "" {
		status = http.StatusBadRequest
	}
	writeJSON(w, status, answer)
}

func (i *Issuer) grant(form url.Values) Answer {
	i.mu.Lock()
	defer i.mu.Unlock()
	if form.Get("grant_type") == "refresh_token" {
		i.refreshes++
	}
	c := i.clients[form.Get("client_id")]
	switch {
	case c == nil:
		return Answer{Error: "invalid_client"}
	case form.Get("resource") != resource:
		return Answer{Error: "invalid_target"}
	case form.Get("grant_type") == "authorization_code" &&
		hasOnly(form, "client_id", "code", "code_verifier", "grant_type", "redirect_uri", "resource"):
		return i.exchange(c, form)
	case form.Get("grant_type") == "refresh_token" &&
		hasOnly(form, "client_id", "grant_type", "refresh_token", "resource"):
		return i.rotate(c, form.Get("refresh_token"))
	}
	return Answer{Error: "invalid_request"}
}

func (i *Issuer) exchange(c *client, form url.Values) Answer {
	asked := i.codes[form.Get("code")]
	delete(i.codes, form.Get("code"))
	digest := sha256.Sum256([]byte(form.Get("code_verifier")))
	if asked.client != c || asked.redirect != form.Get("redirect_uri") || asked.challenge != encode(digest[:]) {
		return Answer{Error: "invalid_grant"}
	}
	answer := i.issue(&session{client: c})
	answer.IDToken = i.newIDToken(c, asked.nonce)
	return answer
}

func (i *Issuer) rotate(c *client, token string) Answer {
	s := i.sessions[token]
	switch {
	case s == nil || s.client != c:
		return Answer{Error: "invalid_grant"}
	case s.revoked:
		return Answer{Error: "refresh_token_invalidated"}
	case s.refresh != token:
		s.revoked = true
		return Answer{Error: "refresh_token_reused"}
	}
	return i.issue(s)
}

func (i *Issuer) issue(s *session) Answer {
	lifetime := cmp.Or(i.faults.Lifetime, time.Hour)
	answer := Answer{
		AccessToken: i.newSecret("access"), RefreshToken: i.newSecret("refresh"),
		TokenType: "Bearer", ExpiresIn: int(lifetime.Seconds()), Scope: identityScopes,
	}
	s.refresh = answer.RefreshToken
	i.sessions[s.refresh] = s
	if s.client.hasPlan {
		answer.Scope = allScopes
		i.access[answer.AccessToken] = access{s, time.Now().Add(lifetime)}
	}
	return answer
}

func (i *Issuer) serveRevoke(w http.ResponseWriter, r *http.Request) {
	if fault := i.currentFaults().Revoke; fault != nil {
		fault(w, r)
		return
	}
	form := postedForm(r)
	i.mu.Lock()
	defer i.mu.Unlock()
	c := i.clients[form.Get("client_id")]
	wellFormed := form.Get("token_type_hint") == "refresh_token" &&
		hasOnly(form, "client_id", "token", "token_type_hint")
	if c == nil || !wellFormed {
		writeJSON(w, http.StatusBadRequest, Answer{Error: "invalid_request"})
		return
	}
	// A token that is spent or unknown gets a 200 too, and revokes nothing.
	if s := i.sessions[form.Get("token")]; s != nil && s.client == c && s.refresh == form.Get("token") {
		s.revoked = true
	}
}

// postedForm returns nothing for a request that a public client must not send.
func postedForm(r *http.Request) url.Values {
	if r.ParseForm() != nil || r.URL.RawQuery != "" || r.Header.Get("Authorization") != "" {
		return nil
	}
	return r.PostForm
}

func hasOnly(form url.Values, sortedNames ...string) bool {
	return slices.Equal(slices.Sorted(maps.Keys(form)), sortedNames)
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(must(json.Marshal(body)))
}
