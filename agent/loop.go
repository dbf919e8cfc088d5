package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/tools"
)

// Outcome is how a turn ended.
type Outcome struct {
	Stop event.Stop
	// Answer is the text of the model's last reply, unless that made calls or was unusable.
	Answer string
	// LastText is the last text of any kind, such as the preamble of a call.
	LastText string
	// Err explains any Stop but Done and Interrupted.
	Err error
	// Steps counts the requests.
	Steps int
	// Withdrawn is the user's message, if it was taken out of the conversation because the provider refused it.
	Withdrawn string
}

// turn is the progress of one Run.
type turn struct {
	agent    *Agent
	recorder *session.Recorder
	*parts
	schema OutputSchema
	// early holds the calls that have begun before the end of their reply.
	early *gate.Early

	// steps counts the requests. max_steps counts those since limitFrom.
	steps, limitFrom int
	// needsReply is set while the model has a message, results or a note that it has not answered.
	needsReply       bool
	answer, lastText string
	withdrawn        string
	// fallback names the model that answered when the chosen one failed.
	fallback string
	// wrapsUp is set once a subagent has been told that this is its last step.
	wrapsUp bool

	// restore takes back the settings that messages have brought.
	restore []func()

	// These count what may happen only so often.
	nudges, invalidAnswers, futileCompactions int
	stopHookRepeats                           map[int]int
	repeats                                   repeats
}

// Run takes one turn: it answers the queued messages, calling tools until the
// model has no more calls. Ending ctx interrupts it and leaves a session that goes on.
func (a *Agent) Run(ctx context.Context, schema OutputSchema) Outcome {
	t := &turn{agent: a, recorder: a.recorder, parts: a.parts.Load(), schema: schema, stopHookRepeats: map[int]int{}}
	t.early = t.gate.Early()
	outcome := t.begin(ctx)
	for outcome == nil {
		outcome = t.next(ctx)
	}
	return t.finish(ctx, *outcome)
}

// next makes one step of the loop. Like the functions that it calls, it returns the turn's outcome if that ends it.
func (t *turn) next(ctx context.Context) *Outcome {
	if t.needsReply || t.agent.inbox.HasPending() {
		if err := t.checkLimits(); err != nil {
			return t.end(event.Limited, err)
		}
	}
	if outcome := t.readInbox(ctx); outcome != nil {
		return outcome
	}
	if !t.needsReply {
		return t.tryToStop(ctx)
	}
	if outcome := t.wrapUp(); outcome != nil {
		return outcome
	}
	t.steps++
	t.answer = ""
	replied := t.gate.Policy.WarmUp()
	defer t.early.Drop()
	reply, err := t.requestReply(ctx)
	replied()
	switch {
	case llm.KindOf(err) == llm.ErrRefused:
		return t.end(event.Refused, err)
	case err != nil:
		return t.end(event.Failed, err)
	case reply.Stop == llm.StopRefusal:
		return t.refused(reply)
	default:
		return t.actOn(ctx, reply)
	}
}

// actOn runs a reply's calls, or takes it for the answer, or sends it back.
func (t *turn) actOn(ctx context.Context, reply llm.Response) *Outcome {
	calls, flaw := t.callsOf(reply), t.flawOf(ctx, reply)
	t.needsReply = len(calls) > 0 || flaw != nil
	t.lastText = cmp.Or(reply.Message.Text(), t.lastText)
	if !t.needsReply {
		t.answer = reply.Message.Text()
	}
	if flaw == nil {
		t.nudges = 0
	}
	t.fitOutputTo(len(calls))
	err := t.gate.CallAll(ctx, calls, t.early, t)
	t.repeats.endReply()

	ending := t.agent.ending.Swap(nil)
	switch {
	case err != nil:
		return t.end(event.Failed, err)
	case ending != nil:
		return ending
	case t.needsReply && ctx.Err() != nil:
		return t.end(event.Interrupted, nil)
	case t.wrapsUp:
		return t.end(event.Limited, t.checkLimits())
	case flaw != nil:
		return t.nudge(*flaw)
	case t.needsReply:
		return nil
	case reply.Stop == llm.StopLength:
		return t.end(event.Limited, errors.New("the reply was cut off at the model's output limit"))
	default:
		return nil
	}
}

