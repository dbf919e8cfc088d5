package llm_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentrc/agent/llm"
)

const boundModel = "claude-opus-5-5"

func thinks(n int) step { return step{Thinking: strconv.Itoa(n), Calls: reads(strconv.Itoa(n))} }

// changes are the ways in which a history of four replies with calls may change.
func changes() map[string]func(*llm.Request) {
	return map[string]func(*llm.Request){
		"system":    func(r *llm.Request) { r.System += " More." },
		"tools":     func(r *llm.Request) { r.Tools = append(r.Tools, llm.Tool{Name: "t" + strconv.Itoa(len(r.Tools))}) },
		"cleared":   func(r *llm.Request) { r.Messages[4] = user(result(r.Messages[4].Parts[0].ID, "(cleared)")) },
		"compacted": func(r *llm.Request) { r.Messages = slices.Concat([]llm.Message{user(text("summary"))}, r.Messages[3:]) },
		"gap":       func(r *llm.Request) { r.Messages[3] = assistant(r.Messages[3].Calls()...) },
	}
}

func TestReasoningAfterAChangeOfHistory(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{"system": nil, "tools": nil, "compacted": nil, "cleared": {"0", "1"}, "gap": {"0"}} {
		c := start(t, llm.APIMessages, thinks(0), thinks(1), thinks(2), thinks(3), thinks(4))
		c.modelID = boundModel
		for range 4 {
			c.ask()
		}
		c.wantNoPrefixBreak()
		changes()[name](&c.request)
		c.ask()
		equal(t, name, c.last().Reasoning, want)
		changed := c.last()
		c.request.Tools = throughLog(t, c.request.Tools)
		c.ask()
		equal(t, name+", a request later", c.last().Reasoning, append(want, "4"))
		equal(t, name+" extends", c.last().Extends(changed), true)
	}
}

// The strict server refuses any block that is out of place.
func TestNoChangesOrTheirUndoingGetReasoningRefused(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		c := start(t, llm.APIMessages)
		c.modelID = boundModel
		var earlier []llm.Request
		for n := range 12 {
			if len(c.request.Messages) > 6 && r.IntN(2) == 0 {
				earlier = append(earlier, c.request)
				c.request.Messages = slices.Clone(c.request.Messages)
				changes()[pick(r, "system", "tools", "cleared", "compacted", "gap")](&c.request)
			} else if len(earlier) > 0 && r.IntN(3) == 0 {
				last := c.request.Messages[len(c.request.Messages)-2:]
				c.request = pick(r, earlier...)
				c.request.Messages = slices.Concat(c.request.Messages, last)
			}
			c.server.Push(thinks(n))
			c.ask()
		}
		equal(t, "requests at seed "+strconv.FormatUint(seed, 10), len(c.server.Requests()), 12)
	}
}

func TestOnlyModelsThatBindReasoningLoseIt(t *testing.T) {
	t.Parallel()
	for model, loses := range map[string]bool{
		"anthropic/claude-fable-5.1": true, "us.anthropic.claude-opus-5-5-v1:0": true, "claude-sonnet-6": true, "claude-opus-latest": true,
		"claude-opus-5": false, "claude-opus-5-20260101": false, "claude-3-7-sonnet": false, "claude-opus-4-8": false, "gpt-5.6": false,
	} {
		c := start(t, llm.APIChat, thinks(0))
		c.modelID = model
		c.ask()
		c.request.System = "Another."
		c.ask()
		equal(t, model, c.last().Reasoning == nil, loses)
	}
}

func TestABudgetOfThinkingWaitsForALoopThatBeganWithout(t *testing.T) {
	t.Parallel()
	c := start(t, llm.APIMessages, thinks(0), step{Calls: reads("1")}, step{Calls: reads("2")})
	c.modelID, c.request.Effort = "claude-haiku-4-5", "high"
	for range 3 {
		c.ask()
		contains(t, c.sent("thinking"), "enabled")
	}
	changes()["compacted"](&c.request)
	c.ask()
	contains(t, c.sent("thinking"), "disabled")
	c.add(user(text("next")))
	c.ask()
	contains(t, c.sent("thinking"), "enabled")
}

func TestResponsesSendsReasoningAndIDsTogether(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func([]llm.Part) []llm.Part{
		"no reasoning": func(parts []llm.Part) []llm.Part { return parts[1:] },
		"no item":      func(parts []llm.Part) []llm.Part { return []llm.Part{parts[0], text("rewritten"), parts[2]} },
	} {
		c := start(t, llm.APIResponses, step{Thinking: "plan", Text: "Reading.", Calls: reads("a")})
		c.ask()
		c.request.Messages[1].Parts = change(c.request.Messages[1].Parts)
		c.ask()
		equal(t, name+" leaves an id", strings.Contains(c.sent("input"), `"id":`), false)
	}
}

func TestAServerThatRefusesTextAfterAResult(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		for _, refusal := range []step{
			{Status: 400, Error: "Unexpected role 'user' after role 'tool'"},
			{Status: 500, Error: "Jinja Exception: conversation roles must alternate"},
		} {
			c := start(t, api, refusal)
			c.retry.Attempts = 1
			c.add(assistant(call("a", "read", "{}")), user(result("a", "a picture"), image(png)), user(text("stop")))
			c.ask()
			recovered := c.last()
			contains(t, recovered.Body, "(I have the results.)")
			equal(t, "images", len(recovered.Images), 1)
			c.ask()
			c.wantRequests(3)
			equal(t, "extends", c.last().Extends(recovered), true)
		}
	})
}
