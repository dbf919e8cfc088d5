// Package script is the run_lua tool. The model's script runs in a child
// process, since Go can neither bound a goroutine's memory nor recover from
// running out of it. The child can only ask its parent to call tools.
package script

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/tools"
)

const description = "Run Lua 5.1 to make many tool calls; you see only what it prints or returns. " +
	"tools.NAME{args} returns text, or nil,err. map(list,fn) is concurrent. Has json; no io or os."

type arguments struct {
	Code string `json:"code"`
}

func adapt(_ string, args tools.Args) error {
	args.Rename("code", "script", "source", "lua")
	return nil
}

// runningKey marks the context of the calls that an agent's script makes.
type runningKey struct{ *agent.Agent }

// Tool makes run_lua. The program's main function must start with Serve.
func Tool() tools.Tool {
	self := findProgram()
	return tools.New(tools.Spec{
		Name:        tools.ScriptTool,
		Kind:        tools.KindExecute,
		Adapt:       adapt,
		Description: description,
	}, func(env *tools.Env, args arguments) (tools.Action, error) {
		if strings.TrimSpace(args.Code) == "" {
			return tools.Action{}, errors.New("the code is empty")
		}
		runScript := func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			a := agent.Acting(ctx)
			// A tool of the user's can call other tools, and so lead back here.
			if ctx.Value(runningKey{a}) != nil {
				return tools.Result{}, errors.New("run_lua cannot be called from inside a script")
			}
			ctx = context.WithValue(ctx, runningKey{a}, true)
			job := job{Code: args.Code, Tools: callable(a.Tools(ctx)), Limits: standardLimits()}
			return run(ctx, self, env.Launcher, job, func(ctx context.Context, name, args string) (tools.Result, error) {
				return a.Call(ctx, tools.Call{Name: name, Args: args, Origin: tools.FromScript, Parent: execCtx.CallID})
			})
		}
		// It has no effects of its own: each of the script's calls passes the gate.
		return tools.Action{Subject: strings.TrimSpace(args.Code), Exclusive: true, Run: runScript}, nil
	})
}

func callable(registry *tools.Registry) []string {
	var names []string
	for _, tool := range registry.All() {
		names = append(names, tool.Spec().Name)
	}
	return slices.DeleteFunc(names, agent.BarredFromScripts)
}
