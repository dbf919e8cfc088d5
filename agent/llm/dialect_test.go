package llm_test

import (
	"bytes"
	"strings"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

func TestChatCallQuirks(t *testing.T) {
	t.Parallel()
	for _, quirks := range [][]string{
		{llmtest.NoIndex}, {llmtest.SameIndex}, {llmtest.NoID}, {llmtest.StopWithCalls}, {llmtest.NoDone},
		{llmtest.NoIndex, llmtest.NoID}, {llmtest.SameIndex, llmtest.NoID},
	} {
		c := start(t, llm.APIChat, step{Calls: reads("a", "a", "b"), Chunk: 4, Quirks: quirks})
		equal(t, strings.Join(quirks, "+"), callsOf(c.ask()), []string{`read{"path":"a"}`, `read{"path":"a"}`, `read{"path":"b"}`})
		c.ask()
		equal(t, "results", c.last().ToolResults, []string{`result of {"path":"a"}`, `result of {"path":"a"}`, `result of {"path":"b"}`})
	}
}

func chatCalls(pieces ...string) step {
	var events []string
	for _, piece := range pieces {
		events = append(events, `{"error":null,"choices":[{"delta":{"tool_calls":[`+piece+`]}}]}`)
	}
	return sse(append(events, `{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`)...)
}

func TestChatCallPieces(t *testing.T) {
	t.Parallel()
	const open, more, whole = `"function":{"name":"f","arguments":"{\"n\":"}}`, `"function":{"name":"f","arguments":"1}"}}`, `"function":{"name":"f","arguments":"{\"n\":1}"}}`
	const rest, one = `"function":{"arguments":"1}"}}`, `f{"n":1}`
	for name, test := range map[string]struct {
		step step
		want []string
	}{
		"interleaved":           {chatCalls(`{"index":0,"id":"a",`+open, `{"index":1,"id":"b",`+open, `{"index":0,`+rest, `{"index":1,`+rest), []string{one, one}},
		"interleaved, by id":    {chatCalls(`{"id":"a",`+open, `{"id":"b",`+open, `{"id":"a",`+rest, `{"id":"b",`+rest), []string{one, one}},
		"id and name repeated":  {chatCalls(`{"id":"a",`+open, `{"id":"a",`+more, `{"id":"a","function":{"name":"f","arguments":""}}`), []string{one}},
		"name repeated":         {chatCalls(`{"index":0,`+open, `{"index":0,`+more), []string{one}},
		"a new id in each":      {chatCalls(`{"index":0,"id":"a",`+open, `{"index":0,"id":"b",`+rest), []string{one}},
		"one id for all calls":  {chatCalls(`{"id":"a",`+whole, `{"id":"a",`+open, `{"id":"a",`+rest), []string{one, one}},
		"arguments as JSON":     {chatCalls(`{"id":"a","function":{"name":"f","arguments":{"n":1}}}`), []string{one}},
		"an empty entry beside": {chatCalls(`{"index":0,`+whole, `{"index":1,"function":{"arguments":null}}`), []string{one}},
	} {
		equal(t, name, callsOf(start(t, llm.APIChat, test.step).ask()), test.want)
	}
}

func TestCallIDsAreUniqueInTheConversation(t *testing.T) {
	t.Parallel()
	same := chatCalls(`{"index":0,"id":"call_0","function":{"name":"f"}}`, `{"index":1,"id":"call_0","function":{"name":"f"}}`, `{"index":2,"id":"functions.f:0","function":{"name":"f"}}`)
	c := start(t, llm.APIChat, same, same)
	ids := map[string]bool{}
	for _, call := range append(c.ask().Message.Calls(), c.ask().Message.Calls()...) {
		ids[call.ID] = true
	}
	equal(t, "distinct ids", len(ids), 6)
	equal(t, "a sound id is kept", ids["call_0"], true)
}

func TestChatSendsReasoningBackAsItCame(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat, sse(
		`{"choices":[{"delta":{"reasoning":"bare"}}]}`, `{"choices":[{"delta":{"content":"a"},"finish_reason":"stop"}]}`))
	c.ask()
	c.ask()
	contains(t, c.last().Body, `"reasoning":"bare"`)

	c = start(t, llm.APIChat, sse(
		`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.summary","summary":"a","index":0}]}}]}`,
		`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.summary","summary":"b","index":0},{"type":"reasoning.encrypted","data":"X","index":0}]}}]}`,
		`{"choices":[{"delta":{"content":"a","reasoning_details":[{"type":"reasoning.encrypted","data":"Y","index":0}]},"finish_reason":"stop"}]}`))
	contains(t, c.ask().Message.Parts[0].Opaque,
		`[{"index":0,"summary":"ab","type":"reasoning.summary"},{"data":"X","index":0,"type":"reasoning.encrypted"},{"data":"Y",`)
}

