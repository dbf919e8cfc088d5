package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"agentrc/internal/netguard"
	"agentrc/tools/mcp/oauth"
)

const (
	maxHops = 5
	// streamGrace is how long the end of a response is waited for once its answer has been read.
	streamGrace = 100 * time.Millisecond
)

// follow sends a request, and follows redirects within the server. Left to
// net/http, a 301 would make a POST a GET, and every request would take the detour again.
func (r *remote) follow(request *http.Request) (*http.Response, error) {
	target, home := request.URL, request.URL.String() == r.account.URL.String()
	if moved := r.moved.Load(); home && moved != nil {
		target = moved
	}
	for range maxHops {
		response, err := r.hop(request, target)
		if err != nil {
			return nil, err
		}
		next, err := response.Location()
		if response.StatusCode/100 != 3 || err != nil {
			if home && response.StatusCode/100 == 2 {
				r.moved.Store(target)
			}
			return response, nil
		}
		response.Body.Close()
		if response.StatusCode == http.StatusSeeOther && request.Method != http.MethodGet {
			return nil, errors.New("it answers with a page to visit (303), as a web site does")
		}
		target, err = redirected(target, next)
		if err != nil {
			return nil, err
		}
	}
	return nil, errors.New("it redirects in a loop")
}

// redirected returns where a redirect leads, if that is the same server.
func redirected(from, to *url.URL) (*url.URL, error) {
	usualPort := func(u *url.URL) bool { return netguard.Port(u) == netguard.Port(&url.URL{Scheme: u.Scheme}) }
	// A server behind a proxy that ends TLS takes itself for plain http, and says so when it adds a slash.
	if from.Scheme == "https" && to.Scheme == "http" && strings.EqualFold(from.Host, to.Host) {
		to.Scheme = "https"
	}
	upgrade := to.Scheme == "https" && usualPort(from) && usualPort(to) &&
		strings.EqualFold(from.Hostname(), to.Hostname())
	if !upgrade && !oauth.SameOrigin(from, to) {
		return nil, fmt.Errorf("it redirects to %s, and credentials never follow to another host; "+
			"if that is right, configure the new address", Server{URL: to.String()}.Target())
	}
	return to, nil
}

// hop lets a response outlast its request by a moment. The library cancels a request as soon as
// it has read the answer, which over HTTP/1 costs the connection unless the response has ended.
func (r *remote) hop(request *http.Request, target *url.URL) (*http.Response, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(request.Context()))
	release := context.AfterFunc(request.Context(), func() { time.AfterFunc(streamGrace, cancel) })
	done := func() { release(); cancel() }
	sent := request.WithContext(ctx)
	sent.URL, sent.Host = target, target.Host
	if request.GetBody != nil {
		sent.Body, _ = request.GetBody() // the library's bodies are in memory
	}
	response, err := r.pool.RoundTrip(sent)
	if err != nil {
		done()
		return nil, err
	}
	body := response.Body
	reader, writer := io.Pipe()
	response.Body = reader
	go func() {
		defer done()
		defer body.Close()
		_, err := io.Copy(writer, &bounded{Reader: body})
		writer.CloseWithError(err)
		_, _ = io.CopyN(io.Discard, body, 4<<10)
	}()
	return response, nil
}
