package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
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
	steps int
	// counted is the step from which max_steps counts.
	counted int
	// futile counts the compactions since the window last had room.
	futile           int
	answer, lastText string
	// nudges counts the unusable replies in a row.
	nudges int
	// wrapsUp: the subagent has been told that this is its last step.
	wrapsUp bool
	// owed: the model has results or a note that it has not answered.
	owed bool
	// repeats counts, by before_stop hook, how often it has kept the turn going.
	repeats map[int]int
	// misfits counts the answers that were not in the form.
	form    Form
	misfits int
	// fallback names the model that answered when the chosen one failed.
	fallback  string
	withdrawn string
}

func (t *turn) end(why event.Stop, err error) *Outcome {
	return &Outcome{Stop: why, Answer: t.answer, LastText: t.lastText, Err: err, Withdrawn: t.withdrawn}
}

// Run takes one turn: it answers the queued messages, calling tools until the
// model has no more calls. Ending ctx interrupts it and leaves a session that goes on.
func (a *Agent) Run(ctx context.Context) Outcome { return a.RunFor(ctx, Form{}) }

// RunFor is Run for an answer that must have a form.
func (a *Agent) RunFor(ctx context.Context, form Form) Outcome {
	ctx = a.Context(ctx)
	t := &turn{repeats: map[int]int{}, form: form}
	a.briefing.facts, a.repeats = nil, repeats{}
	var outcome *Outcome
	if err := a.AnswerOpenCalls(ctx); err != nil {
		outcome = t.end(event.Failed, err)
	}
	// A subagent's conversation is one task, which goes on from wherever it stands.
	if messages := a.Conversation().Messages; a.parent != nil && len(messages) > 0 {
		last := messages[len(messages)-1]
		t.owed = last.Role == llm.User || a.flawOf(ctx, t, llm.Response{Message: last}) != nil
		if !t.owed {
			t.answer = last.Text()
		}
	}
	for outcome == nil {
		if outcome = a.gather(ctx, t); outcome == nil {
			outcome = a.step(ctx, t)
		}
	}
	a.takeEnding()
	if outcome.Steps = t.steps; outcome.Stop != event.Done && ctx.Err() != nil {
		outcome.Stop, outcome.Err = event.Interrupted, nil
	}
	if a.id == "" && t.steps > 0 {
		Observe(ctx, a, hook.TurnEnd, a.detailsOf(*outcome))
	}
	return *outcome
}

// gather takes in what the next request should answer. It returns the turn's
// outcome if there is nothing, or if a limit forbids another request.
func (a *Agent) gather(ctx context.Context, t *turn) *Outcome {
	if t.owed || a.HasMail() {
		if limit := a.limitReached(t); limit != nil {
			return t.end(event.Limited, limit)
		}
	}
	accepted, vetoes, err := a.readInbox(ctx, t.steps > 0)
	if err != nil {
		return t.end(event.Failed, err)
	}
	if t.steps == 0 && accepted == 0 && len(vetoes) > 0 {
		return t.end(event.Vetoed, errors.Join(vetoes...))
	}
	for _, veto := range vetoes {
		a.warn("%v", veto)
	}
	if t.steps == 0 && accepted > 0 && t.form.Note != "" {
		if err := a.Tell(t.form.Note); err != nil {
			return t.end(event.Failed, err)
		}
	}
	switch {
	case t.owed || accepted > 0:
		return nil
	// A subagent may have its answer from an earlier run, which is yet to be checked.
	case t.steps == 0 && a.parent == nil:
		return t.end(event.Done, nil)
	}
	goOn, ending := a.mayStop(ctx, t)
	if !goOn && ending == nil {
		goOn, ending = a.checkForm(t)
	}
	switch t.owed = goOn; {
	case ending != nil:
		return ending
	case goOn:
		return a.gather(ctx, t)
	default:
		return t.end(event.Done, nil)
	}
}

// step makes one request and runs its calls. It returns the turn's outcome if that ends it.
func (a *Agent) step(ctx context.Context, t *turn) *Outcome {
	if err := a.wrapUp(t); err != nil {
		return t.end(event.Failed, err)
	}
	t.steps++
	t.answer = ""
	reply, err := a.ask(ctx, t)
	if err != nil {
		return t.end(event.Failed, err)
	}
	calls, flaw := reply.Message.Calls(), a.flawOf(ctx, t, reply)
	t.owed = len(calls) > 0
	t.lastText = cmp.Or(reply.Message.Text(), t.lastText)
	if flaw == nil && !t.owed {
		t.answer = reply.Message.Text()
	}
	if flaw == nil {
		t.nudges = 0
	}
	err = a.runCalls(ctx, calls)
	switch ending := a.takeEnding(); {
	case err != nil:
		return t.end(event.Failed, err)
	case ending != nil:
		return ending
	case (t.owed || flaw != nil) && ctx.Err() != nil:
		return t.end(event.Interrupted, nil)
	case t.wrapsUp:
		return t.end(event.Limited, a.limitReached(t))
	case flaw != nil:
		return a.nudge(t, *flaw)
	case t.owed:
		return nil
	case reply.Stop == llm.StopLength:
		return t.end(event.Limited, errors.New("the reply was cut off at the model's output limit"))
	case reply.Stop == llm.StopRefusal:
		return a.refused(t)
	default:
		return nil
	}
}

// refused takes back a message that got no answer at all, or it would get each later one refused too.
func (a *Agent) refused(t *turn) *Outcome {
	err := errors.New("the provider refused to answer")
	if t.steps == 1 && a.parent == nil && t.answer == "" {
		err = a.withdraw(t, err)
	}
	return t.end(event.Refused, err)
}

func (a *Agent) limitReached(t *turn) error {
	options := a.Options()
	limit := cmp.Or(a.maxSteps, options.MaxSteps)
	switch err := a.meter.admit(options.MaxCost); {
	case err != nil:
		return err
	case t.steps-t.counted < limit:
		return nil
	case a.id != "":
		return fmt.Errorf("it used up its %d steps", limit)
	default:
		return fmt.Errorf("stopped at the limit of %d steps; a new message goes on, and max_steps or --max-steps raises the limit", limit)
	}
}

func (a *Agent) detailsOf(outcome Outcome) hook.TurnDetails {
	details := hook.TurnDetails{Stop: outcome.Stop, Answer: outcome.Answer, Steps: outcome.Steps, Changed: []string{}}
	for _, change := range checkpoint.Net(a.TurnChanges().Changes) {
		details.Changed = append(details.Changed, change.Path)
	}
	details.Usage, _ = a.Usage()
	if outcome.Err != nil {
		details.Error = outcome.Err.Error()
	}
	return details
}

// endTurn makes the turn end after the running call.
func (a *Agent) endTurn(outcome Outcome) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ending = &outcome
}

func (a *Agent) isEnding() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ending != nil
}

func (a *Agent) takeEnding() *Outcome {
	a.mu.Lock()
	defer a.mu.Unlock()
	ending := a.ending
	a.ending = nil
	return ending
}
