package hook

import (
	"context"

	"agentrc/tools"
)

// Wrapper takes the place of a tool's running, once a call has been allowed.
type Wrapper struct {
	Tool, Source string
	// Run may call next, which runs the tool with arguments in JSON, until it returns.
	Run func(ctx context.Context, call Input, next func(args string) tools.Result) (tools.Result, error)
}

// Within returns the wrapper, run in the context that adjust makes.
func (w Wrapper) Within(adjust func(context.Context) context.Context) Wrapper {
	run := w.Run
	w.Run = func(ctx context.Context, call Input, next func(string) tools.Result) (tools.Result, error) {
		return run(adjust(ctx), call, next)
	}
	return w
}
