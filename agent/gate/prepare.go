package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/match"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
)

// maxScriptResult bounds a result that is not meant for the model.
const maxScriptResult = 50_000_000

// resolve finds the call that a call stands for, so that hooks and rules see the real tool.
func (g *Gate) resolve(ctx context.Context, call tools.Call) *pendingCall {
	pending := &pendingCall{}
	if call.Tool == nil {
		registry := g.Tools(ctx)
		call, pending.alias = rename(registry, call)
		if inner, ok := unwrap(registry, call); ok {
			call, pending.alias = rename(registry, inner)
			pending.wrapped = true
		}
	}
	pending.call, pending.givenArgs = call, call.Args
	return pending
}

// rename forgives only a model. A script that misnames a tool is told so.
func rename(registry *tools.Registry, call tools.Call) (_ tools.Call, alias string) {
	name, alias, found := registry.Resolve(call.Name)
	if !call.ByModel() || !found || name == call.Name {
		return call, ""
	}
	call.Name = name
	return call, alias
}

// unwrap takes the call out of a call of call_tool.
func unwrap(registry *tools.Registry, call tools.Call) (tools.Call, bool) {
	if call.Name != tools.CallTool {
		return call, false
	}
	args, err := tools.ParseArgs(call.Args)
	if err != nil {
		return call, false
	}
	name, _, err := tools.Take[string](args, "name", "tool", "tool_name")
	barred := !call.ByModel() && registry.Spec(name).NoScripts
	if err != nil || name == "" || name == tools.CallTool || barred {
		return call, false
	}
	call.Name = name
	args.Rename("args", "arguments", "parameters", "params", "input")
	if nested, found := args["args"]; found {
		inner, err := tools.ParseArgs(string(nested))
		if err != nil {
			call.Args = string(nested) // the tool's own check words the error
			return call, true
		}
		// What else stands beside them, such as dry_run, must not be lost.
		args.Drop("args", "description", "explanation", "reason")
		maps.Copy(args, inner)
	}
	call.Args = string(args.JSON())
	return call, true
}

// prepareArgs has the call's tool check args, which were written for alias if that is set.
func (g *Gate) prepareArgs(ctx context.Context, call tools.Call, alias, args string) (_ preparedCall, err error) {
	defer recoverTool(call.Name, &err)
	env := *g.Env()
	env.Hidden = g.Policy.Hidden
	env.Seen = g.seenBy(call, env.Seen)
	if call.Origin == tools.FromScript {
		env.OutputLimit, env.ForScript = maxScriptResult, true
	}
	action, checked, err := g.registryFor(ctx, call).Prepare(&env, call.Name, cmp.Or(alias, call.Name), args)
	if err != nil {
		return preparedCall{}, err
	}
	if err := g.checkWorkspace(action.Effects); err != nil {
		return preparedCall{}, err
	}
	// A wrapper may make any call.
	action.Exclusive = action.Exclusive || g.nextWrapper(ctx, call.Name) >= 0
	call.Args = withFoundPath(&env, checked, action)
	return preparedCall{call: call, action: action}, nil
}

func (g *Gate) registryFor(ctx context.Context, call tools.Call) *tools.Registry {
	if call.Tool != nil {
		return tools.NewRegistry(call.Tool)
	}
	return g.Tools(ctx)
}

// checkWorkspace refuses a call that needs a workspace which has been deleted or
// moved. A write would otherwise make the folder anew, and the work go on in an empty one.
func (g *Gate) checkWorkspace(effects permissions.Effects) error {
	workspace := g.Env().Workspace
	inside := func(path string) bool { return paths.Within(workspace, path) }
	needed := effects.Command != "" || slices.ContainsFunc(slices.Concat(effects.Reads, effects.Writes), inside)
	if !needed || g.Policy.DryRun != nil {
		return nil
	}
	if _, err := os.Stat(workspace); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the workspace %s no longer exists: it was deleted or moved; stop, and tell the user", workspace)
	}
	return nil
}

// withFoundPath gives a call the name of the file that was found for one that only
// looks like it, or a trailing space would get round a guard that reads its path.
func withFoundPath(env *tools.Env, checked json.RawMessage, action tools.Action) string {
	var args tools.Args
	var path string
	if len(action.Effects.Reads) != 1 {
		return string(checked)
	}
	if json.Unmarshal(checked, &args) != nil || json.Unmarshal(args["path"], &path) != nil {
		return string(checked)
	}
	given, found := env.Abs(path), action.Effects.Reads[0]
	alike := func(x, y string) bool { return match.Typography.Key(x) == match.Typography.Key(y) }
	if given == found || !slices.EqualFunc(strings.Split(given, "/"), strings.Split(found, "/"), alike) {
		return string(checked)
	}
	if !filepath.IsAbs(path) {
		found = strings.TrimPrefix(found, env.Dir+"/")
	}
	tools.Set(args, "path", found)
	return string(args.JSON())
}
