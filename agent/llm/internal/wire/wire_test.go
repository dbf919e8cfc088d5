package wire

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm"
)

func refusal(status int, header http.Header, body string) *llm.Error {
	return (&Exchange{client: &Client{}}).refusal(status, header, []byte(body))
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		kind   llm.ErrorKind
		says   string
	}{
		// OpenAI
		{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, llm.ErrQuota, "You exceeded"},
		{429, `{"error":{"message":"Rate limit reached","code":"rate_limit_exceeded"}}`, llm.ErrTransient, "Rate limit"},
		{429, `{"error":{"message":"Request too large for gpt-4o on tokens per min"}}`, llm.ErrOverflow, "too large"},
		{403, `{"error":{"message":"Project has no access to model","code":"model_not_found"}}`, llm.ErrModel, "no access"},
		{400, `{"error":{"message":"Could not be verified","code":"invalid_encrypted_content"}}`, llm.ErrReasoning, "verified"},
		{400, `{"detail":"Unsupported parameter: temperature"}`, llm.ErrRequest, "Unsupported parameter"},
		{0, `{"type":"error","code":"server_error","message":"Try again"}`, llm.ErrTransient, "Try again"},
		{0, `{"type":"response.failed","response":{"error":{"code":"subscription_sharing_usage_limit_exceeded","message":"Used up"}}}`, llm.ErrQuota, "Used up"},
		{0, `{"type":"response.failed","response":{"instructions":"prompt is too long","error":{"code":"invalid_prompt","message":"No"}}}`, llm.ErrRequest, "No"},
		// Anthropic
		{400, `{"type":"error","error":{"message":"Your credit balance is too low"}}`, llm.ErrQuota, "credit balance"},
		{429, `{"type":"error","error":{"message":"Capped","details":{"error_code":"enforced_spend_limit_reached"}}}`, llm.ErrQuota, "Capped"},
		{0, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, llm.ErrTransient, "Overloaded"},
		// Google
		{400, `[{"error":{"code":400,"message":"API key not valid."}}]`, llm.ErrAuth, "API key not valid"},
		{429, `[{"error":{"message":"You exceeded your current quota","details":[{"violations":[{"quotaId":"RequestsPerMinute"}]}]}}]`, llm.ErrTransient, "quota"},
		{429, `[{"error":{"message":"You exceeded your current quota","details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}]`, llm.ErrQuota, "quota"},
		{400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`, llm.ErrOverflow, "token count"},
		// OpenRouter
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, llm.ErrOverflow, "error: prompt is too long"},
		{400, `{"error":{"message":"x/y is not a valid model ID"}}`, llm.ErrModel, "x/y"},
		{0, `{"id":"1","error":{"code":402,"message":"More credits"}}`, llm.ErrQuota, "More credits"},
		// Others
		{429, `{"error":{"code":"1113","message":"Insufficient balance or no resource package."}}`, llm.ErrQuota, "balance"},
		{429, `{"error":{"type":"exceeded_current_quota_error","message":"Suspended"}}`, llm.ErrQuota, "Suspended"},
		{429, `{"error":"Your team has either used all available credits or reached its limit."}`, llm.ErrQuota, "credits"},
		{400, `{"error":"Incorrect API key provided: xa***ab."}`, llm.ErrAuth, "Incorrect API key"},
		{400, `{"object":"error","message":"This model's maximum context length is 8 tokens"}`, llm.ErrOverflow, "This model's"},
		{404, `404 page not found`, llm.ErrModel, "page not found"},
		{500, strings.Repeat("é", 1000), llm.ErrTransient, "é…"},
	} {
		if got := refusal(test.status, nil, test.body); got.Kind != test.kind || !strings.Contains(got.Message, test.says) || strings.Contains(got.Message, "{") {
			t.Errorf("%d %s: got %s %q, want %s %q", test.status, test.body, got.Kind, got.Message, test.kind, test.says)
		}
	}
}

func TestTooLongInAnyWording(t *testing.T) {
	for want, messages := range map[bool][]string{
		true: {
			"Input is too long for requested model.", "Prompt too long", "Prompt exceeds max length",
			"Your request exceeded model token limit: 1000", "context window exceeds limit",
			"The input (2000 tokens) is longer than the model's context length (1000 tokens).",
			"Range of input length should be [1, 1000]", "prompt token count of 2000 exceeds the limit of 1000",
			"litellm.ContextWindowExceededError", "Input length 2000 exceeds the maximum allowed input length of 1000",
			"input length and `max_tokens` exceed context limit: 9 + 9 > 10", "the request exceeds the context",
			"`inputs` tokens + `max_new_tokens` must be <= 4096", "This model's maximum prompt length is 8",
			"Prompt has 9 tokens, but the configured context size is 8", "Please reduce the length of the messages",
			"tokens to keep is greater than the context length", "Too many input tokens", "request_too_large",
			"decoded body exceeds 500 bytes", "The conversation is too long", "Total tokens (9) exceed the limit (8)",
			"The decoder prompt (length 9) is longer than the maximum model length of 8",
			"The context window is full", "The input does not fit in the model's context window", "Context limit reached",
		},
		false: {
			"context deadline exceeded", "context deadline reached", "The request took too long", "max_tokens must be at most 8192",
			"max_tokens: 9 > 8, which is the maximum allowed number of output tokens",
			"max_tokens exceeds the model token limit", "Invalid 'input[2].call_id': string too long. Expected maximum length 64",
			"Invalid 'tools': array too long", "image exceeds 5 MB maximum", "Unknown parameter: context_length",
			"Throttling error: Too many tokens, please wait", "Input should be a valid string",
			"This would exceed the rate limit of 30,000 input tokens per minute. Reduce the prompt length",
		},
	} {
		for _, message := range messages {
			body := `{"error":{"type":"invalid_request_error","message":` + strconv.Quote(message) + `}}`
			if kind := refusal(400, nil, body).Kind; (kind == llm.ErrOverflow) != want {
				t.Errorf("%q is taken for %s", message, kind)
			}
		}
	}
}

func TestARateLimitIsNotCalledASmallWindow(t *testing.T) {
	for _, status := range []int{0, 413, 429} {
		got := refusal(status, nil, `{"error":{"message":"Request too large for m on tokens per minute (TPM): Limit 8"}}`)
		if got.Kind != llm.ErrOverflow || !got.PerMinute || strings.Contains(got.Error(), "window") {
			t.Errorf("%d: got %+v", status, *got)
		}
	}
}

func FuzzRefusal(f *testing.F) {
	f.Add(429, `{"error":{"message":"try again in 99999999999999999999999h9999999999day","retry_after":1}}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		if got := refusal(status, nil, body); got.Kind == "" || got.RetryAfter < 0 || got.RetryAfter > longestWait {
			t.Errorf("%d %q: got %+v", status, body, *got)
		}
	})
}

