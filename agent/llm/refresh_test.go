package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
	"agentrc/agent/llm/providers"
	"agentrc/internal/testkit"
)

func TestARefreshRepeatsTheRequestButForItsLimit(t *testing.T) {
	for _, c := range []struct {
		provider, model, key string
		// limit is negative if nothing may be sent.
		limit float64
	}{
		{"anthropic", "claude-opus-5-6", "key", 0},
		{"openrouter", "anthropic/claude-opus-4.8", "key", 1},
		{"anthropic", "claude-opus-5-6", "sk-ant-oat01-made-up", -1},
		{"anthropic", "claude-haiku-4-5", "key", -1},
		{"openrouter", "anthropic/claude-haiku-4.5", "key", -1},
		{"openai", "gpt-5.5", "key", -1},
	} {
		server := llmtest.Start()
		t.Cleanup(server.Close)
		key := func(context.Context) (string, error) { return c.key, nil }
		var registry providers.Registry
		registry.Reset(providers.Sources{
			Getenv:     func(string) string { return "" },
			Configured: []llm.Endpoint{{Name: c.provider, BaseURL: server.URL, Key: key}},
		})
		model, err := registry.Open(t.Context(), providers.ModelRef{Provider: c.provider, Model: c.model})
		testkit.Must(t, err)
		message := llm.Message{Role: llm.User, Parts: []llm.Part{llm.TextPart("hi")}}
		request := llm.Request{System: "be good", Effort: "high", Messages: []llm.Message{message}}
		reply, err := llm.Retry{Attempts: 1}.Complete(t.Context(), []llm.Model{model}, request, llm.Watcher{})
		testkit.Must(t, err)

		usage, err := model.Refresh(t.Context(), request, reply.Message)
		requests := server.Requests()
		if c.limit < 0 {
			if !errors.Is(err, llm.ErrNoRefresh) || len(requests) != 1 {
				t.Errorf("%v: %d requests, and the error %v", c, len(requests), err)
			}
			continue
		}
		if err != nil {
			t.Fatalf("%v: %v", c, err)
		}
		var first, second map[string]any
		testkit.Must(t, errors.Join(json.Unmarshal(requests[0].Body, &first), json.Unmarshal(requests[1].Body, &second)))
		want := maps.Clone(first)
		want["max_tokens"] = c.limit
		delete(want, "max_completion_tokens")
		if c.limit == 0 {
			delete(want, "stream")
		}
		if !reflect.DeepEqual(second, want) || usage.Cost == 0 || !model.Info().Metered {
			t.Errorf("%v: used %+v for\n%s\nafter\n%s", c, usage, requests[1].Body, requests[0].Body)
		}
	}
}

func TestAGatewayIsMeteredOnlyIfItsPriceIsGiven(t *testing.T) {
	var registry providers.Registry
	registry.Reset(providers.Sources{Getenv: func(string) string { return "" }, Configured: []llm.Endpoint{
		{Name: "flat", BaseURL: "http://127.0.0.1:1"},
		{Name: "priced", BaseURL: "http://127.0.0.1:1", Price: &llm.Price{Input: 5}},
	}})
	for provider, want := range map[string]bool{"flat": false, "priced": true, "codex": false} {
		if got := registry.Info(providers.ModelRef{Provider: provider, Model: "claude-opus-5-6"}).Metered; got != want {
			t.Errorf("%s: metered is %v", provider, got)
		}
	}
}
