package agent

import (
	"context"

	"agentrc/agent/hook"
	"agentrc/internal/text"
)

// Observe runs the hooks of an event that they can only watch.
func Observe[Details any](ctx context.Context, a *Agent, event hook.Event, details Details) {
	if !a.hasHooks(event) {
		return
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	if hookResult := a.consult(ctx, &hook.Input{Event: event, Details: text.JSON(details)}, nil); hookResult.Deny && ctx.Err() == nil {
		a.warn("%s (%s)", hookResult.Reason, hookResult.Source)
	}
}
