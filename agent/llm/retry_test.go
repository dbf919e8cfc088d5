package llm_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

func TestTransientFailuresAreRetried(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Status: 429, Headers: map[string]string{"retry-after-ms": "20"}}, step{Status: 529})
		equal(t, "text", c.ask().Message.Text(), "done")
		equal(t, "first wait", c.waits[0].Delay, 20*time.Millisecond)
		equal(t, "second attempt", c.waits[1].Attempt, 2)
		equal(t, "next", c.waits[1].Next, c.model().Name())

		c.server.Push(step{Status: 500}, step{Status: 502, Raw: "<html>\nnginx</html>"}, step{Status: 503})
		contains(t, c.fail(llm.ErrTransient), "HTTP 503", "try again later")
		equal(t, "a proxy's page", c.waits[1].Err.Error(), string(api)+": Bad Gateway (HTTP 502)")
		c.wantRequests(6)
	})
}

func TestLastingFailuresAreNotRetried(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		for _, test := range []struct {
			step step
			kind llm.ErrorKind
			says string
		}{
			{step{Status: 401, Error: "Incorrect API key:\n\x1b[2J" + testKey}, llm.ErrAuth, "set THE_KEY"},
			{step{Status: 404, Error: "model 'm' not found"}, llm.ErrModel, "--model"},
			{step{Status: 402}, llm.ErrQuota, "add credit"},
			{step{Status: 400, Error: "prompt is too long: 9 tokens > 8 maximum"}, llm.ErrOverflow, "/clear"},
			{step{Status: 400, Error: "unknown field"}, llm.ErrRequest, "unknown field"},
			{step{Raw: "<!doctype html>\n<title>Sign in</title>"}, llm.ErrUnreachable, "Sign in"},
			{step{Raw: `{"error":{"code":401,"message":"sent with status 200"}}`}, llm.ErrAuth, "sent with status 200"},
			{step{Status: 429, Headers: map[string]string{"Retry-After": "86400"}}, llm.ErrTransient, "a wait of 24h"},
		} {
			c := start(t, api, test.step)
			contains(t, c.fail(test.kind), test.says)
			c.wantRequests(1)
		}
	})
}

func TestRefusedConnection(t *testing.T) {
	for _, api := range apis() { // not parallel, or another test's server might take the port
		c := start(t, api)
		c.server.Close()
		c.endpoint.BaseURL = strings.Replace(c.endpoint.BaseURL, "://", "://me:password@", 1)
		err := c.fail(llm.ErrUnreachable)
		contains(t, err, c.server.URL, "refused")
		equal(t, "password shown", strings.Contains(err.Error(), "password"), false)
		equal(t, "waits", len(c.waits), 0)
		_, err = c.model().Provider.Models(t.Context())
		equal(t, "listing", llm.KindOf(err), llm.ErrUnreachable)
	}
}

func TestWrongKindOfServer(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })
		plain, untrusted := httptest.NewServer(page), httptest.NewUnstartedServer(page)
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		defer plain.Close()
		defer untrusted.Close()

		contains(t, talkTo(t, endpointAt(api, untrusted.URL)).fail(llm.ErrUnreachable), "certificate")
		contains(t, talkTo(t, endpointAt(api, strings.Replace(plain.URL, "http", "https", 1))).fail(llm.ErrUnreachable), "HTTPS")
		_, err := talkTo(t, endpointAt(api, plain.URL)).model().Provider.Models(t.Context())
		contains(t, err, "not JSON", plain.URL)
	})
}

func TestClosedConnectionCostsNoRetry(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, `{"done":true}`)
	}))
	defer server.Close()
	c := talkTo(t, endpointAt(llm.APIOllama, server.URL))
	c.ask()
	c.ask()
	equal(t, "requests", requests.Load(), 3)
	equal(t, "waits", len(c.waits), 0)
}

func TestUnusableKey(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		c.endpoint.Key = func(context.Context) (string, error) { return "", errors.New("the vault is locked") }
		contains(t, c.fail(llm.ErrAuth), "the vault is locked")
		c.endpoint.Key = keyOf(testKey + "\nsecond line")
		contains(t, c.fail(llm.ErrAuth), "line break")
		c.wantRequests(0)
		c.endpoint.Key = keyOf(" " + testKey + "\r\n")
		c.ask()
	})
}

