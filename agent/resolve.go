package agent

import (
	"context"
	"maps"

	"agentrc/tools"
)

// resolve turns a call into the one that it stands for, so that hooks and rules see the real tool.
func (a *Agent) resolve(ctx context.Context, call tools.Call) tools.Call {
	call = a.rename(ctx, call)
	if call.Name == tools.CallTool {
		call = a.rename(ctx, unwrap(call))
	}
	return call
}

// rename forgives only a model. A script that misnames a tool is told so.
func (a *Agent) rename(ctx context.Context, call tools.Call) tools.Call {
	if !call.ByModel() || call.Tool != nil {
		return call
	}
	name, alias, found := a.Tools(ctx).Resolve(call.Name)
	if found && name != call.Name {
		call.Name, call.Alias = name, alias
	}
	return call
}

// unwrap takes the call out of a call of call_tool.
func unwrap(call tools.Call) tools.Call {
	outer, err := tools.ParseArgs(call.Args)
	if err != nil {
		return call
	}
	name, _, err := tools.Take[string](outer, "name", "tool", "tool_name")
	// A script may not use it to reach what it is barred from.
	if err != nil || name == "" || name == tools.CallTool || !call.ByModel() && BarredFromScripts(name) {
		return call
	}
	outer.Rename("args", "arguments", "parameters", "params", "input")
	if nested, found := outer["args"]; found {
		delete(outer, "args")
		inner, err := tools.ParseArgs(string(nested))
		if err != nil {
			call.Name, call.Args, call.Wrapped, call.Alias = name, string(nested), true, ""
			return call
		}
		outer.Drop("description", "explanation", "reason")
		// What stands beside them, such as dry_run, must not be lost.
		maps.Copy(outer, inner)
	}
	call.Name, call.Args, call.Wrapped, call.Alias = name, string(outer.JSON()), true, ""
	return call
}
