package session

import (
	"math"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Bill is what some requests used.
type Bill struct {
	llm.Usage
	// Unpriced is set if the cost of one of the requests is unknown.
	Unpriced bool
}

// BillFor returns what the request behind a Reply or a Spent used, and nothing for other
// payloads. knowsCost is given the model that answered, if the log has it.
func BillFor(payload event.Payload, knowsCost func(author string, usage llm.Usage) bool) Bill {
	switch record := payload.(type) {
	case event.Reply:
		// No provider counts a reply that was broken off, and that must not void the rest of the bill.
		if record.Stop != "interrupted" {
			return Bill{record.Usage, !knowsCost(record.Message.Author, record.Usage)}
		}
	case event.Spent:
		return Bill{record.Usage, !knowsCost(record.Author, record.Usage)}
	}
	return Bill{}
}

// Plus returns the sum of two bills.
func (b Bill) Plus(other Bill) Bill {
	return Bill{b.Usage.Plus(other.Usage), b.Unpriced || other.Unpriced}
}

// Dollars returns the cost, or nil if it is unknown.
func (b Bill) Dollars() *float64 {
	if b.Unpriced {
		return nil
	}
	// Sums of prices end in noise such as 0.30000000000000004.
	const precision = 1e10
	return new(math.Round(b.Cost*precision) / precision)
}
