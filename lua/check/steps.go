package check

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/llm"
)

// step is one reply of the scripted model.
type step struct {
	parts []llm.Part
	// when, if set, keeps the step for a request that has this text. Branches ask in no fixed order.
	when string
}

func (t *testRun) readSteps(c call, value lua.LValue) []step {
	if value == lua.LNil {
		return nil
	}
	list := as[*lua.LTable](c, "the steps", "a list", value)
	var steps []step
	for key, item := list.Next(lua.LNil); key != lua.LNil; key, item = list.Next(key) {
		if key != lua.LNumber(len(steps)+1) {
			c.fail(`the steps must be a list, as in { { text = "Done." } }`)
		}
		steps = append(steps, t.readStep(call{c.LState, fmt.Sprintf("%s: step %v", c.name, key)}, item))
	}
	return steps
}

func (t *testRun) readStep(c call, value lua.LValue) step {
	table := as[*lua.LTable](c, "it", "a table", value)
	c.check(unknownKey(table, []string{"call", "args", "text", "when"}))
	s := step{when: c.optionalText(table, "when")}
	if table.RawGetString("text") != lua.LNil {
		s.parts = append(s.parts, llm.TextPart(c.optionalText(table, "text")))
	}
	if name := c.optionalText(table, "call"); name != "" {
		t.agent.AssumeTool(name)
		s.parts = append(s.parts, llm.Part{Kind: llm.PartCall, Name: name, Args: c.arguments(table.RawGetString("args"))})
	} else if len(s.parts) == 0 || table.RawGetString("args") != lua.LNil {
		c.fail("it needs text, or call with the tool's name")
	}
	return s
}

// request is what a test sees of a request to the model.
type request struct {
	Model  string `json:"model"`
	System string `json:"system"`
	// Text joins all that the user's side has said, but for the results of calls.
	Text  string   `json:"text"`
	Tools []string `json:"tools"`
}

func describe(sent llm.Request) request {
	r := request{Model: sent.Model, System: sent.System, Tools: []string{}}
	var texts []string
	for _, message := range sent.Messages {
		if text := message.Text(); message.Role == llm.User && text != "" {
			texts = append(texts, text)
		}
	}
	for _, tool := range sent.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	r.Text = strings.Join(texts, "\n\n")
	return r
}

// reply plays the model.
func (t *testRun) reply(sent llm.Request) ([]llm.Part, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	current := t.turn
	if current == nil {
		t.effects.Add("ask the model")
		return nil, nil
	}
	r := describe(sent)
	current.Requests = append(current.Requests, r)
	next := slices.IndexFunc(current.steps, func(s step) bool { return strings.Contains(r.System+"\n"+r.Text, s.when) })
	if next < 0 {
		// A script may end with a call. Any other request with no step fails the test.
		last := sent.Messages[len(sent.Messages)-1]
		if slices.ContainsFunc(last.Parts, func(part llm.Part) bool { return part.Kind == llm.PartResult }) {
			return nil, nil
		}
		current.unanswered = append(current.unanswered, r)
		return nil, errors.New("no step is left")
	}
	parts := current.steps[next].parts
	current.steps = slices.Delete(current.steps, next, next+1)
	if last := &parts[len(parts)-1]; last.Kind == llm.PartCall {
		t.callsMade++
		last.ID = "step_" + strconv.Itoa(t.callsMade)
	}
	return parts, nil
}
