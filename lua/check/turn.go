package check

import (
	"context"
	"encoding/json"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/internal/text"
	"agentrc/lua/vm"
	"agentrc/tools"
)

// turn is a turn under way. Its exported fields are what the test gets back.
type turn struct {
	Answer string     `json:"answer"`
	Stop   event.Stop `json:"stop"`
	Error  string     `json:"error,omitempty"`
	// Prompt is the user's message as the model got it.
	Prompt    *string      `json:"prompt,omitempty"`
	Printed   string       `json:"printed"`
	Notices   []string     `json:"notices"`
	Calls     []callRecord `json:"calls"`
	Requests  []request    `json:"requests"`
	Questions []string     `json:"questions"`
	Effects   []string     `json:"effects"`
	Unused    int          `json:"unused"`

	steps      []step
	answers    []lua.LValue
	approves   bool
	printed    []byte
	unanswered []request
}

type callRecord struct {
	Name    string          `json:"name"`
	Args    json.RawMessage `json:"args"`
	Verdict string          `json:"verdict"`
	Reason  string          `json:"reason"`
	Source  string          `json:"source,omitempty"`
	Origin  tools.Origin    `json:"origin"`
	Ran     bool            `json:"ran"`
	Result  string          `json:"result"`
	Shown   *string         `json:"shown,omitempty"`

	id  string
	end event.Event
}

func (t *testRun) takeTurn(c call) int {
	t.mustBeRunning(c)
	input, options := c.Get(1), c.options(3, "mode", "approve", "answers")
	if input.Type() != lua.LTFunction {
		as[lua.LString](c, "the first argument", "a string or a function", input)
	}
	current := &turn{
		Stop: event.Done, Notices: []string{}, Calls: []callRecord{}, Requests: []request{}, Questions: []string{},
		steps: t.readSteps(c, c.Get(2)), approves: lua.LVAsBool(options.RawGetString("approve")),
		answers: readAnswers(c, options.RawGetString("answers")),
	}
	mode, earlier := c.mode(options), len(t.effects.All())
	if !t.setTurn(current) {
		c.fail("another turn is under way")
	}
	var err error
	t.act(c, mode, func(ctx context.Context) {
		var outcome agent.Outcome
		outcome, err = t.submit(ctx, input)
		current.Answer, current.Stop = outcome.Answer, outcome.Stop
		if outcome.Err != nil {
			current.Error = outcome.Err.Error()
		}
	})
	t.setTurn(nil)
	if err == nil {
		t.act(c, "", func(ctx context.Context) { err = t.render(ctx, current.Calls) })
	}
	t.agent.Inbox().Take()
	if len(current.unanswered) > 0 {
		got := show(lua.LString(current.unanswered[0].Text))
		t.fail(c, "expected no more requests, since no step is left for this one\ngot %s", got)
	}
	c.check(err)
	if len(current.answers) > 0 {
		t.fail(c, "expected a question for the answer %s\ngot none", show(current.answers[0]))
	}
	current.Printed = string(current.printed)
	current.Effects = t.effects.All()[earlier:]
	current.Unused = len(current.steps)
	return c.pushJSON(text.JSON(current))
}

// setTurn refuses to replace one turn by another.
func (t *testRun) setTurn(next *turn) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil && next != nil {
		return false
	}
	t.turn = next
	return true
}

// submit gives the agent the input or, if that is a function, calls it as a skill would be.
func (t *testRun) submit(ctx context.Context, input lua.LValue) (agent.Outcome, error) {
	if input.Type() != lua.LTFunction {
		return t.loaded.Submit(ctx, t.agent.Agent, input.String())
	}
	err := t.loaded.State.Do(ctx, func(L *lua.LState) error {
		_, err := t.loaded.State.Call(L, input)
		return err
	})
	if err != nil {
		return agent.Outcome{}, vm.Traced(err)
	}
	return t.loaded.Submit(ctx, t.agent.Agent, "")
}

func (t *testRun) recordCall(evaluation gate.Evaluation) {
	evaluation = t.agent.Clarify(evaluation)
	toolCall := evaluation.Call
	record := callRecord{
		id: toolCall.ID, Name: toolCall.Name, Args: json.RawMessage(toolCall.Args), Origin: toolCall.Origin,
		Verdict: evaluation.Verdict.String(), Reason: evaluation.Reason, Source: evaluation.Source,
	}
	if why := t.whyUnknown(evaluation); why != "" {
		record.Verdict, record.Reason = "unknown", why
	}
	if evaluation.Invalid {
		record.Verdict = "invalid"
	}
	if !json.Valid(record.Args) {
		record.Args = nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil {
		t.turn.Calls = append(t.turn.Calls, record)
	}
}

func (t *turn) see(ev event.Event) {
	switch data := ev.Data.(type) {
	case event.Prompt:
		if ev.Agent == "" && t.Prompt == nil {
			t.Prompt = &data.Text
		}
	case event.Notice:
		t.Notices = append(t.Notices, data.Text)
	case event.CallEnd:
		for i, record := range slices.Backward(t.Calls) {
			if record.id == data.ID {
				t.Calls[i].Ran, t.Calls[i].Result = data.Status == event.Ran, data.Result.Text
				t.Calls[i].end = ev
				break
			}
		}
	}
}
