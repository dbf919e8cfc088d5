package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

func TestConversation(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		const said, thought = "I will read <both> \"files\": 日本語\n", "Two files & one step."
		c := start(t, api,
			step{Text: said, Thinking: thought, Calls: reads("a", "b"), Chunk: 3},
			step{Text: "Done.", Quirks: []string{llmtest.Comments, llmtest.CRLF}})

		first := c.ask()
		equal(t, "text", first.Message.Text(), said)
		equal(t, "streamed", c.shown, map[llm.PartKind]string{llm.PartText: said, llm.PartReasoning: thought})
		equal(t, "calls", callsOf(first), []string{`read{"path":"a"}`, `read{"path":"b"}`})
		equal(t, "author", first.Message.Author, string(api)+"/m")
		equal(t, "stop", first.Stop, llm.StopEnd)
		equal(t, "input tokens", first.Usage.Input, len(c.last().Body)/4)
		equal(t, "system", c.last().System, "Be brief.")
		equal(t, "tools", c.last().ToolNames, []string{"read"})
		contains(t, c.last().Header, testKey)

		equal(t, "second text", c.ask().Message.Text(), "Done.")
		equal(t, "results", c.last().ToolResults, []string{`result of {"path":"a"}`, `result of {"path":"b"}`})
		equal(t, "reasoning sent back", c.last().Reasoning, []string{thought})

		c.add(user(text("thanks")))
		c.ask()
		equal(t, "user texts", c.last().UserTexts, []string{"hello", "thanks"})
		c.wantNoPrefixBreak()
	})
}

// Not parallel: closing any httptest server drops the shared idle connections.
func TestConnectionIsReused(t *testing.T) {
	for _, api := range apis() {
		c := start(t, api, step{Calls: reads("a")}, step{Status: 500}, step{Calls: reads("b")})
		c.ask()
		c.ask()
		c.ask()
		equal(t, string(api)+" connections", c.server.Connections(), 1)
	}
}

func TestBareRequest(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		c.endpoint.Key, c.request = nil, llm.Request{System: " \n"}
		c.ask()
		equal(t, "credentials", c.last().Header.Get("Authorization")+c.last().Header.Get("X-Api-Key")+c.last().Header.Get("X-Goog-Api-Key"), "")
	})
}

func TestModels(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		ids, err := start(t, api).model().Provider.Models(t.Context())
		equal(t, "error", err, nil)
		equal(t, "models", ids, []string{llmtest.ModelID})
	})
}

func TestSeveralRequestsAtOnce(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		server := llmtest.StartFunc(func(r *llmtest.Request) step { return step{Text: r.UserTexts[0], Chunk: 1} })
		defer server.Close()
		c := talkTo(t, endpointAt(api, server.URL))
		models := []llm.Model{c.model()}
		var group sync.WaitGroup
		for _, word := range []string{"one", "two", "three", "four"} {
			group.Go(func() {
				request := llm.Request{Tools: c.request.Tools, Messages: []llm.Message{user(text(word))}}
				response, err := c.retry.Complete(t.Context(), models, request, llm.Watcher{})
				equal(t, "error", err, nil)
				equal(t, "echo", response.Message.Text(), word)
			})
		}
		group.Wait()
	})
}

func TestACallIsStreamedAsItIsWritten(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Calls: []llmtest.Call{{Name: "read", Args: object{"path": "a"}}}, Chunk: 1})
		var drafted string
		watcher := llm.Watcher{Delta: func(piece llm.Part) { drafted += piece.Name + piece.Args }}
		_, err := c.retry.Complete(t.Context(), []llm.Model{c.model()}, c.request, watcher)
		equal(t, "error", err, nil)
		if api != llm.APIOllama && api != llm.APIGemini { // these send a call only whole
			equal(t, "drafted", drafted, `read{"path":"a"}`)
		}
	})
}

func TestEachCallIsAnnouncedOnceItIsWhole(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		calls := []llmtest.Call{{Name: "read", Args: object{"path": "{a}"}}, {Name: "read", Args: object{"path": "b"}}}
		c := start(t, api, step{Calls: calls, Chunk: 1})
		var announced, made []string
		watcher := llm.Watcher{Call: func(call llm.Part) { announced = append(announced, call.Name+call.Args) }}
		response, err := c.retry.Complete(t.Context(), []llm.Model{c.model()}, c.request, watcher)
		equal(t, "error", err, nil)
		for _, call := range response.Message.Calls() {
			made = append(made, call.Name+call.Args)
		}
		equal(t, "calls", len(made), 2)
		equal(t, "announced", announced, made)
	})
}

