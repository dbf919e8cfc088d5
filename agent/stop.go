package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/hook"
)

const (
	defaultMaxRepeats = 8
	// maxMisfits is how many answers in the wrong form end a turn.
	maxMisfits = 3
)

// Form is the schema that a turn's answer must fit. The zero value takes any answer.
type Form struct {
	// Note, if set, describes it to the model, after the message.
	Note string
	// Check says what is wrong with an answer.
	Check func(answer string) error
}

// checkForm sends an answer in the wrong form back. It comes after the hooks,
// so that no try is spent on an answer that they would not let stand.
func (a *Agent) checkForm(t *turn) (goOn bool, ending *Outcome) {
	if t.form.Check == nil {
		return false, nil
	}
	misfit := t.form.Check(t.answer)
	if misfit == nil {
		return false, nil
	}
	if t.misfits++; t.misfits == maxMisfits {
		return false, t.end(event.Unmet, fmt.Errorf("after %d tries the answer does not fit the schema: %w", maxMisfits, misfit))
	}
	// agent.ask has no steps to spare.
	if a.parent != nil {
		t.counted = t.steps
	}
	// The note is repeated, since a compaction may have taken it.
	if err := a.Tell(strings.TrimSpace(fmt.Sprintf("That answer does not fit: %v. Answer again, with the JSON alone. %s", misfit, t.form.Note))); err != nil {
		return false, t.end(event.Failed, err)
	}
	return true, nil
}

// mayStop runs the before_stop hooks in order, until one keeps the turn going
// or ends it badly.
func (a *Agent) mayStop(ctx context.Context, t *turn) (goOn bool, ending *Outcome) {
	answer, repeats := t.answer, t.repeats
	for i, h := range a.cfg.Hooks {
		if h.Event != hook.BeforeStop || a.id != "" {
			continue
		}
		hookResult := a.runHook(ctx, i, &hook.Input{Event: hook.BeforeStop, Text: answer, Repeats: repeats[i]}, nil)
		switch limit := cmp.Or(h.MaxRepeats, defaultMaxRepeats); {
		case hookResult.Deny:
			return false, &Outcome{Stop: event.Unmet, Answer: answer, Err: hookResult.AsError("the turn did not pass")}
		case hookResult.Prompt == "":
		case repeats[i] == limit:
			hookResult.Reason = hookResult.Prompt
			return false, &Outcome{Stop: event.Limited, Answer: answer, Err: hookResult.AsError("a before_stop hook is still not satisfied")}
		default:
			if repeats[i]++; hookResult.NewTurn {
				clear(repeats)
				t.counted = t.steps
			}
			if err := a.Tell(hookResult.Prompt); err != nil {
				return false, &Outcome{Stop: event.Failed, Answer: answer, Err: err}
			}
			return true, nil
		}
	}
	return false, nil
}
