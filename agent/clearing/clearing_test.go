package clearing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentrc/agent/clearing"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/tools"
)

// work is a turn of steps whose results have so many tokens each.
type work struct {
	model         string
	steps, tokens int
	thinks        bool
}

func (w work) conversation() *session.Conversation {
	c := &session.Conversation{}
	c.Apply(event.Prompt{Text: "go"})
	for n := range w.steps {
		w.step(c, n)
	}
	return c
}

func (w work) step(c *session.Conversation, n int) {
	call := event.Call{ID: fmt.Sprint("c", n), Name: "read"}
	reply := llm.Message{Author: w.model, Parts: []llm.Part{{Kind: llm.PartCall, ID: call.ID, Name: call.Name, Args: "{}"}}}
	if w.thinks {
		reply.Parts = append([]llm.Part{{Kind: llm.PartReasoning, Text: "hm"}}, reply.Parts...)
	}
	c.Apply(event.Reply{Response: llm.Response{Message: reply}})
	c.Apply(event.CallEnd{Call: call, Result: tools.Text(strings.Repeat("x", w.tokens*7/2))})
}

func priced(read float64) llm.Info {
	return llm.Info{Price: &llm.Price{Input: 5, CacheRead: read, CacheWrite: 6.25}, CacheLifetime: 5 * time.Minute}
}

func TestWhenToClear(t *testing.T) {
	const plain, bound, budget = "p/m", "anthropic/claude-opus-5-6", "anthropic/claude-haiku-4-5"
	type request = clearing.Request
	for name, test := range map[string]struct {
		work    work
		request request
		want    bool
	}{
		"a small context":            {work{plain, 50, 500, false}, request{Idle: time.Hour, Info: priced(0.5)}, false},
		"ten steps":                  {work{plain, 10, 9000, false}, request{Idle: time.Hour, Info: priced(0.5)}, false},
		"a small gain":               {work{plain, 11, 3000, false}, request{Idle: time.Hour, Info: priced(0.5)}, false},
		"not yet worth the cache":    {work{plain, 20, 2000, false}, request{Idle: time.Minute, Info: priced(0.5)}, false},
		"the cache has expired":      {work{plain, 20, 2000, false}, request{Idle: time.Hour, Info: priced(0.5)}, true},
		"its lifetime is unknown":    {work{plain, 20, 2000, false}, request{Idle: time.Hour}, false},
		"another model":              {work{plain, 20, 2000, false}, request{Model: "p/other"}, true},
		"carried for long enough":    {work{plain, 30, 2000, false}, request{Info: priced(0.5)}, true},
		"but reading is cheap":       {work{plain, 30, 2000, false}, request{Info: priced(0.1)}, false},
		"no price":                   {work{plain, 30, 2000, false}, request{}, true},
		"free":                       {work{plain, 30, 2000, false}, request{Info: llm.Info{Price: &llm.Price{}}}, true},
		"a full window":              {work{plain, 25, 500, false}, request{Full: true, Window: 16_000}, true},
		"and too little room gained": {work{plain, 12, 1100, false}, request{Full: true, Window: 16_000}, false},
		"thinking that survives":     {work{plain, 30, 2000, true}, request{}, true},
		"bound thinking":             {work{bound, 30, 2000, true}, request{}, false},
		"a budget of thinking":       {work{budget, 30, 2000, true}, request{}, false},
		"no thinking to lose":        {work{bound, 30, 2000, false}, request{}, true},
		"bound thinking, but large":  {work{bound, 55, 2000, true}, request{}, true},
	} {
		if test.request.Model == "" {
			test.request.Model = test.work.model
		}
		record, got := clearing.Plan(test.work.conversation(), test.request)
		if got != test.want || got && record.Kept != 20 {
			t.Errorf("%s: got %v with %+v, want %v", name, got, record, test.want)
		}
	}
}

func TestBoundThinkingHoldsAClearingOnlyUntilTheNextMessage(t *testing.T) {
	w := work{"anthropic/claude-opus-5-6", 30, 2000, true}
	c := w.conversation()
	c.Apply(event.Prompt{Text: "next"})
	record, cleared := clearing.Plan(c, clearing.Request{Model: w.model})
	before := c.Tokens()
	c.Apply(record)
	if gain := before - c.Tokens(); !cleared || gain < 39_000 || max(gain-record.Tokens, record.Tokens-gain) > 1 {
		t.Errorf("cleared is %v, and %+v took out %d tokens", cleared, record, gain)
	}
}

// bill returns the dollars for a session's prompts, under a cache that holds the last request.
func bill(w work, info llm.Info, clears bool) (dollars float64) {
	c, cached := work{}.conversation(), 0
	for n := range w.steps {
		if clears {
			record, due := clearing.Plan(c, clearing.Request{Model: w.model, Info: info})
			if due {
				cached = session.Bytes(c.Messages[:c.ClearedUpTo()]...) * 2 / 7
				c.Apply(record)
			}
		}
		dollars += info.Price.Cost(llm.Usage{CacheRead: cached, CacheWrite: c.Tokens() - cached})
		cached = c.Tokens()
		w.step(c, n)
	}
	return dollars
}

func TestClearingPaysAtAnyPriceAndSizeOfStep(t *testing.T) {
	for _, read := range []float64{0.1, 0.25, 0.5, 2.5} {
		for _, tokens := range []int{300, 1500, 6000} {
			w := work{model: "p/m", steps: 200, tokens: tokens}
			if with, without := bill(w, priced(read), true), bill(w, priced(read), false); with > 0.8*without {
				t.Errorf("reading at $%g, %d tokens a step: $%.2f with clearing, $%.2f without", read, tokens, with, without)
			}
		}
	}
}
