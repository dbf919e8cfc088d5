package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"agentrc/internal/netguard"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

// publicAddress stands for any public host. The dialer below leads it to loopback.
const publicAddress = "93.184.216.34"

// internet is one loopback server behind an injected resolver and dialer. No other connection is ever made.
type internet struct {
	*tooltest.Bench
	t      testing.TB
	client client
	choice Choice
	rules  permissions.Rules
	env    map[string]string
	// names has the answers of the resolver, which gives publicAddress for any other.
	names map[string][]string

	mu      sync.Mutex
	dialled []string
	// judged has the host of each action, which the gate would have judged.
	judged []string
}

func newInternet(t testing.TB, handler http.HandlerFunc) *internet {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	n := &internet{t: t, env: map[string]string{}, names: map[string][]string{}}
	c := client{timeLimit: time.Minute, guard: netguard.Guard{
		Getenv: func(name string) string { return n.env[name] },
		Exempt: func(host, port string) bool { return n.rules.NamesHost(host, port) },
		Lookup: n.lookup,
		Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.dialled = append(n.dialled, address)
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		},
	}}
	c.duck = duck{"http://search.example/instant", "http://search.example/pages"}
	n.client = c
	hasty := c
	hasty.timeLimit = 50 * time.Millisecond
	n.Bench = tooltest.New(t, c.fetchTool(), c.searchTool(func() Choice { return n.choice }), renamed{hasty.fetchTool()})
	return n
}

// renamed is web_fetch under the name hasty_fetch.
type renamed struct{ tools.Tool }

func (r renamed) Spec() tools.Spec {
	spec := r.Tool.Spec()
	spec.Name = "hasty_fetch"
	return spec
}

func (n *internet) lookup(_ context.Context, host string) (addrs []netip.Addr, err error) {
	answers, known := n.names[host]
	if !known {
		answers = []string{publicAddress}
	}
	for _, answer := range answers {
		addrs = append(addrs, netip.MustParseAddr(answer))
	}
	if addrs == nil {
		err = errors.New("no such host")
	}
	return addrs, err
}

// fetch follows a call through all its actions, as the gate would if each were allowed.
func (n *internet) fetch(address string) tools.Result {
	action, err := n.Prepare("web_fetch", tooltest.Args{"url": address})
	result := tools.Result{Next: &action}
	for err == nil && result.Next != nil {
		n.judged = append(n.judged, result.Next.Effects.Host)
		result, err = result.Next.Run(n.t.Context(), n.ExecCtx)
	}
	if err != nil {
		return tools.Failure(err.Error())
	}
	return result
}

// serving answers every request with one body.
func serving(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		_, _ = w.Write([]byte(body))
	}
}

// redirecting sends a request on to its parameter "to", and else names the host that it was for.
func redirecting(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusFound)
		return
	}
	serving("text/plain", "this is "+r.Host)(w, r)
}
