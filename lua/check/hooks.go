package check

import (
	"context"
	"encoding/json"
	"slices"

	"agentrc/agent/hook"
	"agentrc/internal/suggest"
)

// runHooks runs the hooks of an event that they only observe, most of which no turn of a test brings about.
func (t *testRun) runHooks(c call) int {
	t.mustBeRunning(c)
	observed := []string{
		string(hook.SessionStart), string(hook.SessionEnd), string(hook.TurnEnd), string(hook.AfterResponse),
		string(hook.ProviderError), string(hook.NeedsInput), string(hook.TaskDone),
	}
	name := c.text("the event", c.Get(1))
	if !slices.Contains(observed, name) {
		c.fail("%v (the others need a turn or a verdict)", suggest.Unknown("event", name, observed))
	}
	details := json.RawMessage(c.arguments(c.Get(2)))
	t.act(c, "", func(ctx context.Context) { hook.Observe(ctx, t.agent.Hooks(), hook.Event(name), details) })
	return 0
}
