package llm_test

import (
	"strings"
	"testing"

	"agentrc/agent/llm"
)

func TestThinkingSwitches(t *testing.T) {
	t.Parallel()
	const on, off = `{"type":"on"}`, `{"type":"off"}`
	optional, always := llm.Info{Efforts: []string{"none", "high"}}, llm.Info{Efforts: []string{"low", "max"}}
	for _, test := range []struct {
		effort          string
		info            llm.Info
		level, thinking string
	}{
		{"", optional, `"high"`, on},
		{"none", optional, "", off},
		{"none", always, `"low"`, on},
		{"", llm.Info{NoLevels: true, Efforts: []string{"medium"}}, "", on},
		{"high", llm.Info{NoReasoning: true}, "", ""},
		{"", llm.Info{}, "", ""},
	} {
		c := start(t, llm.APIChat)
		c.endpoint.Quirks = llm.Quirks{TakesEffort: true, ThinkOn: `{"thinking":` + on + `}`, ThinkOff: `{"thinking":` + off + `}`}
		c.request.Effort, c.info = test.effort, test.info
		c.ask()
		equal(t, "at "+test.effort, []string{c.sent("reasoning_effort"), c.sent("thinking")}, []string{test.level, test.thinking})
	}
}

func TestOutputRoomShrinksAsTheWindowFills(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIChat)
	c.endpoint.Quirks.OutputField, c.info = "max_completion_tokens", llm.Info{ContextWindow: 100_000, MaxOutput: 65_000}
	c.ask()
	equal(t, "at first", c.sent("max_completion_tokens"), "65000")
	c.add(user(text(strings.Repeat("word ", 60_000))))
	c.ask()
	equal(t, "later", c.sent("max_completion_tokens"), "10000")
}

func TestQueryInTheAddress(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		c := start(t, api)
		c.endpoint.BaseURL += "/?api-version=1&team=a%2Fb"
		c.ask()
		contains(t, c.last().URL.RawQuery, "api-version=1&team=a%2Fb")
		if _, err := c.model().Provider.Models(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

// askTwice sends two requests through one client, and returns the bodies that the server got.
func askTwice(c *talk) (bodies []string) {
	model := c.model()
	for range 2 {
		if _, err := c.retry.Complete(c.t.Context(), []llm.Model{model}, c.request, llm.Watcher{}); err != nil {
			c.t.Fatal(err)
		}
	}
	for _, request := range c.server.Requests() {
		bodies = append(bodies, string(request.Body))
	}
	return bodies
}

func TestWhatIsRefusedIsNotAskedForAgain(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		api                   llm.API
		model, refusal, field string
	}{
		{llm.APIChat, "us.anthropic.claude-opus-5-5", "Unknown parameter: 'messages[0].content[0].cache_control'", "cache_control"},
		{llm.APIResponses, "m", "Your organization must be verified to generate reasoning summaries.", `"summary"`},
	} {
		c := start(t, test.api, step{Status: 400, Error: test.refusal})
		c.modelID, c.request.Effort = test.model, "low"
		var has []bool
		for _, body := range askTwice(c) {
			has = append(has, strings.Contains(body, test.field))
		}
		equal(t, test.field, has, []bool{true, false, false})
	}
}
