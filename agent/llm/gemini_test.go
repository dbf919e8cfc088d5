package llm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

const (
	geminiStop = `{"candidates":[{"finishReason":"STOP"}]}`
	standIn    = "skip_thought_signature_validator"
)

// geminiSays makes a stream with one of the parts in each event.
func geminiSays(finish string, parts ...string) step {
	var events []string
	for _, part := range parts {
		events = append(events, `{"candidates":[{"content":{"role":"model","parts":[`+part+`]}}]}`)
	}
	return sse(append(events, finish)...)
}

// turn returns the parts of one of the last request's contents.
func (c *talk) turn(i int) string {
	var contents []struct{ Parts json.RawMessage }
	if err := json.Unmarshal([]byte(c.sent("contents")), &contents); err != nil {
		c.t.Fatal(err)
	}
	return string(contents[i].Parts)
}

// Where the signature comes differs with the model and with what it says.
func TestGeminiSignaturesGoBackInPlace(t *testing.T) {
	t.Parallel()
	const sig = `"thoughtSignature":"` + standIn + `"` // the one that the server takes from any model
	for name, test := range map[string]struct {
		parts []string
		want  string
	}{
		"after the text": {[]string{`{"text":"a"}`, `{"text":"b"}`, `{"text":"",` + sig + `}`}, `[{"text":"ab",` + sig + `}]`},
		"on the first piece of text": {
			[]string{`{"text":"hm","thought":true}`, `{"text":"a",` + sig + `}`, `{"text":"b"}`},
			`[{"text":"hm","thought":true},{"text":"ab",` + sig + `}]`,
		},
		"on the first call, with empty text after the last": {
			[]string{`{"functionCall":{"id":"a","name":"read","args":{"n":1}},` + sig + `}`, `{"functionCall":{"id":"b","name":"read"}}`, `{"text":""}`},
			`[{"functionCall":{"id":"a","name":"read","args":{"n":1}},` + sig + `},{"functionCall":{"id":"b","name":"read","args":{}}}]`,
		},
		"on blank text": {
			[]string{`{"text":"\n",` + sig + `}`, `{"functionCall":{"id":"a","name":"read"}}`},
			`[{"text":"",` + sig + `},{"functionCall":{"id":"a","name":"read","args":{}}}]`,
		},
	} {
		c := start(t, llm.APIGemini, geminiSays(geminiStop, test.parts...))
		c.modelID = "gemini-2.5-flash" // which is never sent a stand-in
		c.ask()
		c.ask()
		equal(t, name, c.turn(1), test.want)
	}
}

func TestGeminiStandsInForSignatures(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIGemini, step{Calls: reads("a", "b")}, step{Calls: reads("c")})
	count := func(word string) int { return bytes.Count(c.last().Body, []byte(word)) }
	c.modelID = "gemini-3-pro"
	c.ask()
	c.ask()
	equal(t, "its own", []int{count("thoughtSignature"), count(standIn)}, []int{1, 0})

	c.server.Push(step{Calls: reads("d")})
	c.modelID = "gemini-flash-latest"
	c.ask()
	equal(t, "after a switch", []int{count("thoughtSignature"), count(standIn)}, []int{2, 2})

	for _, refusal := range []step{{Status: 400, Error: "Corrupted thought signature."}, sse(ending(llm.APIGemini, "MISSING_THOUGHT_SIGNATURE"))} {
		c.server.Push(refusal)
		_, err := c.try()
		equal(t, "error", err, nil)
		equal(t, "after a refusal", []int{count("thoughtSignature"), count(standIn)}, []int{3, 3})
	}
}

func TestGeminiTakesSignaturesFromChat(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat, step{Calls: reads("a", "b"), Quirks: []string{llmtest.ExtraContent}},
		sse(`{"choices":[{"delta":{"content":"Read.","extra_content":{"google":{"thought_signature":"`+standIn+`"}}},"finish_reason":"stop"}]}`))
	c.endpoint.Name, c.modelID = "google", "gemini-3-pro"
	c.ask()
	c.ask()
	c.endpoint.API = llm.APIGemini
	c.ask()
	equal(t, "signatures of the calls", strings.Count(c.turn(1), "thoughtSignature"), 1)
	equal(t, "stand-ins for them", strings.Count(c.turn(1), standIn), 0)
	equal(t, "the text", c.turn(3), `[{"text":"","thoughtSignature":"`+standIn+`"},{"text":"Read."}]`)
}

