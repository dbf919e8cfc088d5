package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"agentrc/internal/netguard"
	"agentrc/internal/signin"
	"agentrc/internal/testkit"
	"agentrc/tools/mcp/mcptest"
	"agentrc/tools/tooltest"
)

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	web := httptest.NewServer(handler)
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	return web
}

func streamable(s *mcpserver.MCPServer) http.Handler { return mcpserver.NewStreamableHTTPServer(s) }

func eventStream(s *mcpserver.MCPServer) http.Handler {
	return mcpserver.NewSSEServer(s, mcpserver.WithSSEEndpoint("/mcp"))
}

// modernOnly refuses the handshake, as a server of 2026-07-28 alone does.
func modernOnly(s *mcpserver.MCPServer) http.Handler {
	inner := streamable(s)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(peek(r), `"initialize"`) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		inner.ServeHTTP(w, r)
	})
}

func peek(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func wantError(t *testing.T, err error, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if err == nil || !strings.Contains(err.Error(), piece) {
			t.Errorf("got %v, want an error with %q", err, piece)
		}
	}
}

func TestEachTransport(t *testing.T) {
	for name, handler := range map[string]func(*mcpserver.MCPServer) http.Handler{"http": streamable, "sse": eventStream, "modern": modernOnly} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, told := mcptest.New(), atomic.Bool{}
			s.AddTool(protocol.NewTool("hang"), func(context.Context, protocol.CallToolRequest) (*protocol.CallToolResult, error) {
				<-t.Context().Done()
				return nil, errors.New("too late")
			})
			inner := handler(s)
			web := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("X-Api-Key") != "key-1234567" {
					t.Errorf("%s came without the header", r.Method)
				}
				told.CompareAndSwap(false, strings.Contains(peek(r), "notifications/cancelled"))
				inner.ServeHTTP(w, r)
			}))
			b := tooltest.New(t)
			headers := map[string]string{"x-api-key": "key-1234567\n", "Accept": "text/html"}
			set, problems := open(t, b, Server{Name: "s", URL: web.URL + "/mcp", Headers: headers, CallTimeout: 500 * time.Millisecond})
			must(t, errors.Join(problems...))
			want(t, b.Call("mcp_s__echo", args{"text": "日本 key-1234567"}), false, "日本 [masked:x-api-key]")
			want(t, b.Call("mcp_s__hang", args{}), true, "no answer within 500ms")
			testkit.Eventually(t, "the server is told", told.Load)

			mcptest.Offer(s, "late")
			s.DeleteTools("hang")
			testkit.Eventually(t, "the list changes", func() bool {
				b.Tools, _ = set.Tools(t.Context())
				return names(b.Tools) == "mcp_s__echo mcp_s__getenv mcp_s__late"
			})
			want(t, b.Call("mcp_s__late", args{}), false, "I am late")
		})
	}
}

func TestALostSessionIsRenewedAndNoCallIsRepeated(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusBadRequest} {
		var forgotten, cut atomic.Bool
		var calls atomic.Int32
		inner := streamable(mcptest.New())
		web := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch body := peek(r); {
			case strings.Contains(body, `"initialize"`):
				forgotten.Store(false)
			case forgotten.Load():
				http.Error(w, "Bad Request: No valid session ID provided", status)
				return
			case strings.Contains(body, "tools/call") && calls.Add(1) > 0 && cut.Swap(false):
				panic(http.ErrAbortHandler)
			}
			inner.ServeHTTP(w, r)
		}))
		b := connect(t, Server{Name: "s", URL: web.URL + "?key=in-the-query"})
		forgotten.Store(true)
		want(t, b.Call("mcp_s__echo", args{"text": "renewed"}), false, "renewed")
		cut.Store(true)
		got := b.Call("mcp_s__echo", args{"text": "cut"})
		if want(t, got, true, "may have taken effect"); calls.Load() != 2 || strings.Contains(got.Text, "key=") {
			t.Errorf("%d calls arrived; %s", calls.Load(), got.Text)
		}
		want(t, b.Call("mcp_s__echo", args{"text": "again"}), false, "again")
	}
}

