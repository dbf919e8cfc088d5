package llm_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrc/agent/llm"
)

// framed writes events as api sends them.
func framed(api llm.API, events ...string) string {
	if api == llm.APIOllama {
		return strings.Join(events, "\n") + "\n"
	}
	return sse(events...).Raw
}

// saying is an event that adds text, after opening(api).
func saying(api llm.API, said string) string {
	return fmt.Sprintf(map[llm.API]string{
		llm.APIChat:      `{"choices":[{"delta":{"content":%q}}]}`,
		llm.APIResponses: `{"type":"response.output_text.delta","delta":%q}`,
		llm.APIMessages:  `{"type":"content_block_delta","index":0,"delta":{"text":%q}}`,
		llm.APIOllama:    `{"message":{"content":%q}}`,
		llm.APIGemini:    `{"candidates":[{"content":{"parts":[{"text":%q}]}}]}`,
	}[api], said)
}

func opening(api llm.API) string {
	if api == llm.APIMessages {
		return `{"type":"content_block_start","index":0,"content_block":{"type":"text"}}`
	}
	return "{}"
}

// ending is the event that says why the reply ends.
func ending(api llm.API, reason string) string {
	return fmt.Sprintf(map[llm.API]string{
		llm.APIChat:      `{"choices":[{"delta":{},"finish_reason":%q}]}`,
		llm.APIResponses: `{"type":"response.completed","response":{"status":%q}}`,
		llm.APIMessages:  `{"type":"message_delta","delta":{"stop_reason":%q}}`,
		llm.APIOllama:    `{"done":true,"done_reason":%q}`,
		llm.APIGemini:    `{"candidates":[{"finishReason":%q}]}`,
	}[api], reason)
}

func endingWith(api llm.API, reason string) step {
	return step{Raw: framed(api, opening(api), saying(api, "First I will"), ending(api, reason))}
}

// streaming serves head, and then tail over and over until the client goes. With no tail it drops the connection.
func streaming(t *testing.T, api llm.API, head, tail string, pause time.Duration) *talk {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, head)
		for http.NewResponseController(w).Flush() == nil && r.Context().Err() == nil {
			if tail == "" {
				panic(http.ErrAbortHandler)
			}
			_, _ = io.WriteString(w, tail)
			time.Sleep(pause)
		}
	}))
	t.Cleanup(server.Close)
	c := talkTo(t, endpointAt(api, server.URL))
	c.retry.Attempts = 1
	return c
}

func TestOnlyAKnownReasonEndsAReply(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		for reason, want := range map[string]llm.Stop{
			"STOP": llm.StopEnd, "eos": llm.StopEnd, "model_length": llm.StopLength, "MAX_TOKENS": llm.StopLength,
			"sensitive": llm.StopRefusal, "content_filter: RECITATION": llm.StopRefusal,
		} {
			equal(t, reason, start(t, api, endingWith(api, reason)).ask().Stop, want)
		}
		for _, reason := range []string{
			"insufficient_system_resource", "network_error", "abort", "pause_turn", "cancelled", "unload", "brand_new",
			"tool_calls", "function_call_filter: MALFORMED_FUNCTION_CALL",
		} {
			c := start(t, api, endingWith(api, reason))
			equal(t, "the answer after "+reason, c.ask().Message.Text(), "done")
			contains(t, c.waits[0].Err, reason)
		}
	})
}

func TestResponsesThatDoNotComplete(t *testing.T) {
	t.Parallel()
	for _, last := range []string{
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"interrupted"}}}`,
		`{"type":"response.failed","response":{"error":null}}`,
	} {
		c := start(t, llm.APIResponses, sse(saying(llm.APIResponses, "First"), last))
		equal(t, last, c.ask().Message.Text(), "done")
	}
}

func TestChatWithNoFinishReason(t *testing.T) {
	t.Parallel()
	const usage = `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":1}}`
	const halfCall = `{"choices":[{"delta":{"tool_calls":[{"function":{"name":"read","arguments":"{"}}]}}]}`
	four := saying(llm.APIChat, "four")
	for name, test := range map[string]struct {
		step step
		want string
	}{
		"usage and [DONE]": {sse(four, usage, "[DONE]"), "four"},
		"no usage":         {sse(four, "[DONE]"), "done"},
		"no [DONE]":        {sse(four, usage), "done"},
		"text after usage": {sse(four, usage, four, "[DONE]"), "done"},
		"half a call":      {sse(four, halfCall, usage, "[DONE]"), "done"},
	} {
		equal(t, name, start(t, llm.APIChat, test.step).ask().Message.Text(), test.want)
	}
}

func TestAFinishedReplyCountsHoweverItsStreamEnds(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		whole := endingWith(api, "stop").Raw
		held := streaming(t, api, whole, "\n", 10*time.Millisecond)
		held.retry.Stall = time.Second
		for name, c := range map[string]*talk{
			"dropped":             streaming(t, api, whole, "", 0),
			"dropped in an event": streaming(t, api, whole+`data: {"usa`, "", 0),
			"held open":           held,
		} {
			equal(t, name, c.ask().Message.Text(), "First I will")
		}
	})
}