func TestRetryAfter(t *testing.T) {
	const date = "Mon, 02 Jan 2006 15:04:05 GMT"
	for _, test := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"1.5"}}, "", 1500 * time.Millisecond},
		{http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"1200"}}, "", 1200 * time.Millisecond},
		{http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:35 GMT"}, "Date": {date}}, "", 30 * time.Second},
		{http.Header{"Retry-After": {date}}, "", 0},
		{http.Header{"Retry-After": {"1e300"}}, "", 365 * 24 * time.Hour},
		{http.Header{"Retry-After": {"-5"}, "Retry-After-Ms": {"NaN"}}, "", 0},
		{nil, `[{"error":{"details":[{"links":[]},{"retryDelay":"34s"}]}}]`, 34 * time.Second},
		{nil, `{"error":{"message":"Please try again in 1m2.5s. 3 more"}}`, 62500 * time.Millisecond},
		{nil, `{"error":{"message":"Try again in 20ms."}}`, 20 * time.Millisecond},
		{nil, `{"error":{"message":"Please retry after 7 seconds."}}`, 7 * time.Second},
		{nil, `{"error":{"message":"Try again in 2 minutes"}}`, 2 * time.Minute},
		{nil, `{"error":{"message":"Busy","retry_after":4}}`, 4 * time.Second},
		{nil, `{"error":{"message":"Busy","headers":{"retry-after-ms":"250"}}}`, 250 * time.Millisecond},
		{nil, `{"error":{"message":"Try again in a while, or call 555"}}`, 0},
		{http.Header{"Retry-After": {"2"}}, "Try again in 9s", 2 * time.Second},
	} {
		if got := refusal(429, test.header, test.body).RetryAfter; got != test.want {
			t.Errorf("%v %s: got %s, want %s", test.header, test.body, got, test.want)
		}
	}
}

