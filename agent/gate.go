package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"agentrc/agent/hook"
	"agentrc/internal/proc"
	"agentrc/permissions"
	"agentrc/tools"
)

// Judgement is the gate's view of a call before anyone is asked.
type Judgement struct {
	permissions.Decision
	// Invalid is set, with a verdict of Deny, if the call cannot be understood.
	Invalid bool
	// Call has the arguments as checked and rewritten.
	Call      tools.Call
	Rewritten bool
	// Translated: the model called it by another name.
	Translated bool
	// HookFailure is set if the call is denied because a hook raised an error or timed out.
	HookFailure error

	action tools.Action
	// confirmed: a hook, not the policy, calls for the prompt.
	confirmed bool
}

// Judge takes a call through the schema check, the hooks and the policy. It runs no tool.
func (a *Agent) Judge(ctx context.Context, call tools.Call) Judgement {
	call = a.resolve(ctx, call)
	judgement := Judgement{Call: call, Translated: call.Alias != ""}
	prepare := func(args string) error {
		action, checked, err := a.prepare(ctx, judgement.Call, args)
		if err == nil {
			err = a.checkWorkspace(action.Effects)
		}
		if err == nil {
			judgement.action, judgement.Call.Args, judgement.Call.Alias = action, a.withFoundPath(checked, action), ""
		}
		return err
	}
	if err := prepare(call.Args); err != nil {
		judgement.Invalid, judgement.Reason = true, err.Error()
		return judgement
	}
	a.rule(ctx, &judgement, prepare)
	return judgement
}

// judgeNext judges how a call goes on. The hooks see it again, with its new paths or arguments.
func (a *Agent) judgeNext(ctx context.Context, earlier Judgement, result tools.Result) Judgement {
	judgement := Judgement{Call: earlier.Call, Rewritten: earlier.Rewritten, action: *result.Next}
	// The arguments have had their effect, so a hook's rewrite of them is not applied twice.
	rewrite := func(string) error { return nil }
	if result.NextArgs != nil {
		judgement.Call.Args = string(result.NextArgs)
		rewrite = unchanged(judgement.Call.Args, "it rewrites "+judgement.Call.Args+", to which the call led; make that call yourself")
	}
	a.rule(ctx, &judgement, rewrite)
	return judgement
}

// rule takes a prepared call through the hooks and the policy. prepare takes the arguments that a hook rewrote.
func (a *Agent) rule(ctx context.Context, j *Judgement, prepare func(args string) error) {
	input := j.occasion(hook.BeforeToolUse)
	hookResult := a.consult(ctx, &input, func(args string) error {
		err := prepare(withoutJoinedEdits(j.Call, args))
		input, j.Rewritten = j.occasion(hook.BeforeToolUse), true
		return err
	})
	if !hookResult.Deny && j.action.Effects.Command != "" && j.Call.Name != tools.CommandTool {
		hookResult = a.consultAsCommand(ctx, j, hookResult, prepare)
	}
	if !hookResult.Deny {
		j.Decision = a.decide(ctx, j.Call.Name, j.action.Effects)
	}
	// Working the edits out reads the files, so it waits for the policy.
	if j.Verdict != permissions.Deny {
		hookResult = a.consultAsEdits(ctx, *j, hookResult)
	}
	if hookResult.Deny {
		j.Decision, j.HookFailure = permissions.Decision{Reason: hookResult.Reason, Source: hookResult.Source}, hookResult.Failure
		return
	}
	a.weigh(ctx, j, hookResult)
}

// maxScriptResult bounds a result that is not meant for the model.
const maxScriptResult = 50_000_000

func (a *Agent) prepare(ctx context.Context, call tools.Call, args string) (_ tools.Action, _ json.RawMessage, err error) {
	defer contain(call.Name, &err)
	env := *a.Env()
	env.Hidden = a.hidden
	// What a script reads, the model has not seen.
	if call.Origin == tools.FromScript {
		env.OutputLimit, env.Seen, env.ForScript = maxScriptResult, &tools.Seen{}, true
	}
	if call.Tool != nil {
		return tools.NewRegistry(call.Tool).Prepare(&env, call.Name, call.Name, args)
	}
	return a.Tools(ctx).Prepare(&env, call.Name, cmp.Or(call.Alias, call.Name), args)
}

