package session

import (
	"errors"
	"fmt"
	"sync"

	"agentrc/agent/llm"
)

// Meter counts what an agent and its subagents use.
type Meter struct {
	mu          sync.Mutex
	turn, total llm.Usage
	// spent is the cost that counts against max_cost.
	spent float64
	// uncounted is set once a reply has come with no usage.
	uncounted bool
	refusal   error
}

func (m *Meter) add(usage llm.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn = m.turn.Plus(usage)
	m.total = m.total.Plus(usage)
	m.spent += usage.Cost
}

func (m *Meter) beginTurn() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn = llm.Usage{}
}

// MarkUncounted notes that a reply came with no usage.
func (m *Meter) MarkUncounted() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.uncounted = true
}

// Check returns why nothing more may be spent under limit, if that is so.
func (m *Meter) Check(limit float64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case limit > 0 && m.uncounted:
		m.refusal = errors.New("max_cost cannot be kept, since the provider reports no usage")
	case limit > 0 && m.spent >= limit:
		m.refusal = fmt.Errorf("stopped at $%.4f, since max_cost is $%g", m.spent, limit)
	default:
		m.refusal = nil
	}
	return m.refusal
}

// Refusal returns what the last Check did.
func (m *Meter) Refusal() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.refusal
}

// Usage returns the tokens and cost of the last turn and of the whole session.
func (m *Meter) Usage() (turn, total llm.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turn, m.total
}

// Spent returns the cost that counts against max_cost.
func (m *Meter) Spent() float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spent
}

// SetSpent replaces it, since max_cost is for one run of the program, whichever sessions that opens.
func (m *Meter) SetSpent(dollars float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent = dollars
}