func TestKeepAlivesDoNotHoldARequestForEver(t *testing.T) {
	t.Parallel()
	var group sync.WaitGroup // all at once, since they only wait
	for _, api := range apis() {
		for i, ping := range []string{": ping\n\n", framed(api, `{"type":"ping"}`), framed(api, saying(api, "")), " "} {
			test := func(t *testing.T) {
				c := streaming(t, api, framed(api, opening(api), saying(api, "First")), ping, 10*time.Millisecond)
				c.retry.Stall = 300 * time.Millisecond
				contains(t, c.fail(llm.ErrTransient), "arrived for")
			}
			group.Go(func() { t.Run(string(api)+strconv.Itoa(i), test) })
		}
	}
	group.Wait()
}

func TestAnEndlessReplyIsEnded(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20)
	for _, test := range []struct {
		api   llm.API
		event string
	}{
		{llm.APIChat, saying(llm.APIChat, strings.Repeat(" ", 1<<20))},
		{llm.APIChat, `{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"` + long + `"}}]}}]}`},
		{llm.APIChat, `{"choices":[{"delta":{"reasoning_details":[{}` + strings.Repeat(",{}", 1000) + `]}}]}`},
		{llm.APIMessages, `{"type":"content_block_delta","delta":{"signature":"` + long + `"}}`},
		{llm.APIResponses, `{"type":"response.output_item.done","item":{"encrypted_content":"` + long + `"}}`},
		{llm.APIGemini, `{"candidates":[{"content":{"parts":[{"thoughtSignature":"` + long + `"}]}}]}`},
		{llm.APIOllama, `{"message":{"thinking":"` + long + `"}}`},
	} {
		c := streaming(t, test.api, framed(test.api, opening(test.api)), framed(test.api, test.event), 0)
		_, err := c.retry.Complete(t.Context(), []llm.Model{c.model()}, c.request, llm.Watcher{})
		contains(t, err, "holds more than 8 MiB")
	}
}

func TestFieldsOfAnUnexpectedTypeArePassedOver(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		const odd = `{"type":"news","delta":{"text":1},"index":"a","item":7,"message":"hi","choices":"none","usage":[],"done":0,"candidates":{}}`
		mixed := `{"usage":"none","eval_count":{},"item":{"summary":1},` + saying(api, "b")[1:]
		events := framed(api, opening(api), saying(api, "a"), odd, `{"delta":[1]}`, "ping", mixed, ending(api, "stop"))
		c := start(t, api, step{Raw: events})
		equal(t, "text", c.ask().Message.Text(), "ab")

		c = start(t, api, step{Raw: framed(api, opening(api), saying(api, "lost")[:20], ending(api, "stop"))})
		equal(t, "after an event that is not JSON", c.ask().Message.Text(), "done")
	})
}

func TestAGarbledCallIsTriedAgain(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		groq := object{"code": "tool_use_failed", "type": "invalid_request_error", "failed_generation": "prompt is too long"}
		if api == llm.APIOllama {
			groq = object{"message": "error parsing tool call: raw='{signature'"}
		}
		c := start(t, api, step{Status: 400, Error: groq}, step{Text: "a b", Chunk: 1, Error: groq})
		equal(t, "text", c.ask().Message.Text(), "done")
	})
	c := start(t, llm.APIChat, sse(`{"choices":[{"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`))
	equal(t, "behind OpenRouter", c.ask().Message.Text(), "done")
}

func TestARefusalGivesItsReasonAndIsNotRetried(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		refusal := map[llm.API]string{
			llm.APIChat:      `{"choices":[{"delta":{"refusal":"not\nthat"},"finish_reason":"stop"}]}`,
			llm.APIResponses: `{"type":"response.completed","response":{"output":[{"type":"message","content":[{"refusal":"not that"}]}]}}`,
			llm.APIMessages:  `{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"not\u001bthat."}}}`,
		}[api]
		c := start(t, api, step{Raw: framed(api, cmp.Or(refusal, ending(api, "refusal: not that")))})
		contains(t, c.ask().Refusal(), "refused to answer", "not that")

		for _, status := range []int{0, 400, 403} {
			c = start(t, api, step{Status: status, Text: "a b", Chunk: 1, Error: "Your input was flagged for violence"})
			c.add(user(image(png)))
			contains(t, c.fail(llm.ErrRefused), "violence")
			c.wantRequests(1)
		}
	})
}

func TestTheServiceSaysWhetherAndWhenToRetry(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api, step{Status: 400, Headers: map[string]string{"x-should-retry": "true"}},
			step{Text: "a b", Chunk: 1, Error: "Rate limit reached. Please try again in 21ms."},
			step{Text: "ok"}, step{Status: 503, Headers: map[string]string{"x-should-retry": "false"}})
		equal(t, "text", c.ask().Message.Text(), "ok")
		equal(t, "wait", c.waits[1].Delay, 21*time.Millisecond)
		contains(t, c.fail(llm.ErrTransient), "HTTP 503")
		c.wantRequests(4)
	})
}

func TestNoRoomForAReplyIsAnOverflow(t *testing.T) {
	t.Parallel()
	contains(t, start(t, llm.APIChat, sse(ending(llm.APIChat, "model_context_window_exceeded"))).fail(llm.ErrOverflow), "no room")
	contains(t, start(t, llm.APIChat, sse(ending(llm.APIChat, "length"), `{"usage":{"prompt_tokens":8192}}`)).fail(llm.ErrOverflow), "no room")
}
