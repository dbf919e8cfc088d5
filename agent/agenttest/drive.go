package agenttest

import (
	"context"
	"os"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
)

// Send queues a message.
func (r *Rig) Send(message agent.Message) { r.agent.Inbox().Send(message) }

// HasPending reports whether a message is queued.
func (r *Rig) HasPending() bool { return r.agent.Inbox().HasPending() }

// Say sends text, and takes a turn in which the model gives these replies.
func (r *Rig) Say(text string, replies ...Reply) agent.Outcome {
	r.t.Helper()
	r.Send(agent.Message{Text: text})
	return r.Run(replies...)
}

// Run takes a turn, which must use up the replies.
func (r *Rig) Run(replies ...Reply) agent.Outcome {
	r.t.Helper()
	return r.RunFor(agent.OutputSchema{}, replies...)
}

// RunFor is Run for an answer that must fit a schema.
func (r *Rig) RunFor(schema agent.OutputSchema, replies ...Reply) agent.Outcome {
	r.t.Helper()
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	r.UI.interrupt = cancel
	r.Model.Script(replies...)
	outcome := r.agent.Run(ctx, schema)
	if left := r.Model.Script(); left > 0 {
		r.t.Errorf("%d replies were not asked for; the turn ended with %+v", left, outcome)
	}
	return outcome
}

// Interrupt stops the turn under way.
func (r *Rig) Interrupt() { r.UI.interrupt() }

// Call takes a turn in which the model makes one call, and returns how that ended.
func (r *Rig) Call(name, args string) event.CallEnd {
	r.t.Helper()
	r.Say("go", Calls(Use(name, args)), Text("done"))
	ends := r.Ends()
	return ends[len(ends)-1]
}

// Ends returns the end of each call so far.
func (r *Rig) Ends() []event.CallEnd { return Shown[event.CallEnd](r) }

// Invoke makes a call outside a reply, as a script, a hook or the user does.
func (r *Rig) Invoke(ctx context.Context, call tools.Call) (tools.Result, error) {
	return r.agent.Gate().Call(ctx, call)
}

// Evaluate gives the verdict on a model's call, and runs nothing.
func (r *Rig) Evaluate(name, args string) gate.Evaluation {
	return r.agent.Gate().Evaluate(r.t.Context(), tools.Call{Name: name, Args: args, Origin: tools.FromModel})
}

// RunTrusted runs an action that the user configured.
func (r *Rig) RunTrusted(name string, action tools.Action) tools.Result {
	result, err := r.agent.Gate().RunTrusted(r.t.Context(), name, action)
	r.must(err)
	return result
}

// Reauthorize says why a command that was allowed earlier may not run now.
func (r *Rig) Reauthorize(command string, confinement permissions.Confinement) error {
	_, err := r.agent.Gate().Policy.Reauthorize(permissions.Effects{Command: command}, confinement)
	return err
}

// PermitProgram reports whether a configured program may start unasked.
func (r *Rig) PermitProgram(program string) bool {
	_, permitted := r.agent.Gate().Policy.PermitProgram(r.t.Context(), "diagnostics", program)
	return permitted
}

// Ask puts a question to the user while no other is open.
func (r *Rig) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	return r.agent.Gate().Prompter.Ask(ctx, question)
}

// Complete gets one completion outside the conversation.
func (r *Rig) Complete(model, text string, replies ...Reply) (string, error) {
	r.Model.Script(replies...)
	return r.agent.Model().Complete(r.t.Context(), event.ForQuestion, model, "Be brief.", text)
}

// Scripted makes what is changed until end is called a turn of its own.
func (r *Rig) Scripted(title string) (end func()) { return r.agent.Recorder().BeginScript(title) }

// Mode returns the permission mode.
func (r *Rig) Mode() permissions.Mode { return r.agent.Live().Mode() }

// SetMode changes it.
func (r *Rig) SetMode(mode permissions.Mode) { r.agent.Live().SetMode(mode) }

// SetModel switches provider and model.
func (r *Rig) SetModel(provider, model string) {
	r.agent.Live().SetModel(providers.ModelRef{Provider: provider, Model: model})
}

// Change sets an option for the rest of the run.
func (r *Rig) Change(name string, value any) error {
	return r.agent.Live().Change(config.Setting{Name: name, Value: JSON(value), Source: "test"})
}

// Grants returns the standing consents.
func (r *Rig) Grants() (forSession, forProject []permissions.Grant) {
	return r.agent.Gate().Policy.Grants.List()
}

// Revoke withdraws one.
func (r *Rig) Revoke(grant permissions.Grant) { r.must(r.agent.Gate().Policy.Grants.Revoke(grant)) }

// LacksApproval reports whether an edit was refused because nobody could be asked.
func (r *Rig) LacksApproval() bool {
	return r.agent.Recorder().Conversation().UnaskedEdits.Unfinished()
}

// BudgetRefusal returns why max_cost has kept a request from being sent.
func (r *Rig) BudgetRefusal() error { return r.agent.Recorder().Meter().Refusal() }

// Usage returns what the last turn and the session have used.
func (r *Rig) Usage() (turn, total llm.Usage) { return r.agent.Recorder().Meter().Usage() }

// Status returns what a status line shows.
func (r *Rig) Status() event.Status { return r.agent.Status() }

// Window returns the context window, in tokens.
func (r *Rig) Window() int { return r.agent.Model().Window() }

// TryChild makes a subagent. It gets all tools unless it is bare, or params picks some.
func (r *Rig) TryChild(params agent.ChildParams) (*Rig, error) {
	params.ID = r.agent.Recorder().Agent + "/child"
	if params.Keep == nil && !params.Bare {
		params.Keep = func(tools.Spec) bool { return true }
	}
	child, err := r.agent.Child(params)
	if err != nil {
		return nil, err
	}
	r.t.Cleanup(func() { r.must(child.Close()) })
	return &Rig{world: r.world, agent: child}, nil
}

// Child is TryChild for one that must come about.
func (r *Rig) Child(params agent.ChildParams) *Rig {
	child, err := r.TryChild(params)
	r.must(err)
	return child
}

// Events returns the logged events of this agent alone.
func (r *Rig) Events() (own []event.Event) {
	for each, err := range r.log().Events() {
		r.must(err)
		if each.Agent == r.agent.Recorder().Agent {
			own = append(own, each)
		}
	}
	return own
}

// Elsewhere makes a workspace beside the rig's own.
func (w *world) Elsewhere() *paths.Dirs {
	dirs := w.bench.Dirs
	dirs.Dir = w.Path("../elsewhere")
	dirs.Workspace = dirs.Dir
	w.must(os.MkdirAll(dirs.Dir, 0o755))
	return &dirs
}