func TestGoogleOnChat(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat, step{Calls: reads("a", "b"), Quirks: []string{llmtest.ExtraContent, llmtest.NoIndex},
		Usage: object{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}})
	c.endpoint.Name, c.modelID = "google", "gemini-3-pro"
	c.add(assistant(call("other", "read", "{}")), user(result("other", "made by another model")))
	equal(t, "output, with thinking", c.ask().Usage.Output, 105)
	c.ask()
	equal(t, "signatures", bytes.Count(c.last().Body, []byte(`"thought_signature":`)), 2)
	equal(t, "stand-ins", bytes.Count(c.last().Body, []byte("skip_thought")), 1)
}

func TestDeepSeekTakesAnotherModelsCalls(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat)
	c.endpoint.Quirks.NeedsReasoning = true
	c.add(assistant(call("other", "read", "{}")))
	c.ask()
	contains(t, c.last().Body, `"reasoning_content":""`)
}

func TestOpenRouterCost(t *testing.T) {
	t.Parallel()
	billed := step{Text: "ok", Usage: object{"prompt_tokens": 1000000, "cost": 0.25}}
	c := start(t, llm.APIChat, billed, billed)
	c.endpoint.Quirks.Bills, c.info.Price = true, &llm.Price{Input: 2}
	equal(t, "as billed", c.ask().Usage.Cost, 0.25)
	c.endpoint.Price = c.info.Price
	equal(t, "at the user's price", c.ask().Usage.Cost, 2)
}

func TestCacheMarks(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		api             llm.API
		provider, model string
		marks           int
	}{
		{llm.APIMessages, "anthropic", "claude-opus-4-8", 3},
		{llm.APIChat, "openrouter", "anthropic/claude-opus-4.8", 3},
		{llm.APIChat, "openrouter", "openai/gpt-5.6-sol", 0},
		{llm.APIChat, "custom", "bedrock/us.anthropic.claude-opus-4-8", 3},
	} {
		c := start(t, test.api, step{Calls: reads("first")}, step{Calls: reads("x", "previous")}, step{Calls: reads("y", "last")})
		c.endpoint.Name, c.modelID = test.provider, test.model
		for range 4 {
			c.ask()
		}
		c.wantNoPrefixBreak()
		const mark = `,"cache_control":{"type":"ephemeral"}`
		equal(t, test.provider+" marks", bytes.Count(c.last().Body, []byte(mark)), test.marks)
		if test.marks > 0 {
			contains(t, c.last().Body, `brief."`+mark, `previous\"}"`+mark, `last\"}"`+mark)
		}
	}
}

