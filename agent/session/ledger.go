package session

import (
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Account names some of a session's requests.
type Account struct {
	// Author is the PROVIDER/MODEL that answered. It may be empty in older logs.
	Author string
	// Aside is set for requests outside a conversation, which have a Purpose unless the log is older.
	Aside    bool
	Purpose  event.Purpose
	Subagent bool
}

// Entry sums the requests of one Account.
type Entry struct {
	Account
	llm.Usage
	Requests int
	// Spared counts the tokens that these requests would have read from the cache, had nothing been
	// cleared, and Rewritten those that they could not read from it because of a clearing. Both are estimates.
	Spared, Rewritten int
}

// ledger says where a session's tokens went.
type ledger struct {
	entries []Entry
	// agents is keyed by event.Event.Agent.
	agents map[string]clearedState
}

// clearedState follows the clearings of one conversation.
type clearedState struct {
	// out is how many tokens they keep out of each request.
	out int
	// cached is the size of the last request, less what has been cleared of it since, if anything has.
	cached      int
	justCleared bool
}

func (l *ledger) apply(ev event.Event) {
	state := l.agents[ev.Agent]
	switch record := ev.Data.(type) {
	case event.Spent:
		l.book(Account{Author: record.Author, Aside: true, Purpose: record.Purpose}, record.Usage)
		return
	case event.Reply:
		if record.Usage == (llm.Usage{}) {
			return
		}
		entry := l.book(Account{Author: record.Message.Author, Subagent: ev.Agent != ""}, record.Usage)
		entry.Spared += state.out
		if state.justCleared {
			entry.Rewritten += max(0, min(state.cached, record.Usage.Prompt())-record.Usage.CacheRead)
		}
		state.cached, state.justCleared = record.Usage.Prompt(), false
	case event.Cleared:
		state = clearedState{state.out + record.Tokens, state.cached - record.Tokens, true}
	case event.Compacted, event.Undone: // what was cleared may be gone by now anyway, so it counts no further
		state = clearedState{}
	default:
		return
	}
	if l.agents == nil {
		l.agents = map[string]clearedState{}
	}
	l.agents[ev.Agent] = state
}

func (l *ledger) book(account Account, usage llm.Usage) *Entry {
	i := slices.IndexFunc(l.entries, func(entry Entry) bool { return entry.Account == account })
	if i < 0 {
		i, l.entries = len(l.entries), append(l.entries, Entry{Account: account})
	}
	entry := &l.entries[i]
	entry.Usage = entry.Plus(usage)
	entry.Requests++
	return entry
}

// Ledger returns the session's requests by account, in the order of their first use.
func (r *Recorder) Ledger() []Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ledger.entries)
}

// ClearedTokens returns about how many tokens clearing keeps out of this agent's next request.
func (r *Recorder) ClearedTokens() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ledger.agents[r.Agent].out
}