func TestRedirects(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		other := start(t, api)
		moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if path, found := strings.CutPrefix(r.URL.Path, "/old"); found {
				http.Redirect(w, r, path, http.StatusPermanentRedirect)
			} else {
				http.Redirect(w, r, other.server.URL+path, http.StatusTemporaryRedirect)
			}
		}))
		defer moved.Close()
		// The first redirect stays on the server, and is followed.
		contains(t, talkTo(t, endpointAt(api, moved.URL+"/old")).fail(llm.ErrUnreachable), "redirects to "+other.server.URL)
		equal(t, "connections to the other server", other.server.Connections(), 0)
	})
}

func TestStall(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		stalled := step{Text: strings.Repeat("lost ", 20), Stall: 600}
		c := start(t, api, stalled, stalled)
		c.retry.Attempts, c.retry.Stall = 2, 50*time.Millisecond
		contains(t, c.fail(llm.ErrTransient), "arrived for")
		contains(t, c.waits[0].Err, "arrived for")
	})
}

func TestAReplyMayFollowMorePingsThanGoOpenAITakes(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Text: "slow", Stall: 0.8, Quirks: []string{llmtest.Pings}})
		equal(t, "text", c.ask().Message.Text(), "slow")
	})
}

func TestStallBeforeHeaders(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		release := make(chan struct{})
		server := llmtest.StartFunc(func(*llmtest.Request) step { <-release; return step{} })
		defer server.Close()
		defer close(release)
		c := talkTo(t, endpointAt(api, server.URL))
		c.retry = llm.Retry{Attempts: 1, Stall: 20 * time.Millisecond}
		contains(t, c.fail(llm.ErrTransient), "arrived for")
	})
}

func TestFallback(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIMessages, step{Thinking: "signed", Calls: reads("a")}, step{Status: 529}, step{Status: 529}, step{Status: 529})
	spare := start(t, llm.APIChat, step{Text: "spare"})
	spare.endpoint.Key = keyOf("the-spare-key")
	c.ask()
	response, err := c.try(spare.model())
	equal(t, "error", err, nil)
	equal(t, "author", response.Message.Author, "chat/m")
	equal(t, "announced", c.waits[2].Next, "chat/m")
	equal(t, "key", spare.last().Header.Get("Authorization"), "Bearer the-spare-key")
	equal(t, "reasoning", spare.last().Reasoning, nil)

	c.server.Push(step{Status: 402})
	spare.server.Push(step{Status: 401})
	_, err = c.try(spare.model())
	contains(t, err, "messages: Payment Required", "; then chat: Unauthorized")

	c.server.Push(step{Status: 400, Error: "prompt is too long"})
	_, err = c.try(spare.model())
	equal(t, "an overflow is for the caller", llm.KindOf(err), llm.ErrOverflow)
	spare.wantRequests(2)
}

type overloaded struct{ llm.Provider }

func (overloaded) Stream(context.Context, llm.Request, func(llm.Part)) (llm.Response, error) {
	return llm.Response{}, &llm.Error{Kind: llm.ErrTransient}
}

func TestBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		models := []llm.Model{{Provider: overloaded{}}}
		began, limit, waits := time.Now(), time.Second, 0
		var total time.Duration
		_, err := llm.Retry{Attempts: 100}.Complete(t.Context(), models, llm.Request{}, llm.Watcher{Retry: func(wait llm.Wait) {
			if wait.Delay < limit*3/4 || wait.Delay > limit {
				t.Errorf("wait %d is %s, want a little under %s", wait.Attempt, wait.Delay, limit)
			}
			limit, total, waits = min(2*limit, 30*time.Second), total+wait.Delay, waits+1
		}})
		equal(t, "kind", llm.KindOf(err), llm.ErrTransient)
		equal(t, "waits", waits, 99)
		equal(t, "time waited", time.Since(began), total)

		began = time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err = llm.Retry{}.Complete(ctx, models, llm.Request{}, llm.Watcher{})
		equal(t, "interrupted", err, context.DeadlineExceeded)
		equal(t, "time to the interrupt", time.Since(began), time.Millisecond)
	})
}
