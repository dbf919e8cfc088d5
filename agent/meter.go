package agent

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"agentrc/agent/llm"
)

// meter counts what an agent and its subagents use.
type meter struct {
	mu               sync.Mutex
	turn, run, total llm.Usage
	// blind: a reply of this run came with no count.
	blind   bool
	refusal error
}

func (m *meter) add(usage llm.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn, m.run, m.total = m.turn.Plus(usage), m.run.Plus(usage), m.total.Plus(usage)
}

func (m *meter) goBlind() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.blind = true
}

// admit returns why nothing more may be spent under limit, if that is so.
func (m *meter) admit(limit float64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case limit > 0 && m.blind:
		m.refusal = errors.New("max_cost cannot be kept, since the provider reports no usage")
	case limit > 0 && m.run.Cost >= limit:
		m.refusal = fmt.Errorf("stopped at $%.4f, since max_cost is $%g", m.run.Cost, limit)
	default:
		m.refusal = nil
	}
	return m.refusal
}

// BudgetRefusal returns the error with which max_cost has kept a request from being sent, if it has.
func (a *Agent) BudgetRefusal() error {
	a.meter.mu.Lock()
	defer a.meter.mu.Unlock()
	return a.meter.refusal
}

// KnowsCost tells a request that was free from one whose price or size nobody gave.
// author is the PROVIDER/MODEL that answered, or empty for the model in use.
func (a *Agent) KnowsCost(author string, usage llm.Usage) bool {
	if usage.Cost > 0 {
		return true
	}
	ref := a.Choice()
	if author != "" {
		ref.Provider, ref.Model, _ = strings.Cut(author, "/")
	}
	price := a.providers.Info(ref).Price
	return price != nil && *price == llm.Price{}
}

// beginRun keeps what a resumed session spent earlier from counting against max_cost.
func (m *meter) beginRun(spent float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.run = llm.Usage{Cost: spent}
}

func (m *meter) beginTurn() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn = llm.Usage{}
}

func (m *meter) read() (turn, total llm.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turn, m.total
}

func (m *meter) spent() float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.run.Cost
}
