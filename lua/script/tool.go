// Package script is the run_lua tool. The model's script runs in a child
// process, since Go can neither bound a goroutine's memory nor recover from
// running out of it. The child can only ask its parent to call tools.
package script

import (
	"context"
	"errors"
	"strings"

	"agentrc/agent/gate"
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

// Agent is what this package needs of an agent.
type Agent interface {
	Gate() *gate.Gate
	Tools(context.Context) *tools.Registry
}

// runningKey marks the context of the calls that an agent's script makes.
type runningKey struct{ Agent }

// Plugin returns a function that gives each agent its run_lua. The program's main function must start with Serve.
func Plugin() func(Agent) tools.Tool {
	self := findProgram()
	spec := tools.Spec{
		Name:        tools.ScriptTool,
		Kind:        tools.KindExecute,
		NoScripts:   true,
		Adapt:       adapt,
		Description: description,
	}
	return func(a Agent) tools.Tool { return tools.New(spec, scriptTool{a, self}.prepare) }
}

type scriptTool struct {
	agent Agent
	self  program
}

// prepare declares no effects: each of the script's calls passes the gate.
func (t scriptTool) prepare(env *tools.Env, args arguments) (tools.Action, error) {
	code := strings.TrimSpace(args.Code)
	if code == "" {
		return tools.Action{}, errors.New("the code is empty")
	}
	action := tools.Action{Subject: code, Exclusive: true}
	action.Run = func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		// A tool of the user's can call other tools, and so lead back here.
		if ctx.Value(runningKey{t.agent}) != nil {
			return tools.Result{}, errors.New("run_lua cannot be called from inside a script")
		}
		ctx = context.WithValue(ctx, runningKey{t.agent}, true)
		call := func(ctx context.Context, name, args string) (tools.Result, error) {
			return t.agent.Gate().Call(ctx, tools.Call{Name: name, Args: args, Origin: tools.FromScript, Parent: execCtx.CallID})
		}
		return run(ctx, t.self, env.Launcher, jobFor(args.Code, t.agent.Tools(ctx)), call)
	}
	return action, nil
}

func jobFor(code string, registry *tools.Registry) job {
	j := job{Code: code, Limits: standardLimits()}
	for _, spec := range registry.Specs() {
		if spec.NoScripts {
			j.Barred = append(j.Barred, spec.Name)
		} else {
			j.Tools = append(j.Tools, spec.Name)
		}
	}
	return j
}