func TestAnEventStreamThatEndsIsOpenedAgain(t *testing.T) {
	web, b := serve(t, eventStream(mcptest.New())), tooltest.New(t)
	set, _ := open(t, b, Server{Name: "s", URL: web.URL + "/mcp", SSE: true})
	web.CloseClientConnections()
	testkit.Eventually(t, "the loss shows", func() bool { return strings.Contains(set.Statuses(t.Context())["s"].Problem, "stream ended") })
	want(t, b.Call("mcp_s__echo", args{"text": "back"}), false, "back")
}

func TestAChangeIsSeenAfterTheStreamOfAnnouncementsDrops(t *testing.T) {
	s, listening := mcptest.New(), atomic.Bool{}
	inner := modernOnly(s)
	web := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(peek(r), "subscriptions/listen") && !listening.Swap(true) {
			panic(http.ErrAbortHandler)
		}
		inner.ServeHTTP(w, r)
	}))
	set, _ := open(t, tooltest.New(t), Server{Name: "s", URL: web.URL})
	mcptest.Offer(s, "late")
	testkit.Eventually(t, "the list changes", func() bool { return set.Statuses(t.Context())["s"].Tools == 3 })
}

func TestNothingFollowsToAnotherHost(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other host got %v", r.Header) }))
	mux := http.NewServeMux()
	mux.Handle("/mcp", streamable(mcptest.New()))
	mux.Handle("/moved", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	mux.HandleFunc("/endpoint", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
	})
	mux.HandleFunc("/denied", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	web, b := serve(t, mux), tooltest.New(t)
	var servers []Server
	for _, name := range []string{"moved", "away", "endpoint", "denied", "absent"} {
		servers = append(servers, Server{Name: name, URL: web.URL + "/" + name, SSE: name == "endpoint", Headers: map[string]string{"Authorization": "Bearer t"}})
	}
	_, problems := open(t, b, servers...)
	if names(b.Tools) != "mcp_moved__echo mcp_moved__getenv" || len(problems) != 4 {
		t.Fatalf("got %s, %q", names(b.Tools), problems)
	}
	for i, text := range []string{"credentials never follow", "its event stream ended", "refuses its Authorization header (401", "no MCP server answers at its url: unexpected status code: 404"} {
		wantError(t, problems[i], text)
	}
}

// Every address that the guard lets through is dialled as the test's own server.
func TestAPublicServerCannotSendUsToAPrivateAddress(t *testing.T) {
	var metadata, address atomic.Value
	web := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/mcp" {
			fmt.Fprint(w, `{"resource":"http://another.example"}`)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s"`, metadata.Load()))
		w.WriteHeader(http.StatusUnauthorized)
	}))
	const public, private = "93.184.216.34", "10.0.0.7"
	for _, c := range []struct{ first, later, metadata, want string }{
		{public, public, "https://inner.example/m", "inner.example resolves to 10.0.0.7, which is not a public address"},
		{public, public, "https://" + private + "/m", "not a public address"},
		{public, public, "http://inner.example/m", "signing in needs https"},
		{public, private, "http://named.example/m", "named.example resolves to 10.0.0.7"},
		{private, public, "http://named.example/m", "now has a public one"},
		{private, private, "http://inner.example/m", "its metadata is that of another server"},
	} {
		metadata.Store(c.metadata)
		address.Store(c.first)
		options := optionsOf(tooltest.New(t))
		options.Guard = netguard.Guard{
			Lookup: func(_ context.Context, host string) ([]netip.Addr, error) {
				if host == "named.example" {
					return []netip.Addr{netip.MustParseAddr(address.Swap(c.later).(string))}, nil
				}
				return []netip.Addr{netip.MustParseAddr(private)}, nil
			},
			Dial: func(_ context.Context, network, to string) (net.Conn, error) {
				if !strings.HasPrefix(to, c.first) {
					t.Errorf("%v: dialled %s", c, to)
				}
				return net.Dial(network, web.Listener.Addr().String())
			},
		}
		wantError(t, Login(t.Context(), Server{Name: "s", URL: "http://named.example/mcp"}, options, signin.Dialog{}), c.want)
	}
}

func TestAnOversizedAnswerIsRefused(t *testing.T) {
	inner := streamable(mcptest.New())
	b := connect(t, Server{Name: "s", URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(peek(r), "flood") {
			inner.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for chunk, err := bytes.Repeat([]byte("x"), 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})).URL})
	want(t, b.Call("mcp_s__echo", args{"text": "flood"}), true, "a message of over 64 MB")
	want(t, b.Call("mcp_s__echo", args{"text": "fine"}), false, "fine")
}
