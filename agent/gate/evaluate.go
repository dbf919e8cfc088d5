package gate

import (
	"context"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

// Evaluation is the gate's verdict on a call before anyone is asked.
type Evaluation struct {
	permissions.Decision
	// Invalid is set, with a verdict of Deny, if the call cannot be understood.
	Invalid bool
	// Call has the real name, and the arguments as checked and rewritten.
	Call      tools.Call
	Rewritten bool
	// HookFailure is set if the call is denied because a hook raised an error or timed out.
	HookFailure error
}

// Evaluate takes a call through the schema check, the hooks and the policy. It asks nobody and runs no tool.
func (g *Gate) Evaluate(ctx context.Context, call tools.Call) Evaluation {
	pending, err := g.prepare(ctx, call)
	if err != nil {
		return invalid(pending.call, err.Error())
	}
	g.evaluate(ctx, pending)
	return pending.evaluation()
}

func invalid(call tools.Call, reason string) Evaluation {
	return Evaluation{Decision: permissions.Decision{Reason: reason}, Invalid: true, Call: call}
}

func (p *pendingCall) evaluation() Evaluation {
	return Evaluation{Decision: p.decision, Call: p.call, Rewritten: p.rewritten, HookFailure: p.hookFailure}
}

// evaluate sets the decision. Hooks can tighten the policy's, and answer the prompt that it calls for.
func (g *Gate) evaluate(ctx context.Context, pending *pendingCall) {
	forModel := pending.call.Origin != tools.FromUser && !isUsersScript(pending.call)
	if refusal, refused := g.Policy.Live.Turn().Refusal(pending.call.Name); refused && forModel {
		pending.decision = refusal
		return
	}
	hooks := g.runBeforeHooks(ctx, pending)
	if hooks.Deny {
		pending.denyByHook(hooks)
		return
	}
	pending.decision = g.Policy.Decide(ctx, pending.call.Name, pending.action.Effects)
	if pending.decision.Verdict == permissions.Deny {
		return
	}
	// Working the edits out reads the files, so it waits for the policy.
	hooks = g.runEditHooks(ctx, pending, hooks)
	mark := g.Env().Launcher.Secrets.MarkIn(pending.call.Args)
	switch {
	case hooks.Deny:
		pending.denyByHook(hooks)
	case mark != "" && !pending.onlyReads():
		pending.override(permissions.Deny, mark+markAdvice, "")
	case hooks.Confirm:
		pending.override(permissions.Ask, hooks.Reason, hooks.Source)
		pending.hookAsks = true
	case pending.call.Named && !pending.rewritten && !pending.continued && onlyLacksReadGrant(pending.decision):
		pending.override(permissions.Allow, "you named it", "")
	case hooks.Approve && isGrantable(pending.decision):
		pending.override(permissions.Allow, approvedByHook, hooks.Source)
	}
	if pending.decision.Verdict == permissions.Ask {
		g.runPermissionHooks(ctx, pending)
	}
}

const (
	approvedByHook = "a hook approves it"
	markAdvice     = " stands for a secret that is hidden from you, and would take its place; " +
		"leave that text as it is, and edit around it"
)

// isGrantable keeps approval in advance from going further than a grant would.
func isGrantable(decision permissions.Decision) bool {
	return decision.Verdict == permissions.Ask && (len(decision.Offers) > 0 || decision.EditModeAllows)
}

// onlyLacksReadGrant reports whether a read asks only because it is outside the workspace. A secret has no such grant.
func onlyLacksReadGrant(decision permissions.Decision) bool {
	return len(decision.Offers) > 0 && decision.Offers[0].Kind == permissions.GrantRead
}

// override replaces the policy's verdict. The command still runs where the policy put it.
func (p *pendingCall) override(verdict permissions.Verdict, reason, source string) {
	was := p.decision
	p.decision = permissions.Decision{
		Verdict: verdict, Reason: reason, Source: source, Confinement: was.Confinement, Uncovered: was.Uncovered,
	}
}

func (p *pendingCall) denyByHook(result hook.Result) {
	p.override(permissions.Deny, result.Reason, result.Source)
	p.hookFailure = result.Failure
}

// noteVerdict keeps a call's first verdict for the log, with what a backtest needs to judge it again.
func (g *Gate) noteVerdict(pending *pendingCall) {
	call, decision := pending.call, pending.decision
	g.Logger.Debug("call", "tool", call.Name, "verdict", decision.Verdict,
		"reason", decision.Reason, "source", decision.Source)
	if pending.continued {
		return
	}
	pending.subject = g.mask(pending.action.Subject)
	pending.judged = &event.Judged{
		Verdict:   decision.Verdict.String(),
		Mode:      g.Policy.Live.Mode(),
		Origin:    string(call.Origin),
		NoSandbox: g.Policy.sandboxMissing.Load(),
		Uncovered: decision.Uncovered,
	}
	if g.Policy.sessionIsAuto() && !pending.onlyReads() {
		pending.judged.Held = g.Policy.holdsCalls()
	}
	// The arguments are in the log only if they are as a reply has them.
	if !call.ByModel() || pending.wrapped || strings.HasPrefix(call.ID, ownPrefix) {
		pending.judged.Args = g.mask(pending.givenArgs)
	}
	if dir := g.Env().Dir; dir != g.Recorder.Log().LaunchDir() {
		pending.judged.Dir = dir
	}
	if dryRun := g.Policy.DryRun; dryRun != nil {
		dryRun.Evaluated(pending.evaluation())
	}
}

// OnlyReads reports whether a call, as it is before any hook, changes nothing.
func (g *Gate) OnlyReads(ctx context.Context, call tools.Call) bool {
	pending, err := g.prepare(ctx, call)
	return err == nil && g.mayRunBeside(ctx, pending)
}

func (g *Gate) mayRunBeside(ctx context.Context, pending *pendingCall) bool {
	return !pending.action.Exclusive && g.Policy.onlyReads(ctx, pending.call.Name, pending.action.Effects)
}
