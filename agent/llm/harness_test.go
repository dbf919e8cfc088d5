package llm_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm"
	"agentrc/agent/llm/chat"
	"agentrc/agent/llm/gemini"
	"agentrc/agent/llm/llmtest"
	"agentrc/agent/llm/messages"
	"agentrc/agent/llm/ollama"
	"agentrc/agent/llm/responses"
)

const (
	testKey = "sk-test-0123456789"
	png     = "\x89PNG\r\n\x1a\n and the rest"
)

type (
	step   = llmtest.Step
	object = map[string]any
)

func apis() []llm.API {
	return []llm.API{llm.APIChat, llm.APIResponses, llm.APIMessages, llm.APIOllama, llm.APIGemini}
}

func eachAPI(t *testing.T, test func(*testing.T, llm.API)) {
	t.Helper()
	t.Parallel()
	for _, api := range apis() {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			test(t, api)
		})
	}
}

func endpointAt(api llm.API, url string) llm.Endpoint {
	endpoint := llm.Endpoint{Name: string(api), API: api, BaseURL: url, KeyHint: "set THE_KEY", Key: keyOf(testKey)}
	switch api {
	case llm.APIChat, llm.APIResponses:
		endpoint.BaseURL += "/v1"
	case llm.APIOllama:
		endpoint.ContextWindow = 1 << 20
	}
	return endpoint
}

func keyOf(key string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return key, nil }
}

// talk is a conversation with one model.
type talk struct {
	t        testing.TB
	server   *llmtest.Server
	endpoint llm.Endpoint
	modelID  string
	info     llm.Info
	retry    llm.Retry
	request  llm.Request

	shown map[llm.PartKind]string
	waits []llm.Wait
}

// start serves a script, and fails the test if any request is refused as invalid.
func start(t testing.TB, api llm.API, steps ...step) *talk {
	server := llmtest.Start(steps...)
	t.Cleanup(func() {
		server.Close()
		if violations := server.Violations(); len(violations) > 0 {
			t.Errorf("invalid requests: %q", violations)
		}
	})
	c := talkTo(t, endpointAt(api, server.URL))
	c.server = server
	return c
}

func talkTo(t testing.TB, endpoint llm.Endpoint) *talk {
	return &talk{
		t: t, endpoint: endpoint, retry: llm.Retry{Attempts: 3, Backoff: time.Millisecond},
		request: llm.Request{
			System: "Be brief.", CacheKey: strings.Repeat("session", 20), Messages: []llm.Message{user(text("hello"))},
			Tools: []llm.Tool{{Name: "read", Description: "Read a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}},
		},
	}
}

func (c *talk) model() llm.Model {
	open := map[llm.API]func(llm.Endpoint) llm.Provider{
		llm.APIChat: chat.New, llm.APIResponses: responses.New, llm.APIMessages: messages.New, llm.APIOllama: ollama.New,
		llm.APIGemini: gemini.New,
	}
	return llm.Model{ProviderName: c.endpoint.Name, ID: cmp.Or(c.modelID, "m"), Provider: open[c.endpoint.API](c.endpoint), Info: func() llm.Info { return c.info }}
}

func (c *talk) try(fallbacks ...llm.Model) (llm.Response, error) {
	c.shown, c.waits = map[llm.PartKind]string{}, nil
	return c.retry.Complete(c.t.Context(), append([]llm.Model{c.model()}, fallbacks...), c.request, llm.Watcher{
		Delta: func(part llm.Part) {
			if part.Kind != llm.PartDraft {
				c.shown[part.Kind] += part.Text
			}
		},
		Retry: func(wait llm.Wait) {
			clear(c.shown)
			c.waits = append(c.waits, wait)
		},
	})
}

// ask gets a reply and adds it to the history as a resumed session would have
// it, with a result for each call.
func (c *talk) ask() llm.Response {
	c.t.Helper()
	response, err := c.try()
	if err != nil {
		c.t.Fatal(err)
	}
	c.add(throughLog(c.t, response.Message))
	for _, call := range response.Message.Calls() {
		c.add(user(result(call.ID, "result of "+call.Args)))
	}
	return response
}

func (c *talk) fail(kind llm.ErrorKind) error {
	c.t.Helper()
	_, err := c.try()
	if llm.KindOf(err) != kind {
		c.t.Fatalf("got error %v of kind %q, want kind %q", err, llm.KindOf(err), kind)
	}
	if strings.ContainsAny(err.Error(), "\n\x1b") || strings.Contains(err.Error(), testKey) {
		c.t.Errorf("the error is not one safe line: %q", err)
	}
	return err
}

func (c *talk) add(messages ...llm.Message) {
	c.request.Messages = append(c.request.Messages, messages...)
}

func (c *talk) last() *llmtest.Request {
	requests := c.server.Requests()
	return requests[len(requests)-1]
}

// sent returns a field of the last request as JSON, or "" if it is absent.
func (c *talk) sent(field string) string {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(c.last().Body, &fields); err != nil {
		c.t.Fatal(err)
	}
	return string(fields[field])
}

func (c *talk) wantRequests(n int) {
	c.t.Helper()
	equal(c.t, "requests", len(c.server.Requests()), n)
}

func (c *talk) wantNoPrefixBreak() {
	c.t.Helper()
	requests := c.server.Requests()
	for i := 1; i < len(requests); i++ {
		if !requests[i].Extends(requests[i-1]) {
			c.t.Errorf("a prefix break between\n%s\nand\n%s", requests[i-1].Body, requests[i].Body)
		}
	}
}

func throughLog[T any](t testing.TB, value T) (read T) {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &read)
	}
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func contains(t testing.TB, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprintf("%s", got), want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
}

func user(parts ...llm.Part) llm.Message { return llm.Message{Role: llm.User, Parts: parts} }

func assistant(parts ...llm.Part) llm.Message { return llm.Message{Role: llm.Assistant, Parts: parts} }

func text(s string) llm.Part { return llm.TextPart(s) }

func image(data string) llm.Part {
	return llm.Part{Kind: llm.PartImage, MediaType: "image/jpeg", Data: []byte(data)}
}

func call(id, name, args string) llm.Part {
	return llm.Part{Kind: llm.PartCall, ID: id, Name: name, Args: args}
}

func result(id, s string) llm.Part { return llm.Part{Kind: llm.PartResult, ID: id, Text: s} }

func reads(paths ...string) []llmtest.Call {
	var calls []llmtest.Call
	for _, path := range paths {
		calls = append(calls, llmtest.Call{Name: "read", Args: object{"path": path}})
	}
	return calls
}

func callsOf(response llm.Response) []string {
	var calls []string
	for _, call := range response.Message.Calls() {
		calls = append(calls, call.Name+call.Args)
	}
	return calls
}

// sse writes events as a stream.
func sse(events ...string) step {
	return step{Raw: "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
}