func TestGeminiResults(t *testing.T) {
	t.Parallel()
	const (
		picture = `{"inlineData":{"mimeType":"image/png","data":"iVBORw0KGgo="}}`
		failed  = `{"functionResponse":{"id":"b","name":"read","response":{"error":"gone"}}}`
		after   = `{"text":"[An image was left out: Gemini takes no GIF.]"},{"text":"and now?"}]`
	)
	c := start(t, llm.APIGemini)
	c.add(assistant(call("a", "read", "{}"), call("b", "read", "{}")),
		user(result("a", "seen"), image(png[:8]), llm.Part{Kind: llm.PartResult, ID: "b", Text: "gone", Failed: true}),
		user(image("GIF89a"), text("and now?")))
	c.ask()
	equal(t, "results", c.turn(2), `[{"functionResponse":{"id":"a","name":"read","response":{"output":"seen"},"parts":[`+picture+`]}},`+failed+`]`)
	equal(t, "a turn of its own", c.turn(3), "["+after)

	c.modelID = "gemini-2.5-pro"
	c.ask()
	equal(t, "before Gemini 3", c.turn(3), `[{"text":"Image returned by call a:"},`+picture+","+after)
}

func TestGeminiThinking(t *testing.T) {
	t.Parallel()
	three, four := []string{"minimal", "low", "medium", "high"}, []string{"low", "medium", "high", "xhigh"}
	for _, test := range []struct {
		model, effort string
		levels        []string
		want          string
	}{
		{"gemini-4-neon", "", four, `{"includeThoughts":true}`},
		{"gemini-4-neon", "max", four, `{"includeThoughts":true,"thinkingLevel":"XHIGH"}`},
		{"gemini-4-neon", "none", four, `{"includeThoughts":true,"thinkingLevel":"LOW"}`},
		{"gemini-3.6-flash", "none", three, `{"includeThoughts":true,"thinkingLevel":"MINIMAL"}`},
		{"unknown", "max", nil, `{"includeThoughts":true,"thinkingLevel":"HIGH"}`},
		{"gemini-2.5-flash", "none", nil, `{"thinkingBudget":0}`},
		{"gemini-2.5-flash", "max", nil, `{"includeThoughts":true,"thinkingBudget":24576}`},
		{"gemini-2.5-pro", "none", nil, `{"includeThoughts":true,"thinkingBudget":128}`},
		{"gemini-2.5-pro", "medium", nil, `{"includeThoughts":true,"thinkingBudget":8192}`},
		{"gemini-2.0-flash", "high", nil, ``},
	} {
		c := start(t, llm.APIGemini)
		c.modelID, c.request.Effort, c.info.Efforts = test.model, test.effort, test.levels
		c.ask()
		var config struct{ ThinkingConfig json.RawMessage }
		equal(t, "error", json.Unmarshal([]byte(c.sent("generationConfig")), &config), nil)
		equal(t, test.model+" at "+test.effort, string(config.ThinkingConfig), test.want)
	}
}

func TestGeminiOutputLimit(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIGemini)
	c.endpoint.BaseURL += "?team=core" // the server still demands alt=sse
	c.info.MaxOutput = 32768
	c.ask()
	contains(t, c.sent("generationConfig"), `"maxOutputTokens":32768`)
	c.info.Like = "a similar model"
	c.ask()
	equal(t, "a guess", c.sent("generationConfig"), `{"thinkingConfig":{"includeThoughts":true}}`)
}

func TestGeminiToolsAndChoice(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIGemini, step{Calls: []llmtest.Call{{Name: "_2fa"}}})
	c.endpoint.Body = map[string]json.RawMessage{"toolConfig": []byte(`{"functionCallingConfig":{"mode":"VALIDATED"}}`)}
	c.request.Tools = []llm.Tool{{Name: "2fa", Schema: []byte(`{"properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"const":"x"}}}`)}}
	equal(t, "calls", callsOf(c.ask()), []string{"2fa{}"})
	c.ask()
	contains(t, c.sent("tools"), `"name":"_2fa"`, `"properties":{"a":{"enum":["x"]}}`)
	contains(t, c.sent("toolConfig"), "VALIDATED")
}

func TestGeminiArgumentsInPieces(t *testing.T) {
	t.Parallel()
	const begin = `{"functionCall":{"name":"edit","willContinue":true}}`
	more := func(path, value string) string {
		return fmt.Sprintf(`{"functionCall":{"partialArgs":[{"jsonPath":%q,%s}],"willContinue":true}}`, path, value)
	}
	const end = `{"functionCall":{}}`
	c := start(t, llm.APIGemini, geminiSays(geminiStop, `{"functionCall":{"name":"list"}}`,
		begin, more("$.edits[0].to", `"stringValue":"a\""`), more("$.edits[0].to", `"stringValue":"b"`),
		more("$.edits[1].n", `"numberValue":0.5`), more("$['a.b']", `"boolValue":false`), more("$.no", `"nullValue":null`), end,
		begin, more("$.path", `"stringValue":""`), end))
	equal(t, "calls", callsOf(c.ask()), []string{"list{}", `edit{"edits":[{"to":"a\"b"},{"n":0.5}],"a.b":false,"no":null}`, `edit{"path":""}`})

	for _, path := range []string{"$", "$.a[999999999]", "$.a[", "$[0]", "$" + strings.Repeat(".a", 1001)} {
		c.server.Push(geminiSays(geminiStop, begin, more("$.b", `"boolValue":true`), more(path, `"numberValue":1`), end))
		equal(t, "calls with a value at "+path, callsOf(c.ask()), nil)
		equal(t, "tries", len(c.waits), 1)
	}
}

