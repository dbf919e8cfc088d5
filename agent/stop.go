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
	// maxInvalidAnswers is how many answers that do not fit the schema end a turn.
	maxInvalidAnswers = 3
)

// OutputSchema is what a turn's answer must fit. The zero value takes any answer.
type OutputSchema struct {
	// Note, if set, describes it to the model, after the message.
	Note string
	// Check says what is wrong with an answer.
	Check func(answer string) error
}

// tryToStop ends a turn in which the model has nothing left to answer,
// unless a hook or the schema sends it back to work.
func (t *turn) tryToStop(ctx context.Context) *Outcome {
	// A subagent may have its answer from an earlier run, which is yet to be checked.
	if t.steps == 0 && t.isMain() {
		return t.end(event.Done, nil)
	}
	if outcome := t.runStopHooks(ctx); outcome != nil || t.needsReply {
		return outcome
	}
	// After the hooks, so that no try is spent on an answer that they would not let stand.
	if outcome := t.checkSchema(); outcome != nil || t.needsReply {
		return outcome
	}
	return t.end(event.Done, nil)
}

// runStopHooks runs the before_stop hooks in order, until one keeps the turn going or ends it badly.
func (t *turn) runStopHooks(ctx context.Context) *Outcome {
	if !t.isMain() {
		return nil
	}
	for i, h := range t.hooks.Hooks {
		if h.Event != hook.BeforeStop {
			continue
		}
		result := t.hooks.RunOne(ctx, i, hook.Input{Event: hook.BeforeStop, Text: t.answer, Repeats: t.stopHookRepeats[i]})
		switch {
		case result.Deny:
			return t.end(event.Unmet, result.AsError("the turn did not pass"))
		case result.Prompt == "":
			continue
		case t.stopHookRepeats[i] == cmp.Or(h.MaxRepeats, defaultMaxRepeats):
			result.Reason = result.Prompt
			return t.end(event.Limited, result.AsError("a before_stop hook is still not satisfied"))
		}
		t.stopHookRepeats[i]++
		if result.NewTurn {
			clear(t.stopHookRepeats)
			t.limitFrom = t.steps
		}
		return t.tell(result.Prompt)
	}
	return nil
}

// checkSchema sends an answer that does not fit back.
func (t *turn) checkSchema() *Outcome {
	if t.schema.Check == nil {
		return nil
	}
	validationErr := t.schema.Check(t.answer)
	if validationErr == nil {
		return nil
	}
	t.invalidAnswers++
	if t.invalidAnswers == maxInvalidAnswers {
		err := fmt.Errorf("after %d tries the answer does not fit the schema: %w", maxInvalidAnswers, validationErr)
		return t.end(event.Unmet, err)
	}
	// agent.ask has no steps to spare.
	if !t.isMain() {
		t.limitFrom = t.steps
	}
	// The note is repeated, since a compaction may have taken it.
	const format = "That answer does not fit: %v. Answer again, with the JSON alone. %s"
	note := fmt.Sprintf(format, validationErr, t.schema.Note)
	return t.tell(strings.TrimSpace(note))
}
