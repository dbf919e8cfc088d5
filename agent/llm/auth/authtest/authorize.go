package authtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	resource       = "https://api.openai.com/v1"
	identityScopes = "email offline_access openid profile"
	allScopes      = "chatgpt.tokens.use.direct " + identityScopes + " resource.invoke"
)

type authorization struct {
	client                     *client
	redirect, challenge, nonce string
}

func (i *Issuer) serveAuthorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	answer, err := i.authorize(query)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer.Set("state", query.Get("state"))
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (i *Issuer) authorize(query url.Values) (url.Values, error) {
	if err := checkAuthorization(query); err != nil {
		return nil, err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	c := i.clients[query.Get("client_id")]
	registering := query.Get("client_id") == "dynamic_agent_client"
	switch {
	case c == nil && !registering:
		return nil, errors.New("unknown client_id")
	case registering != (query.Get("agent_name_hint") != ""):
		return nil, errors.New("agent_name_hint goes with a registration, and only with that")
	case i.faults.Deny:
		return url.Values{"error": {"access_denied"}}, nil
	}

	answer := url.Values{"code": {i.newSecret("code")}}
	if registering {
		c = &client{id: "oaiapp_" + rand.Text(), subject: "user-" + rand.Text()}
		i.clients[c.id] = c
		answer.Set("client_id", c.id)
	}
	if registering || query.Get("prompt") == "consent" {
		c.hasPlan = !i.faults.WithoutPlan
	}
	granted := authorization{c, query.Get("redirect_uri"), query.Get("code_challenge"), query.Get("nonce")}
	i.codes[answer.Get("code")] = granted
	return answer, nil
}

func checkAuthorization(query url.Values) error {
	for name, pattern := range map[string]string{
		"response_type":         `code`,
		"redirect_uri":          `http://127\.0\.0\.1:\d+/auth/callback`,
		"resource":              regexp.QuoteMeta(resource),
		"state":                 `.{16,}`,
		"nonce":                 `.{16,}`,
		"code_challenge_method": `S256`,
		"code_challenge":        `[\w-]{43}`,
		"ext_agent_host_id":     `urn:uuid:[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`,
	} {
		if len(query[name]) != 1 || !regexp.MustCompile("^"+pattern+"$").MatchString(query.Get(name)) {
			return fmt.Errorf("%s must be given once and match %s", name, pattern)
		}
	}
	if strings.Join(slices.Sorted(strings.FieldsSeq(query.Get("scope"))), " ") != allScopes {
		return errors.New("scope must be " + allScopes)
	}
	return nil
}