func TestEffortMapping(t *testing.T) {
	t.Parallel()
	const adaptive = `{"type":"adaptive","display":"summarized"}`
	some := llm.Info{Efforts: []string{"low", "high", "max"}, MaxOutput: 128000}
	for _, test := range []struct {
		api           llm.API
		model, effort string
		info          llm.Info
		field, want   string
	}{
		{llm.APIChat, "m", "", llm.Info{}, "reasoning_effort", ""},
		{llm.APIChat, "m", "xhigh", llm.Info{}, "reasoning_effort", `"xhigh"`},
		{llm.APIChat, "m", "medium", some, "reasoning_effort", `"high"`},
		{llm.APIChat, "m", "high", llm.Info{NoReasoning: true}, "reasoning_effort", ""},
		{llm.APIChat, "m", "", some, "reasoning_effort", ""},
		{llm.APIResponses, "m", "", llm.Info{}, "reasoning", ""},
		{llm.APIResponses, "m", "", some, "reasoning", `{"effort":"high","summary":"auto"}`},
		{llm.APIResponses, "m", "none", llm.Info{}, "reasoning", `{"effort":"none"}`},
		{llm.APIResponses, "m", "minimal", some, "reasoning", `{"effort":"low","summary":"auto"}`},
		{llm.APIMessages, "claude-opus-4-8", "", some, "thinking", adaptive},
		{llm.APIMessages, "claude-opus-4-8", "", some, "output_config", ""},
		{llm.APIMessages, "anthropic/claude-haiku-4.5", "", some, "thinking", `{"type":"enabled","budget_tokens":4096}`},
		{llm.APIMessages, "m", "", llm.Info{}, "thinking", ""},
		{llm.APIMessages, "m", "", llm.Info{}, "max_tokens", "32000"},
		{llm.APIMessages, "claude-opus-4-8", "", some, "max_tokens", "128000"},
		{llm.APIMessages, "claude-opus-4-8", "high", some, "max_tokens", "128000"},
		{llm.APIMessages, "claude-opus-4-8", "high", some, "thinking", adaptive},
		{llm.APIMessages, "claude-opus-4-6", "xhigh", some, "output_config", `{"effort":"max"}`},
		{llm.APIMessages, "claude-opus-5-5", "none", some, "thinking", adaptive},
		{llm.APIMessages, "claude-fable-5", "none", llm.Info{}, "output_config", `{"effort":"low"}`},
		{llm.APIMessages, "claude-haiku-4-5", "none", llm.Info{}, "thinking", `{"type":"disabled"}`},
		{llm.APIMessages, "claude-haiku-4-5", "medium", llm.Info{}, "thinking", `{"type":"enabled","budget_tokens":4096}`},
		{llm.APIMessages, "claude-sonnet-4-20250514", "max", llm.Info{}, "thinking", `{"type":"enabled","budget_tokens":16000}`},
		{llm.APIOllama, "qwen3", "", llm.Info{}, "think", ""},
		{llm.APIOllama, "qwen3", "none", llm.Info{}, "think", "false"},
		{llm.APIOllama, "qwen3", "low", llm.Info{}, "think", "true"},
		{llm.APIOllama, "gpt-oss:20b", "max", llm.Info{}, "think", `"high"`},
	} {
		c := start(t, test.api)
		c.modelID, c.request.Effort, c.info = test.model, test.effort, test.info
		c.ask()
		equal(t, string(test.api)+" "+test.model+" at "+test.effort+": "+test.field, c.sent(test.field), test.want)
	}
}

func TestOutputLimitOfOpenAIsReasoningModels(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat)
	c.modelID, c.endpoint.MaxOutput = "gpt-5.5", 500
	c.ask()
	equal(t, "limit", c.sent("max_completion_tokens"), "500")
}

func TestRedactedThinkingGoesBack(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIMessages, step{Thinking: "open", Calls: reads("a"), Quirks: []string{llmtest.Redacted}})
	c.ask()
	c.ask()
	equal(t, "reasoning", c.last().Reasoning, []string{"open", llmtest.Redacted})
}

func TestResponsesKeepsItemsAndStoresNothing(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIResponses, step{Thinking: "plan", Text: "Reading.", Calls: reads("a")})
	c.ask()
	c.ask()
	equal(t, "store", c.sent("store"), "false")
	contains(t, c.sent("input"), `"encrypted_content":"`, `"id":"rs_`, `"id":"msg_`, `"phase":"commentary"`, `"id":"fc_`)
}

func TestChatGPTPlan(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIResponses, step{Thinking: "plan", Calls: reads("a")})
	c.endpoint.ChatGPT, c.endpoint.Key, c.endpoint.MaxOutput = true, keyOf(llmtest.ChatGPTKey), 500
	c.ask()
	c.ask()
	equal(t, "tools", c.last().ToolNames, []string{"read"})
	equal(t, "session", `"`+c.last().Header.Get("Session-Id")+`"`, c.sent("prompt_cache_key"))
	c.wantNoPrefixBreak()
	ids, err := c.model().Provider.Models(t.Context())
	equal(t, "error", err, nil)
	equal(t, "models", ids, []string{llmtest.ModelID})
}

func TestOllama(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIOllama, step{Status: 400, Error: `"m" does not support thinking`})
	c.endpoint.ContextWindow, c.endpoint.KeepAlive, c.request.Effort = 512, "-1", "high"
	c.ask()
	equal(t, "think", c.sent("think"), "")
	equal(t, "keep_alive", c.sent("keep_alive"), `"-1s"`)
	equal(t, "shift", c.sent("shift"), "false")
	c.add(user(text(strings.Repeat("word ", 1000))))
	contains(t, c.fail(llm.ErrOverflow), "OLLAMA_NUM_CTX")
}

func TestChatContentAsAList(t *testing.T) {
	t.Parallel()
	const thought = `{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}`
	c := start(t, llm.APIChat, sse(
		`{"choices":[{"delta":{"content":[`+thought+`]}}]}`,
		`{"choices":[{"delta":{"content":[{"type":"reference","reference_ids":[1]},{"type":"text","text":"fo"}]}}]}`,
		`{"choices":[{"delta":{"content":"ur"},"finish_reason":"stop"}]}`))
	c.ask()
	equal(t, "shown", c.shown, map[llm.PartKind]string{llm.PartText: "four", llm.PartReasoning: "hm"})
	c.ask()
	contains(t, c.last().Body, `{"role":"assistant","content":[`+thought+`,{"type":"text","text":"four"}]}`)
}

