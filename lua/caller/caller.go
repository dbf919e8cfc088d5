// Package caller tells the user's Lua which agent it acts for. One function serves an agent and all its
// subagents, and Lua passes nothing but a context from call to call, so the agent travels in that.
package caller

import (
	"context"
	"encoding/json"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/tools"
)

type key struct{}

// With returns a context in which Lua acts for a.
func With(ctx context.Context, a *agent.Agent) context.Context {
	return context.WithValue(ctx, key{}, a)
}

// Of returns the agent that Lua acts for, or nil while the configuration loads.
func Of(ctx context.Context) *agent.Agent {
	a, _ := ctx.Value(key{}).(*agent.Agent)
	return a
}

// BindHooks returns the hooks, acting for a.
func BindHooks(a *agent.Agent, hooks []hook.Hook) []hook.Hook {
	bound := make([]hook.Hook, len(hooks))
	for i, h := range hooks {
		bound[i] = h
		bound[i].Run = func(ctx context.Context, input hook.Input) (hook.Result, error) { return h.Run(With(ctx, a), input) }
	}
	return bound
}

// BindWrappers returns the wrappers, acting for a.
func BindWrappers(a *agent.Agent, wrappers []hook.Wrapper) []hook.Wrapper {
	bound := make([]hook.Wrapper, len(wrappers))
	for i, wrapper := range wrappers {
		bound[i] = wrapper.Within(func(ctx context.Context) context.Context { return With(ctx, a) })
	}
	return bound
}

// BindTools returns the tools, acting for a.
func BindTools(a *agent.Agent, list []tools.Tool) []tools.Tool {
	bound := make([]tools.Tool, len(list))
	for i, tool := range list {
		bound[i] = boundTool{tool, a}
	}
	return bound
}

type boundTool struct {
	tools.Tool
	agent *agent.Agent
}

func (t boundTool) Prepare(env *tools.Env, args json.RawMessage) (tools.Action, error) {
	action, err := t.Tool.Prepare(env, args)
	run := action.Run
	action.Run = func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		return run(With(ctx, t.agent), execCtx)
	}
	return action, err
}
