package wire

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"
)

// keptFor is how long net/http's default transport keeps an idle connection.
const keptFor = 90 * time.Second

// lastUsed holds, by host, when a connection was last left in that transport's pool, which the process shares.
var lastUsed sync.Map

func noteUse(address string) {
	if parsed, err := url.Parse(address); err == nil {
		lastUsed.Store(parsed.Host, time.Now())
	}
}

// Connect opens a connection for the next request to an address, unless there should be one. It sends nothing:
// net/http finishes a dial whose request has been cancelled, with any TLS and proxy, and keeps the connection.
// It returns once the dial has begun. A failure is left for the request to meet.
func Connect(ctx context.Context, address string) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return
	}
	if last, found := lastUsed.Load(parsed.Host); found && time.Since(last.(time.Time)) < keptFor {
		return
	}
	noteUse(address)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	givenUp := make(chan struct{})
	defer close(givenUp)
	trace := &httptrace.ClientTrace{ConnectStart: func(string, string) {
		cancel()
		<-givenUp // or a quick dial could still be handed to the request
	}}
	origin := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: "/"}
	req, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodHead, origin.String(), nil)
	if err != nil {
		return
	}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err == nil { // there was a connection after all
		res.Body.Close()
	}
}
