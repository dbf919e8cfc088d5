package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agentrc/internal/netguard"
	"agentrc/internal/testkit"
)

// rig is a proxy whose resolver is made up, and whose every connection leads to one server on loopback.
type rig struct {
	*testing.T
	authorizer Authorizer
	stop       func()
	address    string

	mu sync.Mutex
	// left holds the names that were looked up and the addresses that were dialled.
	left []string
}

func newRig(t *testing.T, upstream string) *rig {
	r := &rig{T: t}
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if protocol := req.Header.Get("Upgrade"); protocol != "" {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
			_, _ = io.Copy(io.Discard, conn)
			return
		}
		if req.Method != http.MethodConnect {
			fmt.Fprint(w, "served ", req.Host, req.URL.RequestURI())
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\ntunnel to ", req.Host, " as ", req.Header.Get("Proxy-Authorization"))
	}))
	t.Cleanup(origin.Close)
	note := func(what string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.left = append(r.left, what)
	}
	guard := netguard.Guard{
		Getenv: func(name string) string { return map[string]string{"https_proxy": upstream}[name] },
		Lookup: func(_ context.Context, host string) ([]netip.Addr, error) {
			note(host)
			found := []netip.Addr{netip.MustParseAddr("93.184.216.34")}
			if strings.HasPrefix(host, "inner.") {
				found = append(found, netip.MustParseAddr("10.0.0.1"))
			}
			return found, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			note(address)
			return net.Dial("tcp", origin.Listener.Addr().String())
		},
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	r.stop = Serve(listener, &r.authorizer, guard)
	t.Cleanup(r.stop)
	r.address = listener.Addr().String()
	return r
}

// decide allows port 443 of all that is below .example, and names inner.named.example.
func decide(host, port string) Decision {
	return Decision{
		Allowed:       strings.HasSuffix(host, ".example") && port == "443",
		MayBePrivate:  host == "inner.named.example",
		WellKnown:     strings.HasSuffix(host, "registry.test"),
		Remedy:        "RULE",
		PrivateRemedy: "NAMING",
	}
}

func (r *rig) send(request string) string {
	conn, err := net.Dial("tcp", r.address)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	fmt.Fprint(conn, request)
	said, _ := io.ReadAll(bufio.NewReader(conn))
	return string(said)
}

func (r *rig) get(address string) string {
	return r.send("GET http://" + address + "/a?b;c HTTP/1.1\r\nHost: forged.example:443\r\nConnection: close\r\n\r\n")
}

// connect sends its first bytes along with the request, as an impatient client does.
func (r *rig) connect(address string) string {
	return r.send("CONNECT " + address + " HTTP/1.0\r\n\r\nGET /a?b;c HTTP/1.0\r\nHost: " + address + "\r\n\r\n")
}

func TestOnlyWhatWasGrantedLeaves(t *testing.T) {
	for address, want := range map[string]struct{ said, left string }{
		"a.example:443":           {"served a.example:443/a?b;c", "a.example 93.184.216.34:443"},
		"A.Example.:0443":         {"served", "a.example 93.184.216.34:443"},
		"inner.named.example:443": {"served", "inner.named.example 93.184.216.34:443"},
		"a.example:22":            {"a.example:22: no rule allows it. The user can allow it with RULE", ""},
		"other.test:443":          {"other.test:443: no rule", ""},
		"inner.example:443":       {"resolves to 10.0.0.1, which is not a public address. The user can allow it with NAMING", "inner.example"},
		"10.0.0.1:443":            {"not a public address", ""},
		"[::ffff:10.0.0.1]:443":   {"not a public address", ""},
		"[::1]:443":               {"not a public address", ""},
		"a.localhost:443":         {"not a public host", ""},
		"0x7f.1:443":              {"ambiguous", ""},
		"a.example:0":             {"not a port", ""},
	} {
		for _, method := range []func(*rig, string) string{(*rig).get, (*rig).connect} {
			r := newRig(t, "")
			command := r.authorizer.Begin(t.Context(), Policy{Decide: decide})
			said := method(r, address)
			note := command.End()
			if !strings.Contains(said, want.said) || strings.Join(r.left, " ") != want.left {
				t.Errorf("%s: got %q and %q, want %+v", address, said, r.left, want)
			}
			if strings.Contains(said, " 403 ") != (note != "") || note != "" && !strings.Contains(note, want.said) {
				t.Errorf("%s: got %q with the note %q", address, said, note)
			}
		}
	}
}

func TestNothingLeavesWithoutAPolicy(t *testing.T) {
	r := newRig(t, "")
	if said := r.get("a.example:443"); !strings.Contains(said, " 403 ") || r.left != nil {
		t.Errorf("got %q and %q", said, r.left)
	}
}

func TestTheUsersProxyIsUsed(t *testing.T) {
	r := newRig(t, "http://me:word@proxy.test:3128")
	defer r.authorizer.Begin(t.Context(), Policy{Decide: decide}).End()
	said := r.send("CONNECT a.example:443 HTTP/1.0\r\n\r\n")
	if !strings.HasSuffix(said, "\r\n\r\ntunnel to a.example:443 as Basic bWU6d29yZA==") || !slices.Contains(r.left, "proxy.test:3128") {
		t.Errorf("got %q and %q", said, r.left)
	}
	if said := r.connect("inner.example:443"); !strings.Contains(said, " 403 ") {
		t.Errorf("got %q", said)
	}
}