func TestChatReplyOfCallsAloneHasAContentKey(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat, step{Text: "a"}, step{Status: 422, Error: "messages.1.content: must be a string"})
	c.add(assistant(call("a", "read", "{}")))
	models := []llm.Model{c.model()}
	for _, want := range []string{`"content":null`, `"content":""`, `"content":""`} {
		_, err := c.retry.Complete(t.Context(), models, c.request, llm.Watcher{})
		equal(t, "error", err, nil)
		contains(t, c.last().Body, want)
	}
	c.wantRequests(4)
}

func TestChatUsageWhereverItStands(t *testing.T) {
	t.Parallel()
	const tokens = `"prompt_tokens":10,"completion_tokens":2`
	for event, want := range map[string]llm.Usage{
		`{"x_groq":{"usage":{` + tokens + `}}}`:                      {Input: 10, Output: 2},
		`{"choices":[{"usage":{` + tokens + `,"cached_tokens":4}}]}`: {Input: 6, Output: 2, CacheRead: 4},
		`{"usage":{` + tokens + `,"cache_creation_input_tokens":4}}`: {Input: 6, Output: 2, CacheWrite: 4},

		`{"usage":{` + tokens + `,"prompt_tokens_details":{"cached_tokens":9,"cache_write_tokens":9}}}`: {Input: 1, Output: 2, CacheWrite: 9},

		`{"usage":{"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}}}`:     {Cost: 5.25},
		`{"usage":{"cost":0.25,"is_byok":false,"cost_details":{"upstream_inference_cost":0.25}}}`: {Cost: 0.25},
	} {
		c := start(t, llm.APIChat, sse(ending(llm.APIChat, "stop"), event))
		c.endpoint.Quirks.Bills = true
		equal(t, event, c.ask().Usage, want)
	}
}

func TestMessageStart(t *testing.T) {
	t.Parallel()
	const api, begin = llm.APIMessages, `{"type":"message_start","message":{"content":[]}}`
	const whole = `{"type":"message_start","message":{"content":[{"type":"text","text":"a"}],"stop_reason":"end_turn"}}`
	open, a, end := opening(api), saying(api, "a"), ending(api, "end_turn")
	equal(t, "repeated", start(t, api, sse(begin, begin, open, a, end)).ask().Message.Text(), "a")
	equal(t, "with the whole reply", start(t, api, sse(whole)).ask().Message.Text(), "a")
	equal(t, "of a second reply", start(t, api, sse(begin, open, a, begin, open, a, end)).ask().Message.Text(), "done")
}

func TestAnAuthorGetsItsOwnCallIDsBack(t *testing.T) {
	t.Parallel()
	const id = `"functions.read:0"`
	c := start(t, llm.APIChat, chatCalls(`{"id":`+id+`,"function":{"name":"read"}}`))
	c.ask()
	c.ask()
	contains(t, c.last().Body, `"id":`+id, `"tool_call_id":`+id)
	c.modelID = "another"
	c.ask()
	equal(t, "sent to another", bytes.Contains(c.last().Body, []byte(id)), false)
}

func TestChatReasoningThatIsOnlyInItsDetails(t *testing.T) {
	t.Parallel()
	const details = `"reasoning_details":[{"type":"reasoning.text","text":"hm"}]`
	for _, delta := range []string{details, details + `,"reasoning":"hm"`} {
		c := start(t, llm.APIChat, sse(`{"choices":[{"delta":{`+delta+`},"finish_reason":"stop"}]}`))
		equal(t, "kept", c.ask().Message.Reasoning(), "hm")
		equal(t, "shown", c.shown[llm.PartReasoning], "hm")
	}
}

func TestAnErrorThatOnlyRepeatsTheOutputLimit(t *testing.T) {
	t.Parallel()
	const failure = `{"error":{"code":400,"message":"Token limit reached"}}`
	said := saying(llm.APIChat, "a")
	equal(t, "stop", start(t, llm.APIChat, sse(said, ending(llm.APIChat, "length"), failure)).ask().Stop, llm.StopLength)
	contains(t, start(t, llm.APIChat, sse(said, ending(llm.APIChat, "stop"), failure)).fail(llm.ErrRequest), "Token limit")
}