// weigh lets hooks tighten the policy's decision, and answer the prompt that it calls for.
func (a *Agent) weigh(ctx context.Context, j *Judgement, before hook.Result) {
	overrule := func(verdict permissions.Verdict, reason, source string) {
		j.Verdict, j.Reason, j.Source = verdict, reason, source
		j.Remedy, j.Offers, j.EditModeAllows = "", nil, false
	}
	if j.Verdict == permissions.Deny {
		return
	}
	if mark := a.Env().Launcher.Secrets.MarkIn(j.Call.Args); mark != "" && !j.onlyReads() {
		overrule(permissions.Deny, mark+" stands for a secret that is hidden from you, and would take its place; leave that text as it is, and edit around it", "")
		return
	}
	switch {
	case before.Confirm:
		overrule(permissions.Ask, before.Reason, before.Source)
		j.confirmed = true
	// Approval in advance goes only as far as a grant would.
	case before.Approve && j.Verdict == permissions.Ask && (len(j.Offers) > 0 || j.EditModeAllows):
		overrule(permissions.Allow, "a hook approves it", before.Source)
	}
	if j.Verdict != permissions.Ask {
		return
	}
	input := j.occasion(hook.PermissionRequest)
	input.Text = j.Reason
	switch hookResult := a.consult(ctx, &input, nil); {
	case hookResult.Deny:
		overrule(permissions.Deny, hookResult.Reason, hookResult.Source)
		j.HookFailure = hookResult.Failure
	case hookResult.Approve:
		overrule(permissions.Allow, "a hook approves it", hookResult.Source)
	}
}

// onlyReads reports whether the call changes nothing, and so may run beside others.
func (j Judgement) onlyReads() bool {
	return j.action.Effects.OnlyReads() || j.Confinement == permissions.ConfinedReadOnly && len(j.action.Effects.Writes) == 0
}

func (j Judgement) occasion(event hook.Event) hook.Input {
	paths := slices.Concat(j.action.Effects.Reads, j.action.Effects.Writes)
	slices.Sort(paths)
	return hook.Input{Event: event, Call: withJoinedEdits(j.Call), Paths: slices.Compact(paths), Writes: j.action.Effects.Writes}
}

// Grounds gives the reason for a decision, with the rule's place if a rule decided.
func Grounds(decision permissions.Decision) string {
	if decision.Source == "" {
		return decision.Reason
	}
	return fmt.Sprintf("%s (%s)", decision.Reason, decision.Source)
}

// Readmit returns how to run a command that was allowed earlier, unless a rule or the mode now forbids it.
func (a *Agent) Readmit(
	effects permissions.Effects, confinement permissions.Confinement,
) (func(context.Context, proc.Job) (proc.Exit, error), error) {
	decision := a.decide(context.Background(), tools.SpawnTool, effects)
	switch {
	case decision.Verdict == permissions.Deny:
		return nil, errors.New(Grounds(decision))
	case confinement == permissions.Unconfined:
		return nil, nil
	case a.sandbox == nil:
		return nil, errors.New("it was allowed only inside the sandbox, which is off")
	default:
		return a.sandbox.Runner(confinement), nil
	}
}

// Launch returns the permit to run a configured program for a tool, if that needs no prompt.
func (a *Agent) Launch(ctx context.Context, tool, program string) (tools.ExecContext, bool) {
	decision := a.decide(ctx, tool, permissions.Effects{Program: program})
	if decision.Verdict != permissions.Allow || a.Rehearsing() {
		return tools.ExecContext{}, false
	}
	return a.permit("", decision.Confinement), true
}

func (a *Agent) decide(ctx context.Context, tool string, effects permissions.Effects) permissions.Decision {
	query := a.query(ctx, tool, effects)
	decision := a.policy.Decide(query)
	// A subagent in a narrower mode asks more, but does not thereby leave the sandbox.
	if effects.Command != "" && decision.Confinement == permissions.Unconfined && query.Mode != permissions.ModeAuto && a.root.Mode() == permissions.ModeAuto {
		query.Mode = permissions.ModeAuto
		decision.Confinement = a.policy.Decide(query).Confinement
	}
	return decision
}

func (a *Agent) query(ctx context.Context, tool string, effects permissions.Effects) permissions.Query {
	outputDir := a.log.OutputDir()
	if len(effects.Reads) > 0 {
		outputDir = a.log.OutputDirFor(effects.Reads[0])
	}
	query := permissions.Query{
		Tool: tool, Effects: effects, Mode: a.Mode(), Grants: a.grants.all(), OutputDir: outputDir,
		Sandbox: func() bool {
			// In auto, a sandbox that is broken must fail the command, not be left out.
			works := a.sandbox != nil && (a.root.Mode() == permissions.ModeAuto || a.sandbox.Check() == nil)
			a.sandboxMissed.Store(!works)
			return works
		},
		Tracked: func(path string) bool {
			exit, err := a.Env().Launcher.Run(ctx, proc.Git(a.Env().Workspace, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path))
			return err == nil && exit.Code == 0
		},
	}
	if a.Rehearsing() {
		a.rehearsal.Assume(&query)
	}
	return query
}