func TestUsageAndCost(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		cache := object{"cached_tokens": 600, "cache_write_tokens": 300}
		c := start(t, api, step{Text: "ok", Usage: map[llm.API]object{
			llm.APIChat:      {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": cache, "cost": 9},
			llm.APIResponses: {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": cache},
			llm.APIMessages:  {"input_tokens": 100, "output_tokens": 50, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 300},
			llm.APIGemini:    {"promptTokenCount": 700, "cachedContentTokenCount": 600, "candidatesTokenCount": 20, "thoughtsTokenCount": 30},
			llm.APIOllama:    {"prompt_eval_count": 100, "eval_count": 50},
		}[api]})
		c.info.Price = &llm.Price{Input: 4, Output: 20, CacheRead: 1, CacheWrite: 5}
		want := llm.Usage{Input: 100, Output: 50, CacheRead: 600, CacheWrite: 300, Cost: 0.0035}
		if api == llm.APIOllama {
			want = llm.Usage{Input: 100, Output: 50, Cost: 0.0014}
		}
		if api == llm.APIGemini {
			want = llm.Usage{Input: 100, Output: 50, CacheRead: 600, Cost: 0.002}
		}
		equal(t, "usage", c.ask().Usage, want)
	})
}

func TestHeadersBodyAndMaxOutput(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		c.endpoint.Headers = map[string]string{"x-team": "core"}
		c.endpoint.MaxOutput = 777
		c.endpoint.Body = map[string]json.RawMessage{
			"seed": []byte("7"), "options": []byte(`{"top_k":3}`), "tools": []byte("null"), "messages": []byte("[]"), "input": []byte("[]"),
		}
		if api == llm.APIGemini { // it refuses a field that it does not know
			c.endpoint.Body = map[string]json.RawMessage{
				"generationConfig": []byte(`{"seed":7,"thinkingConfig":null}`), "tools": []byte("null"), "contents": []byte("[]"),
			}
		}
		c.ask()
		equal(t, "header", c.last().Header.Get("X-Team"), "core")
		contains(t, c.last().Body, `"seed":7`)
		equal(t, "removed", c.sent("tools"), "")
		equal(t, "history", c.last().UserTexts, []string{"hello"})
		contains(t, c.last().Body, map[llm.API]string{
			llm.APIChat: `"max_tokens":777`, llm.APIResponses: `"max_output_tokens":777`, llm.APIMessages: `"max_tokens":777`,
			llm.APIGemini: `"generationConfig":{"maxOutputTokens":777,"seed":7}`,
			llm.APIOllama: `"options":{"num_ctx":1048576,"num_predict":777,"top_k":3}`,
		}[api])
	})
}

func TestEveryEffortIsAccepted(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		for _, c.modelID = range []string{"m", "claude-opus-4-8", "claude-fable-5", "claude-haiku-4-5", "gpt-oss:20b"} {
			for _, c.request.Effort = range llm.Efforts() {
				if _, err := c.try(); err != nil {
					t.Errorf("%s at %s: %v", c.modelID, c.request.Effort, err)
				}
			}
		}
	})
}

func TestCutOffCallIsDropped(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		for _, args := range []string{`{"path":"hal`, `{"path":"closed by the server"}`} {
			c := start(t, api, step{Text: "Reading.", Calls: append(reads("a"), llmtest.Call{Name: "read", Args: args}), Finish: "length"},
				step{Thinking: "hm", Calls: reads("only"), Finish: "length"})
			response := c.ask()
			equal(t, "stop", response.Stop, llm.StopLength)
			equal(t, "calls", callsOf(response), []string{`read{"path":"a"}`})
			equal(t, "calls of the second", callsOf(c.ask()), nil)
			c.ask()
			c.wantNoPrefixBreak()
		}
	})
}

func TestRefusalRunsNoCall(t *testing.T) {
	for _, api := range []llm.API{llm.APIChat, llm.APIResponses, llm.APIMessages} {
		response := start(t, api, step{Calls: reads("a"), Finish: "refusal"}).ask()
		equal(t, "stop", response.Stop, llm.StopRefusal)
		equal(t, "calls", callsOf(response), nil)
	}
}

func TestArgumentsThatAreNotJSON(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Calls: []llmtest.Call{{Name: "read", Args: `{path: a`}, {Name: "no such.tool", Args: ""}}})
		equal(t, "calls", callsOf(c.ask()), []string{"read{path: a", "no such.tool{}"})
		c.ask()
		equal(t, "results", c.last().ToolResults, []string{"result of {path: a", "result of {}"})
	})
}

func TestEmptyReply(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{}, step{Text: " \n"}, step{Thinking: "only thought"})
		for range 4 {
			c.ask()
			c.add(user(text("again")))
		}
		equal(t, "user texts", c.last().UserTexts, []string{"hello\n\nagain\n\nagain\n\nagain"})
		c.wantNoPrefixBreak()
	})
}

