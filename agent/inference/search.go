package inference

import (
	"context"
	"errors"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Search has the model in use search the web through its provider, and logs only the cost.
func (c *Client) Search(ctx context.Context, query string) (llm.Found, error) {
	if err := c.Recorder.Meter().Check(c.Live.Options().MaxCost); err != nil {
		return llm.Found{}, err
	}
	models, err := c.open(ctx, c.Live.Model())
	if err != nil {
		return llm.Found{}, err
	}
	found, err := models[0].Search(ctx, query)
	if found.Usage == (llm.Usage{}) {
		return found, err
	}
	spent := event.Spent{Usage: found.Usage, Author: models[0].Name(), Purpose: event.ForSearch}
	return found, errors.Join(err, c.Recorder.Record(spent))
}
