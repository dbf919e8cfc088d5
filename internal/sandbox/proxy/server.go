// Package proxy is the HTTP proxy by which confined commands reach the hosts that they were granted, and no others.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"

	"agentrc/internal/netguard"
	"agentrc/internal/sandbox/relay"
	"agentrc/internal/text"
)

// maxErrorLength bounds an error in a report, since it may quote what a host or a command has sent.
const maxErrorLength = 300

// server answers the requests that come to one listener.
type server struct {
	authorizer *Authorizer
	guard      netguard.Guard
	pool       *netguard.Pool
	private    privateNames
	// ctx ends the tunnels, which the HTTP server has let go of.
	ctx context.Context
}

// Serve answers on the listener until stop is called, which closes that and every connection.
// The guard says how to connect. Which hosts may be private is for the authorizer to say.
func Serve(listener net.Listener, authorizer *Authorizer, guard netguard.Guard) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	guard.Exempt = func(host, port string) bool { return authorizer.decide(host, port).MayBePrivate }
	handler := &server{authorizer: authorizer, guard: guard, pool: guard.Pool(), ctx: ctx}
	web := &http.Server{
		Handler:  handler,
		ErrorLog: silent(),
		// Close does not reach a request that has switched protocols, as for a WebSocket.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = web.Serve(relay.Limit(listener))
	}()
	return func() {
		cancel()
		_ = web.Close()
		<-done
		handler.pool.Close()
	}
}

// silent keeps net/http from writing on the user's terminal.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, port, err := destination(r)
	if err != nil {
		http.Error(w, "The sandbox's proxy cannot serve this: "+err.Error()+".", http.StatusBadRequest)
		return
	}
	err = s.precheck(s.ctx, host, port)
	if err == nil {
		err = s.authorizer.authorize(host, port)
	}
	switch {
	case err != nil:
		s.fail(w, host, port, err)
	case r.Method == http.MethodConnect:
		s.tunnel(w, host, port)
	default:
		s.forward(w, r, host, port)
	}
}

// destination returns where a request leads, in the one spelling in which it is judged and connected to.
func destination(r *http.Request) (host, port string, err error) {
	port = r.URL.Port()
	if r.Method != http.MethodConnect {
		if r.URL.Scheme != "http" && r.URL.Scheme != "https" {
			return "", "", errors.New("the request has no http or https URL")
		}
		port = netguard.Port(r.URL)
	}
	host, err = netguard.CanonicalHost(r.URL.Hostname())
	if err != nil {
		return "", "", err
	}
	port, err = netguard.CanonicalPort(port)
	return host, port, err
}

func (s *server) tunnel(w http.ResponseWriter, host, port string) {
	// The request's own context would end as soon as the client has closed its half.
	out, err := s.pool.Connect(s.ctx, host, port)
	if err != nil {
		s.fail(w, host, port, err)
		return
	}
	in, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = out.Close()
		return
	}
	// Join meets whatever fails here again.
	_, _ = io.WriteString(in, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(out, buffered, int64(buffered.Reader.Buffered()))
	relay.Join(s.ctx, in, out)
}

func (s *server) forward(w http.ResponseWriter, r *http.Request, host, port string) {
	forwarder := httputil.ReverseProxy{
		Transport:     s.pool,
		FlushInterval: -1,
		ErrorLog:      silent(),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { s.fail(w, host, port, err) },
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Host = net.JoinHostPort(host, port)
			request.Out.URL.RawQuery = r.URL.RawQuery
			// Otherwise the transport would ask for gzip, and unpack an archive on the way.
			if r.Header.Get("Accept-Encoding") == "" {
				request.Out.Header.Set("Accept-Encoding", "identity")
			}
		},
	}
	forwarder.ServeHTTP(w, r)
}

// fail tells the client, and the command's result too, since few programs show what a proxy said.
func (s *server) fail(w http.ResponseWriter, host, port string, err error) {
	address := net.JoinHostPort(host, port)
	const refused = "The sandbox refused a connection to %s: %v. The user can allow it with %s."
	status, report := http.StatusForbidden, ""
	if _, is := errors.AsType[refusal](err); is {
		report = fmt.Sprintf(refused, address, err, s.authorizer.decide(host, port).Remedy)
	} else if private, is := errors.AsType[*netguard.PrivateError](err); is {
		rule := s.authorizer.decide(host, port).PrivateRemedy
		report = fmt.Sprintf(refused, address, private, rule)
		s.notifyPrivate(private, rule)
	} else {
		status = http.StatusBadGateway
		reason := text.Shorten(text.OneLine(err.Error()), maxErrorLength)
		report = fmt.Sprintf("The sandbox allows %s, but it could not be reached: %s.", address, reason)
	}
	if !errors.Is(err, context.Canceled) && !errors.Is(err, errWithdrawn) {
		s.authorizer.report(report)
	}
	http.Error(w, report, status)
}
