package session_test

import (
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
)

func TestTheLedgerCountsWhatAClearingSparedAndCost(t *testing.T) {
	reply := func(read, written int) event.Event {
		return event.Event{Data: event.Reply{Response: llm.Response{Usage: llm.Usage{CacheRead: read, CacheWrite: written}}}}
	}
	ofSubagent := reply(0, 500)
	ofSubagent.Agent = "child"
	recorder := session.NewRecorder(nil, []event.Event{
		reply(0, 50_000),
		{Data: event.Cleared{Tokens: 30_000}},
		reply(5000, 16_000), // 15,000 of those were cached before
		ofSubagent,
		reply(21_000, 1000),
		{Data: event.Compacted{}},
		reply(5000, 1000),
	}, nil, nil)
	entries := recorder.Ledger()
	if len(entries) != 2 || entries[1].Spared != 0 || !entries[1].Subagent || recorder.ClearedTokens() != 0 {
		t.Fatalf("the entries are %+v", entries)
	}
	if main := entries[0]; main.Spared != 60_000 || main.Rewritten != 15_000 || main.Requests != 4 {
		t.Errorf("the conversation's entry is %+v", main)
	}
}
