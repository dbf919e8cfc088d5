package inference

import (
	"fmt"
	"time"

	"agentrc/agent/hook"
	"agentrc/agent/session"
)

// minMissCost is the least extra cost, in dollars, of which the user is told.
const minMissCost = 0.10

// expectation is what should be in the provider's cache when a request begins.
type expectation struct {
	*session.Conversation
	idle time.Duration
	// effortChanged is set if the request before was made with another effort.
	effortChanged bool
}

func (c *Client) expect(effort string) expectation {
	previous := c.lastEffort.Swap(&effort)
	return expectation{c.Recorder.Conversation(), c.Recorder.Idle(), previous != nil && *previous != effort}
}

// explainMiss tells the user if a request has cost much more than it would have with the cache.
// A compaction, a clearing and an undo give the cache up on purpose, and get no line.
func (c *Client) explainMiss(expected expectation, response Response) {
	info, usage := response.model.Info(), response.Usage
	missed := min(expected.Cached(), usage.Prompt()) - usage.CacheRead
	if info.Price == nil || missed <= 0 {
		return
	}
	if cost := info.Price.For(usage.Prompt()).Flat().MissCost(missed); cost >= minMissCost {
		c.Recorder.Notifyf("%d tokens missed the cache, which cost about $%.2f more: %s.",
			missed, cost, c.causeOfMiss(expected, response))
	}
}

func (c *Client) causeOfMiss(expected expectation, response Response) string {
	lifetime := response.model.Info().CacheLifetime
	switch {
	case expected.Author != response.Message.Author:
		return "the last request went to another model"
	case lifetime > 0 && expected.idle > lifetime:
		return fmt.Sprintf("it lasts %.0f minutes, and was last used %.0f minutes ago",
			lifetime.Minutes(), expected.idle.Minutes())
	case expected.Setup != expected.Answered:
		return "the system prompt or the tools have changed"
	case expected.effortChanged:
		return "the reasoning effort has changed"
	case c.Hooks.HasConfigured(hook.BeforeRequest):
		return "a before_request hook may have changed the request"
	default:
		return "the provider no longer had them"
	}
}
