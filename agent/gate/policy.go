package gate

import (
	"context"
	"errors"
	"sync/atomic"

	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/permissions"
	"agentrc/tools"
)

// Policy applies the rules to one agent as it now stands: its mode, the grants, and whether there is a sandbox.
type Policy struct {
	Rules *permissions.Policy
	// Sandbox is nil if none is to be used.
	Sandbox *sandbox.Sandbox
	// Keeper is nil where nothing needs undoing.
	Keeper      *checkpoint.Keeper
	Checkpoints *checkpoint.Store
	Location    Location
	Live        *config.Live
	Grants      *Grants
	Env         func() *tools.Env
	Recorder    *session.Recorder
	// ReservedPort reports whether a port of the loopback must not lead to a command. If it is nil, none may.
	ReservedPort func(port uint16) bool
	// DryRun, if set, keeps every tool from running.
	DryRun *DryRun

	// sandboxMissing is set if the rules last asked for the sandbox in vain.
	sandboxMissing atomic.Bool
}

// DryRun makes an agent only pretend: calls pass the gate, but no tool runs.
// Its functions may be called from several goroutines at once.
type DryRun struct {
	// Assume amends what the rules are told, such as the grants and whether there is a sandbox.
	Assume func(*permissions.Query)
	// Evaluated hears the verdict on each call that is made, before anyone is asked.
	Evaluated func(Evaluation)
	// Result gives the result of each call that would run.
	Result func(tools.Call) tools.Result
}

// Decide gives the rules' verdict on some effects. No hook has a say in it.
func (p *Policy) Decide(ctx context.Context, tool string, effects permissions.Effects) permissions.Decision {
	query := p.query(ctx, tool, effects)
	decision := p.Rules.Decide(query)
	// A subagent in a narrower mode asks more, but does not thereby leave the sandbox.
	narrowed := query.Mode != permissions.ModeAuto && p.sessionIsAuto()
	if narrowed && effects.Command != "" && decision.Confinement == permissions.Unconfined {
		query.Mode, query.Uncovered = permissions.ModeAuto, nil
		decision.Confinement = p.Rules.Decide(query).Confinement
	}
	return decision
}

// decideInAuto judges effects as auto mode would, and reports whether a switch to it works here and would allow them.
func (p *Policy) decideInAuto(
	ctx context.Context, tool string, effects permissions.Effects,
) (decision permissions.Decision, allowed bool) {
	query := p.query(ctx, tool, effects)
	// A subagent that is held to a narrower mode would go on asking.
	if p.Sandbox == nil || p.sessionIsAuto() || query.Mode != p.Live.Main().Mode() {
		return decision, false
	}
	query.Mode = permissions.ModeAuto
	decision = p.Rules.Decide(query)
	return decision, decision.Verdict == permissions.Allow && p.Sandbox.Check() == nil
}

// MayRead reports whether the paths can be read with no prompt.
func (p *Policy) MayRead(ctx context.Context, tool string, files ...string) bool {
	return p.Decide(ctx, tool, permissions.Effects{Reads: files}).Verdict == permissions.Allow
}

func (p *Policy) onlyReads(ctx context.Context, tool string, effects permissions.Effects) bool {
	return p.Rules.OnlyReads(p.query(ctx, tool, effects))
}

func (p *Policy) sessionIsAuto() bool { return p.Live.Main().Mode() == permissions.ModeAuto }

func (p *Policy) query(ctx context.Context, tool string, effects permissions.Effects) permissions.Query {
	if effects.Command != "" && effects.Dir == "" {
		effects.Dir = p.Env().Dir // the launch folder may have been renamed
	}
	query := permissions.Query{
		Tool:      tool,
		Effects:   effects,
		Mode:      p.Live.Mode(),
		Grants:    p.Grants.all(),
		AlsoAllow: p.Live.Turn().AllowCommands,
		OutputDir: p.Recorder.Log().OutputDir(),
		Temp:      p.Temp,
		Layers:    p.Layers(),
		Sandbox:   p.hasSandbox,
		Held:      p.canHold,
		Uncovered: func(lost []string) string { return p.whyUncovered(ctx, lost) },
		Tracked:   func(path string) bool { return p.isTracked(ctx, path) },
	}
	if len(effects.Reads) > 0 {
		query.OutputDir = p.Recorder.Log().OutputDirFor(effects.Reads[0])
	}
	if p.DryRun != nil {
		p.DryRun.Assume(&query)
	}
	return query
}

func (p *Policy) hasSandbox() bool {
	// In auto, a sandbox that is broken must fail the command, not be left out.
	works := p.Sandbox != nil && (p.sessionIsAuto() || p.Sandbox.Check() == nil)
	p.sandboxMissing.Store(!works)
	return works
}

func (p *Policy) isTracked(ctx context.Context, path string) bool {
	env := p.Env()
	job := proc.Git(env.Workspace, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path)
	exit, err := env.Launcher.Run(ctx, job)
	return err == nil && exit.Code == 0
}

// Hidden reports whether a file that a tool comes across must be left out.
func (p *Policy) Hidden(path string) bool {
	return p.Rules.Hidden(path) && !paths.Within(p.Recorder.Log().OutputDirFor(path), path) && !p.Temp().Holds(path)
}

// Reauthorize returns how to run a command that was allowed earlier, unless a rule or the mode now forbids it.
func (p *Policy) Reauthorize(
	effects permissions.Effects, confinement permissions.Confinement,
) (func(context.Context, proc.Job) (proc.Exit, error), error) {
	decision := p.Decide(context.Background(), tools.SpawnTool, effects)
	switch {
	case decision.Verdict == permissions.Deny:
		return nil, errors.New(decision.Explain())
	case confinement == permissions.Unconfined:
		return nil, nil
	case p.Sandbox == nil:
		return nil, errors.New("it was allowed only inside the sandbox, which is off")
	default:
		return p.runner(confinement, p.networkPolicy(), nil), nil
	}
}

// PermitProgram returns how to run a configured program for a tool, if that needs no prompt.
func (p *Policy) PermitProgram(ctx context.Context, tool, program string) (tools.ExecContext, bool) {
	decision := p.Decide(ctx, tool, permissions.Effects{Program: program})
	if decision.Verdict != permissions.Allow || p.DryRun != nil {
		return tools.ExecContext{}, false
	}
	return p.execContext("", decision.Confinement), true
}

func (p *Policy) execContext(callID string, confinement permissions.Confinement) tools.ExecContext {
	execCtx := tools.ExecContext{
		CallID:      callID,
		Confinement: confinement,
		Hidden:      p.Hidden,
		Live:        liveOutput{p.Recorder.Notifier, callID},
	}
	if confinement == permissions.Unconfined {
		p.makeTemp() // for the file tools
	} else {
		execCtx.Sandbox = p.runner(confinement, p.networkPolicy(), nil)
	}
	return execCtx
}

// liveOutput shows a running call's output.
type liveOutput struct {
	notifier event.Notifier
	callID   string
}

func (o liveOutput) Write(piece []byte) (int, error) {
	o.notifier.Show(event.Output{CallID: o.callID, Text: string(piece)})
	return len(piece), nil
}
