package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/event"
	"agentrc/internal/suggest"
)

// readAnswers reads what the user is to say during a turn.
func readAnswers(c call, value lua.LValue) []lua.LValue {
	if value == lua.LNil {
		return nil
	}
	var answers []lua.LValue
	table := as[*lua.LTable](c, "answers", "a list", value)
	table.ForEach(func(_, _ lua.LValue) {
		answer := table.RawGetInt(len(answers) + 1)
		if answer.Type() != lua.LTBool && !lua.LVCanConvToString(answer) {
			c.fail("answer %d must be a string, a number, true or false, not %s", len(answers)+1, show(answer))
		}
		answers = append(answers, answer)
	})
	return answers
}

// nextAnswer notes a question and takes its answer. Once those have run out,
// it gives nil, or true to a yes-or-no question if the turn approves.
func (t *testRun) nextAnswer(question string, yesOrNo bool) lua.LValue {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn == nil {
		return lua.LNil
	}
	t.turn.Questions = append(t.turn.Questions, strings.TrimSpace(question))
	if len(t.turn.answers) > 0 {
		answer := t.turn.answers[0]
		t.turn.answers = t.turn.answers[1:]
		return answer
	}
	if yesOrNo && t.turn.approves {
		return lua.LTrue
	}
	return lua.LNil
}

// rejectAnswer fails the test, even if the code that asked goes on without an answer.
func (t *testRun) rejectAnswer(question string, err error) error {
	err = fmt.Errorf("the answer to %q does not fit: %w", strings.TrimSpace(question), err)
	t.noteFailure(err.Error())
	return err
}

// Ask implements event.UI.
func (t *testRun) Ask(_ context.Context, question event.Question) (event.Answer, error) {
	answer := t.nextAnswer(question.Title, true)
	switch answer {
	case lua.LNil:
		return event.Answer{}, event.ErrNobody
	case lua.LTrue:
		return event.Answer{Key: "y"}, nil
	case lua.LFalse:
		return event.Answer{Key: "n"}, nil
	default:
		return event.Answer{}, t.rejectAnswer(question.Title, fmt.Errorf("it must be true or false, not %s", show(answer)))
	}
}

// Input implements event.UI.
func (t *testRun) Input(_ context.Context, question string) (string, error) {
	answer := t.nextAnswer(question, false)
	switch answer {
	case lua.LNil, lua.LFalse:
		return "", event.ErrNobody
	case lua.LTrue:
		return "", t.rejectAnswer(question, errors.New("it must be text, not true"))
	default:
		return answer.String(), nil
	}
}

// Pick implements event.UI.
func (t *testRun) Pick(ctx context.Context, question string, items []string) (int, error) {
	answer, err := t.Input(ctx, question)
	if err != nil {
		return 0, err
	}
	if i := slices.Index(items, answer); i >= 0 {
		return i, nil
	}
	return 0, t.rejectAnswer(question, suggest.Unknown("choice", answer, items))
}