func TestReasoningGoesOnlyToItsAuthor(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Thinking: "secret", Calls: reads("a"), Quirks: []string{llmtest.ExtraContent, llmtest.ReasoningDetails}})
		c.ask()
		c.modelID = "another"
		c.ask()
		equal(t, "sent to another", c.last().Reasoning, nil)
		c.modelID = ""
		c.ask()
		equal(t, "sent on switching back", c.last().Reasoning, []string{"secret"})
	})
}

func TestRefusedReasoningDoesNotPoison(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Thinking: "old", Calls: reads("a")},
			step{Status: 400, Error: "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."},
			step{Thinking: "new", Calls: reads("b")})
		c.ask()
		c.ask()
		recovered := c.last()
		c.ask()
		c.wantRequests(4)
		equal(t, "reasoning", c.last().Reasoning, []string{"new"})
		equal(t, "extends", c.last().Extends(recovered), true)
	})
}

func TestImages(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		c.add(user(image(png+"1")), assistant(call("a", "read", "{}"), call("b", "read", "{}")),
			user(result("a", "a picture"), image(png+"2")), user(result("b", "text"), image("<svg/>")))
		c.ask()
		equal(t, "images", c.last().Images, [][]byte{[]byte(png + "1"), []byte(png + "2")})
		contains(t, c.last().UserTexts, "Image returned by call b", "it is not PNG")
		equal(t, "labelled", strings.Contains(c.last().UserTexts[1], "Image returned by call a"), api != llm.APIGemini)
	})
}

func TestRefusedImageDoesNotPoison(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		for _, refusal := range []step{
			{Status: 400, Error: "Could not process that"},
			{Status: 413},
			{Status: 404, Error: "No endpoints found that support image input"},
			{Status: 500, Error: "image input is not supported"},
		} {
			c := start(t, api, refusal)
			c.retry.Attempts = 1
			c.add(user(image(png + "bad")))
			c.ask()
			contains(t, c.waits[0].Err, "leaving out the image")
			contains(t, c.last().UserTexts, "the provider refused it")
			recovered := c.last()

			c.add(user(image(png + "good")))
			c.ask()
			c.wantRequests(3)
			equal(t, "images", c.last().Images, [][]byte{[]byte(png + "good")})
			equal(t, "extends", c.last().Extends(recovered), true)

			c.modelID = "another"
			c.ask()
			equal(t, "images for another model", len(c.last().Images), 2)
		}
	})
}

func TestAwkwardSchemas(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		for i, schema := range []string{
			``, `null`, `true`, `{"type":`, `{}`, `{"type":["object","null"],"properties":null,"required":null}`,
			`{"anyOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":{"type":"array"}}}]}`,
			`{"type":"object","properties":{"$filter":{"type":"string"},"any":true,"pair":{"type":"array","items":[true],"required":true}}}`,
		} {
			c.request.Tools = append(c.request.Tools, llm.Tool{Name: strings.Repeat("t", i+1), Schema: []byte(schema)})
		}
		want := len(c.request.Tools)
		c.request.Tools = append(c.request.Tools, llm.Tool{Name: "read"}, llm.Tool{Name: "not valid"})
		c.ask()
		c.ask()
		equal(t, "tools", len(c.last().ToolNames), want)
		c.wantNoPrefixBreak()
	})
}

func TestBrokenStreamIsRetried(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		// The events that come before the one which finishes the reply.
		events := map[llm.API]int{llm.APIChat: 5, llm.APIResponses: 8, llm.APIMessages: 10, llm.APIOllama: 3, llm.APIGemini: 3}[api]
		for cut := 1; cut <= events; cut++ {
			for _, quirks := range [][]string{nil, {llmtest.CleanCut}} {
				c := start(t, api, step{Text: "The first, lost answer", Calls: reads("x"), Cut: cut, Quirks: quirks}, step{Text: "whole"})
				response := c.ask()
				if response.Message.Text() != "whole" || c.shown[llm.PartText] != "whole" || len(callsOf(response)) > 0 {
					t.Errorf("cut after %d %v: got %+v, shown %q", cut, quirks, response.Message, c.shown)
				}
			}
		}
	})
}

func TestErrorInsideStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		busy := step{Text: strings.Repeat("word ", 20), Error: "Overloaded", Quirks: []string{llmtest.Comments}}
		c := start(t, api, busy, step{Text: "a b c", Chunk: 1, Error: "Your input exceeds the context window"})
		contains(t, c.fail(llm.ErrOverflow), "Your input exceeds")
		contains(t, c.waits[0].Err, "Overloaded")
	})
}

func TestCancelEndsTheStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Text: strings.Repeat("word ", 40), Stall: 600})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := c.retry.Complete(ctx, slices.Repeat([]llm.Model{c.model()}, 2), c.request, llm.Watcher{Delta: func(llm.Part) { cancel() }})
		equal(t, "cancelled", errors.Is(err, context.Canceled), true)
		c.wantRequests(1)
	})
}