func (t *turn) callsOf(reply llm.Response) []tools.Call {
	var calls []tools.Call
	for _, part := range reply.Message.Calls() {
		calls = append(calls, t.callOf(part))
	}
	return calls
}

func (t *turn) callOf(part llm.Part) tools.Call {
	return tools.Call{ID: part.ID, Name: part.Name, Args: part.Args, Origin: t.model.Origin}
}

func (t *turn) begin(ctx context.Context) *Outcome {
	t.sections.BeginTurn()
	t.agent.warmer.SetAtWork(true)
	if err := t.gate.AnswerOpenCalls(ctx); err != nil {
		return t.end(event.Failed, err)
	}
	// A subagent's conversation is one task, which goes on from wherever it stands.
	messages := t.recorder.Conversation().Messages
	if t.isMain() || len(messages) == 0 {
		return nil
	}
	last := messages[len(messages)-1]
	t.needsReply = last.Role == llm.User || t.flawOf(ctx, llm.Response{Message: last}) != nil
	if !t.needsReply {
		t.answer = last.Text()
	}
	return nil
}

func (t *turn) finish(ctx context.Context, outcome Outcome) Outcome {
	t.dropSettings()
	t.agent.ending.Store(nil)
	t.agent.warmer.SetAtWork(false)
	if !t.isMain() || t.config.Unattended { // nobody is going to write the next message
		t.agent.warmer.Forget()
	}
	outcome.Steps = t.steps
	if outcome.Stop != event.Done && ctx.Err() != nil {
		outcome.Stop, outcome.Err = event.Interrupted, nil
	}
	if t.isMain() && t.steps > 0 {
		hook.Observe(ctx, t.hooks, hook.TurnEnd, t.detailsOf(outcome))
	}
	return outcome
}

func (t *turn) detailsOf(outcome Outcome) hook.TurnDetails {
	details := hook.TurnDetails{Stop: outcome.Stop, Answer: outcome.Answer, Steps: outcome.Steps, Changed: []string{}}
	for _, change := range checkpoint.Shown(t.recorder.TurnChanges().Changes) {
		details.Changed = append(details.Changed, change.Path)
	}
	details.Usage, _ = t.recorder.Meter().Usage()
	if outcome.Err != nil {
		details.Error = outcome.Err.Error()
	}
	return details
}

func (t *turn) checkLimits() error {
	options := t.agent.live.Options()
	if err := t.recorder.Meter().Check(options.MaxCost); err != nil {
		return err
	}
	limit := cmp.Or(t.agent.childParams.MaxSteps, options.MaxSteps)
	switch {
	case t.steps-t.limitFrom < limit:
		return nil
	case t.isMain():
		const advice = "a new message goes on, and max_steps or --max-steps raises the limit"
		return fmt.Errorf("stopped at the limit of %d steps; %s", limit, advice)
	default:
		return fmt.Errorf("it used up its %d steps", limit)
	}
}

func (t *turn) isMain() bool { return t.agent.parent == nil }

func (t *turn) end(why event.Stop, err error) *Outcome {
	return &Outcome{Stop: why, Answer: t.answer, LastText: t.lastText, Err: err, Withdrawn: t.withdrawn}
}

// tell gives the model a note to answer.
func (t *turn) tell(note string) *Outcome {
	if err := t.recorder.AddNote(note); err != nil {
		return t.end(event.Failed, err)
	}
	t.needsReply = true
	return nil
}

// endTurn makes the turn end after the running call.
func (a *Agent) endTurn(outcome Outcome) { a.ending.Store(&outcome) }

func (a *Agent) halt(reason error) { a.endTurn(Outcome{Stop: event.Vetoed, Err: reason}) }
