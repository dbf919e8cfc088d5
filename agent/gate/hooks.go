package gate

import (
	"context"
	"errors"
	"fmt"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

// runBeforeHooks runs the before_tool_use hooks, which may rewrite the call.
func (g *Gate) runBeforeHooks(ctx context.Context, pending *pendingCall) hook.Result {
	rewrite := func(before preparedCall, args string) (preparedCall, error) {
		if pending.continued {
			return before, checkLateRewrite(pending, args)
		}
		after, err := g.prepareArgs(ctx, before.call, "", withFolder(before, withoutJoinedEdits(before.call, args)))
		after.rewritten = true
		return after, err
	}
	describe := func(prepared preparedCall) hook.Input { return prepared.hookInput(hook.BeforeToolUse) }
	prepared, result := hook.Rewrite(ctx, g.Hooks, hook.BeforeToolUse, pending.preparedCall, describe, rewrite)
	pending.preparedCall = prepared
	if result.Deny || prepared.action.Effects.Command == "" || prepared.call.Name == tools.CommandTool {
		return result
	}

	// A guard written for execute_command must not be got round by another tool that runs a line.
	rewriteLine := func(before preparedCall, shown string) (preparedCall, error) {
		args, err := withCommandLine(before.call.Args, shown)
		if err != nil {
			return before, err
		}
		return rewrite(before, args)
	}
	prepared, asCommand := hook.Rewrite(ctx, g.Hooks, hook.BeforeToolUse, prepared, commandInput, rewriteLine)
	pending.preparedCall = prepared
	return stricter(result, asCommand)
}

// checkLateRewrite judges a rewrite of a call that is under way. One of the first arguments
// has had its effect already, and is passed over. The arguments of a later step cannot be changed.
func checkLateRewrite(pending *pendingCall, args string) error {
	if pending.newArgs && !sameArgs(pending.call.Args, args) {
		return fmt.Errorf("it rewrites %s, to which the call led; make that call yourself", pending.call.Args)
	}
	return nil
}

// runEditHooks lets a guard that is written for the basic file tools deny or confirm any part of a larger change.
func (g *Gate) runEditHooks(ctx context.Context, pending *pendingCall, result hook.Result) hook.Result {
	if !g.Hooks.HasConfigured(hook.BeforeToolUse) {
		return result
	}
	describe := func(input hook.Input) hook.Input { return input }
	refuse := func(input hook.Input, args string) (hook.Input, error) {
		switch {
		case sameArgs(input.Call.Args, args):
			return input, nil
		case pending.call.Name == tools.EditTool:
			return input, errors.New("it rewrites one of the edits; make each in a call of its own")
		default:
			return input, fmt.Errorf("it rewrites the edit, which works only for %s itself; use that tool", input.Call.Name)
		}
	}
	parts := append(listedEdits(pending.preparedCall), fileEdits(g.Env(), pending.preparedCall, hook.BeforeToolUse)...)
	for _, part := range parts {
		_, next := hook.Rewrite(ctx, g.Hooks, hook.BeforeToolUse, part, describe, refuse)
		result = stricter(result, next)
		if result.Deny {
			break
		}
	}
	return result
}

// stricter takes from a second showing of a call only what tightens the first.
func stricter(first, second hook.Result) hook.Result {
	if second.Deny || second.Confirm {
		return second
	}
	return first
}

// runPermissionHooks lets hooks answer in the user's place.
func (g *Gate) runPermissionHooks(ctx context.Context, pending *pendingCall) {
	input := pending.hookInput(hook.PermissionRequest)
	input.Text, input.Routine = pending.decision.Reason, pending.decision.Routine
	result := g.Hooks.Run(ctx, input)
	switch {
	case result.Deny:
		pending.denyByHook(result)
	case result.Approve:
		pending.override(permissions.Allow, approvedByHook, result.Source)
	}
}

// runBuiltInGuards runs the hooks that act only on a call which is about to run, such as verify's before a commit.
func (g *Gate) runBuiltInGuards(ctx context.Context, pending *pendingCall) error {
	if !g.Hooks.Has(hook.BeforeRun) {
		return nil
	}
	result := g.Hooks.Run(ctx, pending.hookInput(hook.BeforeRun))
	if result.Deny {
		return refusal{event.Denied, result.AsError("Denied").Error()}
	}
	if result.AfterRun != nil {
		pending.afterRun = result.AfterRun
	}
	return nil
}

// runAfterHooks returns the result as the after_tool_use hooks leave it.
func (g *Gate) runAfterHooks(ctx context.Context, pending *pendingCall) tools.Result {
	result := pending.result
	if !g.Hooks.Has(hook.AfterToolUse) && pending.afterRun == nil {
		return result
	}
	ctx, cancel := hook.WithGrace(ctx)
	defer cancel()
	var inputs []hook.Input
	if !result.Failed && g.Hooks.HasConfigured(hook.AfterToolUse) {
		inputs = fileEdits(g.Env(), pending.preparedCall, hook.AfterToolUse)
	}
	for _, input := range append(inputs, pending.hookInput(hook.AfterToolUse)) {
		describe := func(result tools.Result) hook.Input {
			shown := input
			shown.Result = result
			return shown
		}
		rewritten, answer := hook.Rewrite(ctx, g.Hooks, hook.AfterToolUse, result, describe, withText)
		if answer.Deny {
			return tools.Failure(g.mask(answer.AsError("The call ran, but its result is withheld").Error()))
		}
		result = rewritten
	}
	// Last, since the user's hooks may have formatted what was written.
	if pending.afterRun != nil && !result.Failed {
		if remark := pending.afterRun(ctx); remark != "" {
			result.Text += "\n" + remark
		}
	}
	// What a hook did to a written file is not someone else's change.
	if len(pending.action.Effects.Writes) > 0 {
		result.Restamp()
	}
	result.Text = g.mask(result.Text)
	return result
}

func withText(result tools.Result, text string) (tools.Result, error) {
	result.Text = text
	return result, nil
}
