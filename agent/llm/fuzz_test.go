package llm_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

// sendOn checks that the strict server takes the history.
func sendOn(t *testing.T, api llm.API, history ...llm.Message) {
	c := start(t, api)
	c.add(history...)
	c.ask()
}

// Any bytes give one safe line of error, or a reply that can be logged and sent back.
func FuzzStream(f *testing.F) {
	f.Add(uint8(0), sse(`{"choices":[{"delta":{"content":"a","reasoning":"r","reasoning_details":[{"type":"reasoning.text","text":"r"}],"tool_calls":[{"index":0,"id":"c","function":{"name":"read","arguments":"{"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"}"}}]},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":1,"cost":1}}`, "[DONE]").Raw)
	f.Add(uint8(1), sse(`{"type":"response.output_text.delta","delta":"a"}`, `{"type":"response.output_item.done","item":{"type":"message","content":[{"text":"a"}]}}`,
		`{"type":"response.completed","response":{"output":[{"type":"function_call","call_id":"c","name":"read","arguments":"{}"},null],"usage":{"input_tokens":9}}}`).Raw)
	f.Add(uint8(2), sse(`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c","name":"read","input":{}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{}"}}`, `{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":9}}`).Raw)
	f.Add(uint8(3), `{"message":{"content":"a","thinking":"r","tool_calls":[{"function":{"name":"read","arguments":{}}}]},"done":true,"eval_count":9}`)
	f.Add(uint8(4), geminiSays(geminiStop, `{"text":"r","thought":true}`, `{"text":"a","thoughtSignature":"s"}`, `{"functionCall":{"name":"read","args":{}}}`).Raw)
	f.Add(uint8(0), ": ping\r\nevent: error\r\n"+sse(`{"error":{"message":"a\n\u001b","code":429,"metadata":{"raw":"x"}}}`).Raw)
	f.Add(uint8(0), sse(`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":-9,"completion_tokens":-9,"total_tokens":-99,"cost":-1}}`).Raw)
	f.Fuzz(func(t *testing.T, n uint8, stream string) {
		api := apis()[int(n)%len(apis())]
		c := start(t, api, step{Raw: stream})
		c.retry.Attempts = 1
		response, err := c.try()
		if err != nil {
			if _, ours := errors.AsType[*llm.Error](err); !ours || strings.ContainsAny(err.Error(), "\r\n\x1b") {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		if u := response.Usage; min(u.Input, u.Output, u.CacheRead, u.CacheWrite) < 0 || u.Cost < 0 {
			t.Errorf("the usage is %+v", u)
		}
		reply := throughLog(t, response.Message)
		reply.Author = "another/model" // the server takes only signatures of its own
		sendOn(t, api, reply)
	})
}

// Any history is repaired into a valid request, which the next one extends.
func FuzzRepair(f *testing.F) {
	seed, _ := json.Marshal([]llm.Message{
		user(result("a", "early"), image(png)), assistant(text(" "), call("a", "read", `{"a":"\udc00"}`), call("a", "a b", "{")),
		user(result("a", ""), image("junk"), text("x")), assistant(llm.Part{Kind: llm.PartReasoning, Text: "r"}), {Role: "system"},
	})
	for n := range apis() {
		f.Add(uint8(n), seed)
	}
	f.Fuzz(func(t *testing.T, n uint8, logged []byte) {
		var history []llm.Message
		if json.Unmarshal(logged, &history) != nil {
			t.Skip()
		}
		c := start(t, apis()[int(n)%len(apis())], step{Calls: []llmtest.Call{{Name: "read"}}})
		c.add(history...)
		c.ask()
		c.ask()
		c.wantNoPrefixBreak()
	})
}
