// Package signin waits for a browser to come back from an OAuth authorization server.
package signin

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const headerTimeout = 20 * time.Second

// Dialog is how a sign-in talks to the user.
type Dialog struct {
	// Show tells the user the address and opens the browser. It may block until
	// the browser is done. The address holds no token.
	Show func(url string)
	// Paste, if set, waits for the address that the browser ended at, for when
	// the browser is on another machine. It must return once ctx ends. After
	// io.EOF only the browser is awaited; any other error ends the sign-in.
	Paste func(ctx context.Context) (string, error)
	// Problem, if set, is told why a paste was not taken, before Paste is called again.
	Problem func(error)
}

// Trip is one visit of the browser to an authorization server.
type Trip struct {
	// Address is where the browser starts, and Redirect where it ends, at Path on Listener.
	Address, Redirect, Path string
	Listener                net.Listener
	// Offer tries the query that the browser ended with. Unless the trip is then over,
	// err says why it was not taken, and another may be offered. Calls may overlap.
	Offer func(ctx context.Context, query url.Values, pasted bool) (over bool, err error)
}

// Await returns once an offer has ended the trip, or something else has; the
// error is for the second case. No function of d is called after it returns.
func (d Dialog) Await(ctx context.Context, trip Trip) error {
	ctx, finish := context.WithCancelCause(ctx)
	defer finish(nil)
	server := &http.Server{
		Handler:           trip.callback(ctx, finish),
		ReadHeaderTimeout: headerTimeout,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	var running sync.WaitGroup
	running.Go(func() { finish(server.Serve(trip.Listener)) })
	d.Show(trip.Address)
	if d.Paste != nil {
		running.Go(func() { d.takePastes(ctx, trip, finish) })
	}
	<-ctx.Done()
	server.Close()
	running.Wait()
	return context.Cause(ctx)
}

// callback serves the browser. Any page or program may call it, so a request
// that is not this trip's answer changes nothing.
func (t Trip) callback(ctx context.Context, finish func(error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Path != t.Path {
			http.NotFound(w, r)
			return
		}
		over, err := t.Offer(ctx, r.URL.Query(), false)
		if err != nil {
			writePage(w, http.StatusBadRequest, "Not signed in: "+err.Error())
		} else {
			writePage(w, http.StatusOK, "Signed in. You can close this tab and return to the terminal.")
		}
		if over {
			finish(nil)
		}
	}
}

// writePage sends the whole page at once, as the server is about to be closed.
func writePage(w http.ResponseWriter, status int, text string) {
	page := "<!doctype html><title>agent</title><p>" + html.EscapeString(text) + "</p>\n"
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(page)))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Connection", "close")
	w.WriteHeader(status)
	// A browser that has gone away does not undo the sign-in.
	_, _ = io.WriteString(w, page)
	_ = http.NewResponseController(w).Flush()
}

func (d Dialog) takePastes(ctx context.Context, trip Trip, finish func(error)) {
	for ctx.Err() == nil {
		text, err := d.Paste(ctx)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			finish(err)
			return
		}
		if strings.TrimSpace(text) == "" {
			continue
		}
		over, err := trip.Offer(ctx, pastedQuery(text), true)
		if over {
			finish(nil)
		} else if d.Problem != nil && ctx.Err() == nil {
			const advice = "paste the whole address that the browser ended at (%s?...), or open the link again"
			d.Problem(fmt.Errorf("%w; "+advice, err, trip.Redirect))
		}
	}
}

// pastedQuery reads an address as people copy it: quoted, wrapped or with no scheme.
func pastedQuery(text string) url.Values {
	text = strings.Trim(strings.Join(strings.Fields(text), ""), "\"'`<>")
	text, _, _ = strings.Cut(text, "#")
	// What cannot be parsed is left out, and is then reported as missing.
	query, _ := url.ParseQuery(text[strings.Index(text, "?")+1:])
	return query
}
