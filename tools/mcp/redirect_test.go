package mcp

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentrc/internal/netguard"
	"agentrc/internal/testkit"
	"agentrc/tools/mcp/mcptest"
	"agentrc/tools/tooltest"
)

// site serves handler on loopback as example.com, over http and https, and connects to it at address.
func site(t *testing.T, inner http.Handler, http2 bool, address string) (b *tooltest.Bench, dials *atomic.Int32) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Host = "localhost" // on loopback the library's server takes no other
		inner.ServeHTTP(w, r)
	})
	plain, secure := serve(t, handler), httptest.NewUnstartedServer(handler)
	secure.EnableHTTP2 = http2
	secure.StartTLS()
	t.Cleanup(secure.Close)
	b, dials = tooltest.New(t), new(atomic.Int32)
	options := optionsOf(b)
	options.Guard = netguard.Guard{
		Roots: x509.NewCertPool(),
		Lookup: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		},
		Dial: func(_ context.Context, network, to string) (net.Conn, error) {
			if dials.Add(1); strings.HasSuffix(to, ":443") {
				return net.Dial(network, secure.Listener.Addr().String())
			}
			return net.Dial(network, plain.Listener.Addr().String())
		},
	}
	options.Guard.Roots.AddCert(secure.Certificate())
	set := NewSet([]Server{{Name: "s", URL: address, Headers: map[string]string{"X-Key": "given"}}}, options)
	t.Cleanup(set.Close)
	var problems []error
	b.Tools, problems = set.Tools(t.Context())
	must(t, errors.Join(problems...))
	return b, dials
}

func TestCallsShareAConnection(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		inner := streamable(mcptest.New())
		// Each answer is an event, and its stream ends a moment later, as with the reference servers.
		b, dials := site(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(peek(r), "tools/call") {
				inner.ServeHTTP(w, r)
				return
			}
			answer := httptest.NewRecorder()
			inner.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", strings.TrimSpace(answer.Body.String()))
			must(t, http.NewResponseController(w).Flush())
			time.Sleep(time.Millisecond)
		}), http2, "https://example.com/mcp")
		testkit.Eventually(t, "five calls need no new connection", func() bool {
			before := dials.Load()
			for range 5 {
				want(t, b.Call("mcp_s__echo", args{"text": "again"}), false, "again")
				time.Sleep(5 * time.Millisecond)
			}
			return dials.Load() == before
		})
	}
}

func TestUsualRedirectsAreFollowedOnce(t *testing.T) {
	for _, status := range []int{301, 302, 307, 308} {
		inner, detours := streamable(mcptest.New()), atomic.Int32{}
		b, _ := site(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.TLS == nil:
				detours.Add(1)
				http.Redirect(w, r, "https://example.com"+r.URL.Path, status)
			case r.URL.Path == "/mcp":
				http.Redirect(w, r, "http://example.com/mcp/", status)
			case r.Header.Get("X-Key") == "given":
				inner.ServeHTTP(w, r)
			}
		}), true, "http://example.com/mcp")
		if want(t, b.Call("mcp_s__echo", args{"text": "there"}), false, "there"); detours.Load() != 1 {
			t.Errorf("%d: %d requests went over plain http", status, detours.Load())
		}
	}
}

func TestOtherRedirectsAreRefused(t *testing.T) {
	for from, targets := range map[string][]string{
		"http://a.example":      {"https://b.example", "https://www.a.example", "https://a.example:8443", "http://a.example:443", "ftp://a.example"},
		"https://a.example":     {"http://a.example:8080", "http://b.example", "https://a.example:80"},
		"http://a.example:3000": {"https://a.example", "http://a.example"},
	} {
		for _, to := range targets {
			a, _ := url.Parse(from)
			b, _ := url.Parse(to + "/mcp?key=secret")
			_, err := redirected(a, b)
			wantError(t, err, "it redirects to "+to+"/mcp, and")
		}
	}
}
