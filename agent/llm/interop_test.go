//go:build interop

package llm_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/realtest"
)

const realWindow = 4096

func TestRealLlamaServer(t *testing.T) {
	url := realtest.Llama(t, realWindow)
	for _, api := range []llm.API{llm.APIChat, llm.APIMessages, llm.APIResponses} {
		t.Run(string(api), func(t *testing.T) {
			c := talkTo(t, endpointAt(api, url))
			if second := converse(c); second.Usage.CacheRead == 0 {
				t.Errorf("the second turn missed the cache: %+v", second.Usage)
			}
			refuseImage(c)
			overflow(c)
		})
	}
}

func TestRealOllama(t *testing.T) {
	url, model := realtest.Ollama(t)
	c := talkTo(t, endpointAt(llm.APIOllama, url))
	c.endpoint.ContextWindow, c.endpoint.KeepAlive = realWindow, "60"
	converse(c)
	equal(t, "model", c.modelID, model)
	overflow(c)

	c.modelID = "missing"
	contains(t, c.fail(llm.ErrModel), "ollama pull")
}

// converse holds two turns, after a history with calls, and returns the second.
func converse(c *talk) llm.Response {
	ids, err := c.model().Provider.Models(c.t.Context())
	if err != nil || len(ids) == 0 || c.modelID != "" && !slices.Contains(ids, c.modelID) {
		c.t.Fatalf("models: %v, %v", ids, err)
	}
	c.modelID, c.request.Effort, c.endpoint.MaxOutput, c.retry.Attempts = cmp.Or(c.modelID, ids[0]), "low", 64, 1
	c.request.Tools = append(c.request.Tools, llm.Tool{Name: "awkward", Schema: []byte(`{"anyOf":[{"properties":{"a":true,"b":{"type":"array"}}}]}`)})
	c.add(assistant(text("Reading."), call("a", "read", `{"path":"a.go"}`), call("b", "read", "{broken"), call("c", "read", "{}")),
		user(result("a", strings.Repeat("x", 1000))), user(result("b", "not JSON")), user(text("What is in it?")))

	var response llm.Response
	prompt := 1000 // the result must have reached the model
	for range 2 {
		response = c.ask()
		if said := response.Message.Text(); said == "" || said != c.shown[llm.PartText] || response.Usage.Output == 0 || response.Usage.Prompt() <= prompt {
			c.t.Errorf("got %+v, streamed %q, after a prompt of %d", response, c.shown, prompt)
		}
		prompt = response.Usage.Prompt()
		c.add(user(text("Tell me more.")))
	}
	return response
}

// refuseImage shows an image to a model with no vision.
func refuseImage(c *talk) {
	c.add(user(text("and this?"), image(png)))
	equal(c.t, "refused", c.ask().Message.Refused, []llm.PartKind{llm.PartImage})
	c.add(user(text("go on")))
	c.ask()
	equal(c.t, "retries after the image", len(c.waits), 0)
}

// overflow adds many short turns, of which a server could drop the oldest.
func overflow(c *talk) {
	for range 50 {
		c.add(assistant(text("Yes.")), user(text(strings.Repeat("word ", 20))))
	}
	contains(c.t, c.fail(llm.ErrOverflow), "context")
}

func TestRealServersTellTheirWindow(t *testing.T) {
	llama := realtest.Llama(t, realWindow)
	ollama, model := realtest.Ollama(t)
	for _, test := range []struct {
		endpoint llm.Endpoint
		want     int
	}{
		{endpointAt(llm.APIChat, llama), realWindow},
		{endpointAt(llm.APIMessages, llama), realWindow},
		{endpointAt(llm.APIOllama, ollama), 8192},
	} {
		info, err := talkTo(t, test.endpoint).model().Provider.(llm.Describer).Describe(t.Context(), model)
		// Ollama's own is larger on a machine with much memory.
		if err != nil || info.ContextWindow < test.want || test.want == realWindow && info.ContextWindow != realWindow {
			t.Errorf("%s: %+v, %v", test.endpoint.API, info, err)
		}
	}
}
