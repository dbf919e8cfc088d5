package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"agentrc/internal/text"
)

// The services that have no row.
const providerName, duckName = "provider", "duckduckgo"

// row describes a service that answers in JSON.
type row struct {
	// id is its name in the configuration.
	id, name string
	// variables hold its key or, if it has no address, that. The first that is set counts.
	variables []string
	address   string
	// keyHeader takes the key, after keyPrefix.
	keyHeader, keyPrefix string
	// request gives the parameters of a GET, or the body of a POST.
	request func(query string) (url.Values, []byte)
	read    func(answer []byte) (Found, error)
	// forbidden says what status 403 means, if not a wrong key.
	forbidden string
}

// rows are in the order in which they are tried.
func rows() []row {
	return []row{
		{
			id: "searxng", name: "SearXNG", variables: []string{"SEARXNG_URL"},
			request: searxRequest, read: readSearx, forbidden: "add json to search.formats in its settings.yml",
		},
		{
			id: "brave", name: "Brave", variables: []string{"BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"},
			address: "https://api.search.brave.com/res/v1/web/search", keyHeader: "X-Subscription-Token",
			request: braveRequest, read: readBrave,
		},
		{
			id: "tavily", name: "Tavily", variables: []string{"TAVILY_API_KEY"},
			address: "https://api.tavily.com/search", keyHeader: "Authorization", keyPrefix: "Bearer ",
			request: tavilyRequest, read: readResults,
		},
		{
			id: "exa", name: "Exa", variables: []string{"EXA_API_KEY"},
			address: "https://api.exa.ai/search", keyHeader: "X-Api-Key",
			request: exaRequest, read: readResults,
		},
	}
}

// ServiceNames lists the services as the configuration names them, in the order in which they are tried.
func ServiceNames() []string {
	var names []string
	for _, r := range rows() {
		names = append(names, r.id)
	}
	return append(names, providerName, duckName)
}

// services lists those of a choice that are set up.
func (c client) services(choice Choice) ([]Service, error) {
	known := map[string]Service{providerName: choice.Provider, duckName: {"DuckDuckGo", c.searchDuck}}
	lacking := map[string]string{providerName: "the model's provider has no search"}
	for _, r := range rows() {
		lacking[r.id] = r.variables[0] + " is not set"
		for _, variable := range slices.Backward(r.variables) {
			if value := strings.TrimSpace(c.guard.Getenv(variable)); value != "" {
				known[r.id] = c.service(r, variable, value)
			}
		}
	}
	names := choice.Names
	if len(names) == 0 {
		names = ServiceNames()
	}
	var ready []Service
	var reasons []string
	for _, name := range names {
		if service := known[name]; service.Search != nil {
			ready = append(ready, service)
		}
		reasons = append(reasons, lacking[name])
	}
	if ready == nil {
		return nil, fmt.Errorf("no service in the option search_with can be used: %s", strings.Join(reasons, "; "))
	}
	return ready, nil
}

// service completes a row with the value of its variable.
func (c client) service(r row, variable, value string) Service {
	target, err := url.Parse(cmp.Or(r.address, value))
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return Service{r.name, func(context.Context, string) (Found, error) {
			return Found{}, fmt.Errorf("%s must start with https:// or http:// and a host", variable)
		}}
	}
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {userAgent}}
	if r.address != "" {
		header.Set(r.keyHeader, r.keyPrefix+value)
	} else {
		r.name += " at " + target.Host
		target.Path = strings.TrimSuffix(strings.TrimSuffix(target.Path, "/"), "/search") + "/search"
		// The user chose this address, so it may be private. No redirect is followed.
		c.guard.Exempt = func(_, _ string) bool { return true }
	}
	return Service{r.name, func(ctx context.Context, query string) (Found, error) {
		ctx, cancel := c.limited(ctx)
		defer cancel()
		req, err := r.newRequest(ctx, *target, header, query)
		if err != nil {
			return Found{}, err
		}
		return c.askService(req, r, variable)
	}}
}

func (r row) newRequest(ctx context.Context, target url.URL, header http.Header, query string) (*http.Request, error) {
	parameters, body := r.request(query)
	target.RawQuery = strings.Trim(target.RawQuery+"&"+parameters.Encode(), "&")
	method, header := http.MethodGet, header.Clone()
	if body != nil {
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
	}
	user := target.User
	target.User = nil
	req, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	if password, isSet := user.Password(); isSet {
		req.SetBasicAuth(user.Username(), password)
	}
	return req, nil
}

func (c client) askService(req *http.Request, r row, variable string) (Found, error) {
	resp, err := c.guard.Transport().RoundTrip(req)
	if err != nil {
		return Found{}, explain(req.URL, err)
	}
	defer resp.Body.Close()
	body, _, err := readBody(resp.Body)
	switch code := resp.StatusCode; {
	case code == http.StatusForbidden && r.forbidden != "":
		return Found{}, fmt.Errorf("%s; %s", status(resp), r.forbidden)
	case code == http.StatusUnauthorized, code == http.StatusForbidden, code/100 == 3:
		return Found{}, fmt.Errorf("%s; check %s", status(resp), variable)
	case code/100 != 2:
		return Found{}, fmt.Errorf("%s %s", status(resp), text.Clip(body, maxComplaint))
	case err != nil:
		return Found{}, err
	}
	return r.read(body)
}

// maxComplaint is how much of a service's own words for an error is passed on.
const maxComplaint = 300

var errUnreadable = errors.New("the service's answer cannot be understood; its format may have changed")