// The counts are running totals, and Vertex sends events whose usage has none.
func TestGeminiUsage(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIGemini, sse(`{"usageMetadata":{"promptTokenCount":12,"candidatesTokenCount":1}}`, geminiStop,
		`{"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":5,"thoughtsTokenCount":100}}`, `{"usageMetadata":{"trafficType":"ON_DEMAND"}}`))
	equal(t, "usage", c.ask().Usage, llm.Usage{Input: 10, Output: 105})
}

func TestGeminiErrors(t *testing.T) {
	t.Parallel()
	limited := func(quota string) string {
		return `{"error":{"code":429,"message":"You exceeded your current quota.","status":"RESOURCE_EXHAUSTED","details":[
			{"violations":[{"quotaId":"` + quota + `"}]},{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"0.025s"}]}}`
	}
	c := start(t, llm.APIGemini, step{Status: 429, Raw: limited("GenerateRequestsPerMinutePerProjectPerModel")})
	c.ask()
	equal(t, "wait", c.waits[0].Delay, 25*time.Millisecond)

	for kind, failure := range map[llm.ErrorKind]step{
		llm.ErrQuota:    {Status: 429, Raw: limited("GenerateRequestsPerDayPerProjectPerModel")},
		llm.ErrAuth:     {Status: 400, Error: "API key not valid. Please pass a valid API key."},
		llm.ErrModel:    {Status: 404, Error: "models/m is not found for API version v1beta"},
		llm.ErrOverflow: {Status: 400, Error: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."},
	} {
		c.server.Push(failure)
		contains(t, c.fail(kind), fmt.Sprint("HTTP ", failure.Status))
	}

	// Once the status is sent, an error comes as plain JSON after the events.
	c.server.Push(step{Raw: sse(`{"candidates":[{"content":{"parts":[{"text":"a"}]}}]}`).Raw +
		"{\n  \"error\": {\n    \"code\": 503,\n    \"message\": \"The model is overloaded.\"\n  }\n}\n"})
	c.ask()
	contains(t, c.waits[0].Err, "overloaded")
}

func TestGeminiEndings(t *testing.T) {
	t.Parallel()
	const said, calls = `{"text":"partly"}`, `{"functionCall":{"name":"unheard_of"}}`
	for stop, reasons := range map[llm.Stop]string{
		llm.StopEnd:    "STOP",
		llm.StopLength: "MAX_TOKENS CONTINUATION",
		llm.StopRefusal: "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT " +
			"IMAGE_RECITATION ESCALATION PUP_LIMITED_DISABLED MODEL_ARMOR",
	} {
		for reason := range strings.FieldsSeq(reasons) {
			response := start(t, llm.APIGemini, geminiSays(ending(llm.APIGemini, reason), said)).ask()
			equal(t, reason, []string{string(response.Stop), response.Reason}, []string{string(stop), reason})
		}
	}

	for reason := range strings.FieldsSeq("MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS " +
		"OTHER IMAGE_OTHER NO_IMAGE FINISH_REASON_UNSPECIFIED A_NEW_REASON") {
		c := start(t, llm.APIGemini, geminiSays(ending(llm.APIGemini, reason), said))
		equal(t, "the answer after "+reason, c.ask().Message.Text(), "done")
		contains(t, c.waits[0].Err, reason)
	}

	c := start(t, llm.APIGemini, geminiSays(ending(llm.APIGemini, "UNEXPECTED_TOOL_CALL"), calls), geminiSays(ending(llm.APIGemini, "MALFORMED_FUNCTION_CALL"), calls),
		geminiSays(geminiStop, `{"functionCall":{"name":"read","willContinue":true}}`))
	equal(t, "a call of a tool that was not declared", callsOf(c.ask()), []string{"unheard_of{}"})
	equal(t, "garbled and unfinished calls", callsOf(c.ask()), nil)
	equal(t, "tries", len(c.waits), 2)
}

func TestGeminiRefusalsGiveTheirReason(t *testing.T) {
	t.Parallel()
	for want, event := range map[string]string{
		"SAFETY (HARM_B): Rephrase": `{"candidates":[{"finishReason":"SAFETY","finishMessage":"Rephrase.",` +
			`"safetyRatings":[{"category":"HARM_A"},{"category":"HARM_B","blocked":true}]}]}`,
		"the prompt was blocked for OTHER":                `{"promptFeedback":{"blockReason":"OTHER"}}`,
		"the prompt was blocked for A_NEW_REASON: A rule": `{"promptFeedback":{"blockReason":"A_NEW_REASON","blockReasonMessage":"A rule"}}`,
	} {
		c := start(t, llm.APIGemini, sse(event))
		response := c.ask()
		equal(t, "refusal", []string{string(response.Stop), response.Reason}, []string{"refusal", want})
		c.wantRequests(1)
	}
}