func TestConfiguredHeadersAreMasked(t *testing.T) {
	x := &Exchange{client: &Client{Endpoint: llm.Endpoint{Headers: map[string]string{"Authorization": "Bearer header-secret"}}}}
	if got := x.refusal(401, nil, []byte("bad token header-secret")).Message; got != "bad token [hidden]" {
		t.Errorf("got %q", got)
	}
}

func TestSchema(t *testing.T) {
	const sound = `{"type":"object","required":["z"],"properties":{"z":{"type":"string"},"a":{"anyOf":[{"type":"array","items":{}},{"type":"null"}]}},"additionalProperties":false}`
	for schema, want := range map[string]string{
		sound: sound,
		``:    `{"properties":{},"type":"object"}`,
		`{"$schema":"draft-07","type":"object","properties":{"z":{},"a":{}}}`: `{"properties":{"z":{},"a":{}},"type":"object"}`,

		`{"oneOf":[{"properties":{"k":{"const":1},"a":{}},"required":["k","a"]},{"properties":{"k":{"const":2}},"required":["k"]}]}`: `{"properties":{"a":{},"k":{"anyOf":[{"const":1},{"const":2}]}},"required":["k"],"type":"object"}`,

		`{"$ref":"#/$defs/A","$defs":{"A":{"allOf":[{"$ref":"#/$defs/A"}],"properties":{"a":{}},"required":["a"]}}}`: `{"$defs":{"A":{"allOf":[{"$ref":"#/$defs/A"}],"properties":{"a":{}},"required":["a"]}},"properties":{"a":{}},"required":["a"],"type":"object"}`,

		`{"properties":{"items":{"anyOf":[{"type":"array"},{"minimum":0,"exclusiveMinimum":true}]},"required":true}}`: `{"properties":{"items":{"anyOf":[{"items":{},"type":"array"},{"minimum":0}]},"required":{}},"type":"object"}`,

		`{"properties":{"$top":{}},"required":["$top"],"additionalProperties":false}`: `{"description":"Also takes these properties: {\"$top\":{}}","properties":{},"required":[],"type":"object"}`,
	} {
		if got := string(new(Client).Schema(llm.Tool{Schema: []byte(schema)})); got != want {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"anyOf":[{"$ref":"#/$defs/A"},true],"$defs":{"A":{"properties":{"a b":{"type":"array","items":[1]}}}}}`)
	f.Fuzz(func(t *testing.T, schema string) {
		adapted := new(Client).Schema(llm.Tool{Schema: []byte(schema)})
		if root := objectOf(adapted); string(root["type"]) != `"object"` || objectOf(root["properties"]) == nil || root["anyOf"] != nil {
			t.Errorf("%q became %s", schema, adapted)
		}
	})
}

func TestAQuotedAddressKeepsItsSecrets(t *testing.T) {
	endpoint := llm.Endpoint{BaseURL: "http://me:dummy-word@lab.test/v1?api-version=2026-01-01&code=dummy%2Fcode"}
	x := &Exchange{client: &Client{Endpoint: endpoint}}
	got := x.refusal(404, nil, []byte("No dummy-word at /v1?api-version=2026-01-01&code=dummy%2Fcode for dummy/code"))
	if want := "No [hidden] at /v1?api-version=2026-01-01&code=[hidden] for [hidden]"; got.Message != want {
		t.Errorf("got %q, want %q", got.Message, want)
	}
}
