package llm_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentrc/agent/llm"
)

// longHistory has pairs of a call and its result, about 400 bytes a pair when sent.
func longHistory(messages int) []llm.Message {
	history := []llm.Message{user(text("Read every file."))}
	for i := range messages / 2 {
		id := fmt.Sprintf("call_%024d", i)
		history = append(history, assistant(call(id, "read", fmt.Sprintf(`{"path":"src/file%d.go"}`, i))), user(result(id, strings.Repeat("\tsome line of code\n", 8))))
	}
	return history
}

func BenchmarkRepair(b *testing.B) {
	request := llm.Request{Messages: longHistory(400)}
	for b.Loop() {
		llm.Repair(request, "p/m")
	}
}

// BenchmarkStep is a whole step over loopback: repair, encoding, HTTP and a
// short reply, with the server's time included.
func BenchmarkStep(b *testing.B) {
	replies := map[llm.API]string{
		llm.APIChat:      `data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}`,
		llm.APIResponses: `data: {"type":"response.completed"}`,
		llm.APIMessages:  `data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}`,
		llm.APIGemini:    `data: {"candidates":[{"finishReason":"STOP"}]}`,
		llm.APIOllama:    `{"done":true}`,
	}
	for _, api := range apis() {
		for _, messages := range []int{0, 400, 4000} {
			b.Run(fmt.Sprint(api, "/", messages), func(b *testing.B) {
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					_, _ = io.WriteString(w, replies[api])
				}))
				defer server.Close()
				c := talkTo(b, endpointAt(api, server.URL))
				c.request.Messages = longHistory(messages)
				c.request.System = strings.Repeat("A line of the system prompt.\n", 100)
				for i := range 10 {
					c.request.Tools = append(c.request.Tools, llm.Tool{Name: fmt.Sprint("tool", i), Description: strings.Repeat("word ", 40),
						Schema: fmt.Appendf(nil, `{"type":"object","properties":{"a":{"type":"string","description":%q}}}`, strings.Repeat("word ", 50))})
				}
				models := []llm.Model{c.model()}
				for b.Loop() {
					if _, err := c.retry.Complete(b.Context(), models, c.request, llm.Watcher{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