func TestOneAnswerServesACommandAndEndsWithIt(t *testing.T) {
	r := newRig(t, "")
	var asked atomic.Int32
	policy := Policy{Decide: decide, Ask: func(_ context.Context, host, _ string) error {
		asked.Add(1)
		if host == "no.test" {
			return errors.New("the user declined")
		}
		return nil
	}}
	command := r.authorizer.Begin(t.Context(), policy)
	var clients sync.WaitGroup
	for range 8 {
		for address, want := range map[string]string{
			"yes.test:443": "served", "no.test:443": "declined", "inner.test:443": "not a public", "10.0.0.1:443": "not a public",
		} {
			clients.Go(func() {
				if said := r.connect(address); !strings.Contains(said, want) {
					t.Errorf("%s: got %q", address, said)
				}
			})
		}
	}
	clients.Wait()
	if note := command.End(); asked.Load() != 3 || strings.Count(note, "refused") != 3 || r.authorizer.Waited() == 0 {
		t.Errorf("%d questions, and the note %q", asked.Load(), note)
	}
	if said := r.connect("yes.test:443"); !strings.Contains(said, " 403 ") {
		t.Errorf("after the command: %q", said)
	}
	if note := r.authorizer.Begin(t.Context(), policy).End(); !strings.Contains(note, "Before this command") {
		t.Errorf("the next command's note is %q", note)
	}
}

func TestNobodyIsAskedInVainAboutAPrivateName(t *testing.T) {
	r := newRig(t, "")
	var asked, notices []string
	note := func(list *[]string, text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		*list = append(*list, text)
	}
	policy := Policy{
		Decide: decide,
		Ask:    func(_ context.Context, host, _ string) error { note(&asked, host); return nil },
		Notify: func(text string) { note(&notices, text) },
	}
	for range 2 {
		command := r.authorizer.Begin(t.Context(), policy)
		for _, host := range []string{"inner.registry.test", "inner.other.test", "10.0.0.1"} {
			if said := r.connect(host + ":443"); !strings.Contains(said, "allow it with NAMING") {
				t.Errorf("%s: got %q", host, said)
			}
		}
		command.End()
	}
	defer r.authorizer.Begin(t.Context(), policy).End()
	if said := r.connect("registry.test:443"); !strings.Contains(said, "served") {
		t.Errorf("a public registry: got %q", said)
	}
	if !slices.Equal(asked, []string{"inner.other.test", "registry.test"}) {
		t.Errorf("asked about %q", asked)
	}
	if len(notices) != 2 || !strings.Contains(notices[0], "inner.registry.test resolves to 10.0.0.1") ||
		!strings.Contains(notices[1], "add NAMING to your rc") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestAWithdrawnQuestionIsNotTheNextCommands(t *testing.T) {
	r := newRig(t, "")
	asked := make(chan struct{})
	policy := Policy{Decide: decide, Ask: func(ctx context.Context, _, _ string) error {
		close(asked)
		<-ctx.Done()
		return ctx.Err()
	}}
	command := r.authorizer.Begin(t.Context(), policy)
	said := make(chan string)
	go func() { said <- r.connect("a.test:443") }()
	<-asked
	if note := command.End(); !strings.Contains(note, "before the user had answered") {
		t.Errorf("the note is %q", note)
	}
	if got := <-said; !strings.Contains(got, " 403 ") || r.left != nil {
		t.Errorf("got %q and %q", got, r.left)
	}
	if r.authorizer.openQuestion(command, "b.test:443") {
		t.Error("a command that has ended can ask")
	}
	if note := r.authorizer.Begin(t.Context(), policy).End(); note != "" {
		t.Errorf("the next command's note is %q", note)
	}
}

func upgradeTo(protocol string) string {
	return "GET http://a.example:443/ HTTP/1.1\r\nHost: a\r\nConnection: Upgrade, close\r\nUpgrade: " + protocol + "\r\n\r\n"
}

func TestStoppingEndsEveryConnection(t *testing.T) {
	for _, request := range []string{upgradeTo("websocket"), "CONNECT a.example:443 HTTP/1.0\r\n\r\n"} {
		r := newRig(t, "")
		r.authorizer.Reset(Policy{Decide: decide})
		conn, err := net.Dial("tcp", r.address)
		testkit.Must(t, err)
		fmt.Fprint(conn, request)
		status, _ := bufio.NewReader(conn).ReadString('\n')
		if !strings.Contains(status, " 101 ") && !strings.Contains(status, " 200 ") {
			t.Errorf("got %q", status)
		}
		r.stop()
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}
}

func TestAReportQuotesLittleOfARequest(t *testing.T) {
	r := newRig(t, "")
	command := r.authorizer.Begin(t.Context(), Policy{Decide: decide})
	r.send(upgradeTo(strings.Repeat("long", 10000)))
	if note := command.End(); !strings.Contains(note, "longlong") || len(note) > 2*maxErrorLength {
		t.Errorf("the note has %d bytes", len(note))
	}
}

func TestAResultNamesOnlyAFewHosts(t *testing.T) {
	r := newRig(t, "")
	command := r.authorizer.Begin(t.Context(), Policy{Decide: decide})
	for i := range 2 * maxReports {
		r.connect(fmt.Sprintf("a%d.test:443", i))
	}
	if note := command.End(); strings.Count(note, "refused") != maxReports {
		t.Errorf("got %q", note)
	}
}

func TestJavasOwnOptionsStay(t *testing.T) {
	env := strings.Join(Environ(netip.MustParseAddrPort("127.0.0.1:9"), []string{"MAVEN_OPTS=-Xmx1g"}), "\n")
	if !strings.Contains(env, "MAVEN_OPTS=-Xmx1g -Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=9 ") {
		t.Errorf("got %s", env)
	}
}
