package gate

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

// preparedCall is a call, under its tool's real name and with checked arguments, and what it would do.
type preparedCall struct {
	call   tools.Call
	action tools.Action
	// rewritten is set once a hook has changed the arguments.
	rewritten bool
}

// pendingCall is a call on its way through the gate. Each step fills in its part.
type pendingCall struct {
	preparedCall
	// trusted marks the agent's own action, which is no tool call.
	trusted bool
	// observer is set for the calls of a model's reply.
	observer Observer
	// early is the same call, if it was started while its reply still arrived.
	early *pendingCall

	// From prepare: the name and the arguments as the caller gave them, and whether by call_tool.
	alias, givenArgs string
	wrapped          bool

	// From authorize.
	decision    permissions.Decision
	hookFailure error
	// hookAsks is set if a hook, not the policy, calls for the prompt.
	hookAsks bool
	judged   *event.Judged
	subject  string
	afterRun func(context.Context) string

	// From execute.
	watch   *checkpoint.Watch
	changes checkpoint.Record
	// instructions is set for a call that may change files which it does not name.
	instructions instructionFiles
	running      sync.WaitGroup
	result       tools.Result
	took         time.Duration
	// outlasts is the tool's own word on that, which a wrapper or a hook would drop with the result.
	outlasts bool
	// quotesUser is set once the user has typed or picked an answer to a question of the running tool's.
	quotesUser atomic.Bool
	// unaltered is the result's text as the tool gave it.
	unaltered string

	// continued is set once the call is past its first action, and newArgs if that step brought arguments of its own.
	continued, newArgs bool
}

// refusal is why a call does not run. Its text is the result that the model gets.
type refusal struct {
	status event.CallStatus
	text   string
}

func (r refusal) Error() string { return r.text }

var errInterrupted = refusal{event.Skipped, "Not run: the user interrupted the turn."}

// advance moves on to the action that the last result asks for.
func (p *pendingCall) advance() {
	p.action = *p.result.Next
	p.continued, p.newArgs = true, p.result.NextArgs != nil
	if p.newArgs {
		p.call.Args = string(p.result.NextArgs)
	}
	p.decision, p.hookAsks, p.result = permissions.Decision{}, false, tools.Result{}
}

// onlyReads reports whether the call, as it was authorized, changes nothing.
func (p *pendingCall) onlyReads() bool {
	effects := p.action.Effects
	return effects.OnlyReads() || p.decision.Confinement == permissions.ConfinedReadOnly && len(effects.Writes) == 0
}

// logged is the call as the log names it.
func (p *pendingCall) logged() event.Call {
	return event.Call{ID: p.call.ID, Name: p.call.Name, Parent: p.call.Parent, Subject: p.subject}
}

// paths lists the files that the call names.
func (p preparedCall) paths() []string {
	paths := slices.Concat(p.action.Effects.Reads, p.action.Effects.Writes)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// hookInput is the call as hooks see it.
func (p preparedCall) hookInput(at hook.Event) hook.Input {
	return hook.Input{Event: at, Call: withJoinedEdits(p.call), Paths: p.paths(), Effects: p.action.Effects}
}

type askerKey struct{}

// asking returns a context in which the user's answers count as given to this call.
func (p *pendingCall) asking(ctx context.Context) context.Context {
	return context.WithValue(ctx, askerKey{}, p)
}

// noteAnswer keeps the result of the call that asked, if one did, from being cleared.
func noteAnswer(ctx context.Context) {
	if pending, found := ctx.Value(askerKey{}).(*pendingCall); found {
		pending.quotesUser.Store(true)
	}
}
