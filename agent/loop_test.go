package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"agentrc/agent"
	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/permissions"
)

var (
	done = kit.Text("done")
	list = kit.Calls(kit.Use("list_files", `{}`))
)

func setting(name string, value any) kit.Options {
	return kit.Options{Set: map[string]any{name: value}}
}

func TestATurnGoesOnUntilAReplyHasNoCalls(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Put("a.txt", "apples")
	outcome := r.Say("look", kit.Calls(kit.Use("read_file", `{"path":"a.txt"}`)), done)
	kit.Equal(t, outcome, agent.Outcome{Stop: event.Done, Answer: "done", LastText: "done", Steps: 2})
	kit.Contains(t, r.Model.Last().Text(), "look", "apples")
	kit.Equal(t, kit.Shown[event.Delta](r)[0].Text, "done")
}

func TestATurnWithNoMessageMakesNoRequest(t *testing.T) {
	kit.Equal(t, kit.New(t, kit.Options{}).Run(), agent.Outcome{Stop: event.Done})
}

func TestMaxStepsEndsATurnAndTextBesideACallIsNoAnswer(t *testing.T) {
	r := kit.New(t, setting("max_steps", 2))
	outcome := r.Say("go", list, kit.Calls(llm.TextPart("next"), kit.Use("list_files", `{}`)))
	kit.Ended(t, outcome, event.Limited, "limit of 2 steps")
	kit.Equal(t, outcome.Answer, "")
	kit.Equal(t, outcome.LastText, "next")
	kit.Ended(t, r.Say("go on", done), event.Done)
}

func TestMaxCostStopsFurtherRequestsOfThisRunOnly(t *testing.T) {
	r := kit.New(t, setting("max_cost", 1))
	kit.Ended(t, r.Say("go", list.Using(llm.Usage{Output: 1, Cost: 2})), event.Limited, "max_cost is $1")
	kit.Fails(t, r.BudgetRefusal(), "$2.0000")
	_, err := r.Complete("", "anything")
	kit.Fails(t, err, "max_cost")
	r.Reload()
	kit.Ended(t, r.Say("again"), event.Limited)
	r.Reopen()
	kit.Ended(t, r.Say("again", done), event.Done)
}

func TestMaxCostStopsWhenTheProviderReportsNoUsage(t *testing.T) {
	r := kit.New(t, setting("max_cost", 1))
	kit.Ended(t, r.Say("go", list.Using(llm.Usage{})), event.Limited, "reports no usage")
}

func TestUsageIsCountedByTurnAndBySession(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("one", list, done)
	r.Say("two", done)
	r.Reopen()
	turn, total := r.Usage()
	kit.Equal(t, turn.Output, 1)
	kit.Equal(t, total.Output, 3)
}

func TestStatusShowsTheModelTheModeAndTheWindowInUse(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModeEdit})
	want := event.Status{ID: "first", Provider: "fake", Model: "main", Mode: permissions.ModeEdit, Approval: "normal"}
	kit.Equal(t, r.Status(), want)
	r.SetModel("other", "big")
	r.Say("go", done.Using(llm.Usage{Input: r.Window() / 2}))
	kit.Equal(t, r.Model.Last().Model, "big")
	kit.Equal(t, r.Status().Provider, "other")
	kit.Equal(t, int(r.Status().Context*10), 5)
}

func TestAnInterruptKeepsWhatWasShownOfTheReply(t *testing.T) {
	r := kit.New(t, kit.Options{})
	kit.Ended(t, r.Say("go", kit.Text("half a thought").Meanwhile(r.Interrupt)), event.Interrupted)
	kit.Ended(t, r.Say("go on", done), event.Done)
	kit.Contains(t, r.Model.Last().Text(), "half a thought", "The user interrupted that reply.")
}

func TestTurnEndHooksLearnWhatTheTurnDid(t *testing.T) {
	var spy kit.Spy
	r := kit.New(t, kit.Hooked(spy.On(hook.TurnEnd)).In(permissions.ModeEdit))
	r.Call("write_file", `{"path":"a.txt","content":"a"}`)
	kit.Equal(t, len(spy.Seen), 1)
	kit.Contains(t, string(spy.Seen[0].Details), `"stop":"done"`, `"steps":2`, r.Path("a.txt"))
}

func TestAnObserverThatFailsOnlyWarns(t *testing.T) {
	for _, required := range []bool{false, true} {
		handler := kit.Failing(hook.AfterResponse, errors.New("oops"))
		handler.Required = required
		r := kit.New(t, kit.Hooked(handler))
		kit.Ended(t, r.Say("go", done), event.Done)
		kit.Contains(t, r.Notices(), "after_response hook failed: oops", kit.HookSource)
	}
}

func TestBeforeStopKeepsTheTurnGoingUntilItIsSatisfied(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Hook(hook.BeforeStop, func(input hook.Input) hook.Result {
		if input.Text == "done" {
			return hook.Result{}
		}
		return hook.Result{Prompt: fmt.Sprint("not yet ", input.Repeats)}
	})))
	kit.Equal(t, r.Say("go", kit.Text("so"), kit.Text("so"), done).Answer, "done")
	kit.Contains(t, r.Model.Last().Text(), "not yet 0", "not yet 1")
}

func TestBeforeStopIsBounded(t *testing.T) {
	handler := kit.Always(hook.BeforeStop, hook.Result{Prompt: "more"})
	handler.MaxRepeats = 2
	kit.Ended(t, kit.New(t, kit.Hooked(handler)).Say("go", done, done, done), event.Limited, "still not satisfied")
}

func TestBeforeStopCanFailTheTurn(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Always(hook.BeforeStop, hook.Result{Deny: true, Reason: "tests fail"})))
	kit.Ended(t, r.Say("go", done), event.Unmet, "tests fail")
}

func TestBeforeStopCanGrantTheStepsOfANewTurn(t *testing.T) {
	options := setting("max_steps", 1)
	options.Hooks = []hook.Hook{kit.Hook(hook.BeforeStop, func(input hook.Input) hook.Result {
		if input.Text == "done" {
			return hook.Result{}
		}
		return hook.Result{Prompt: "more", NewTurn: true}
	})}
	kit.Ended(t, kit.New(t, options).Say("go", kit.Text("so"), kit.Text("so"), done), event.Done)
}

func TestAnAnswerThatDoesNotFitTheSchemaGetsThreeTries(t *testing.T) {
	form := agent.OutputSchema{Note: "Answer in JSON.", Check: func(answer string) error {
		return json.Unmarshal([]byte(answer), new(int))
	}}
	for last, stop := range map[string]event.Stop{"42": event.Done, "words": event.Unmet} {
		r := kit.New(t, kit.Options{})
		r.Send(agent.Message{Text: "go"})
		kit.Ended(t, r.RunFor(form, done, done, kit.Text(last)), stop)
		kit.Contains(t, r.Model.Requests()[0].Text(), form.Note)
		kit.Contains(t, r.Model.Last().Text(), "That answer does not fit")
	}
}

func TestAnUnusableReplyIsSentBackTwice(t *testing.T) {
	cut := kit.Text("writing").Stopped(llm.StopLength)
	cut.CutCall = true
	inText := kit.Text(`<tool_call>{"name":"read_file","arguments":{}}</tool_call>`)
	for name, c := range map[string]struct {
		reply kit.Reply
		nudge string
		stop  event.Stop
	}{
		"empty":            {kit.Text(" "), "Your reply was empty", event.Failed},
		"call in text":     {inText, "you wrote a tool call as text", event.Failed},
		"cut call":         {cut, "smaller calls", event.Limited},
		"cut call in text": {inText.Stopped(llm.StopLength), "smaller calls", event.Limited},
		"cut reasoning":    {kit.Calls().Stopped(llm.StopLength), "Think less", event.Limited},
	} {
		t.Run(name, func(t *testing.T) {
			r := kit.New(t, kit.Options{})
			kit.Ended(t, r.Say("go", c.reply, c.reply, list, c.reply, c.reply, done), event.Done)
			kit.Contains(t, r.Model.Last().Text(), c.nudge)
			outcome := r.Say("again", kit.Times(3, c.reply)...)
			kit.Ended(t, outcome, c.stop)
			kit.Equal(t, outcome.Answer, "")
		})
	}
}

func TestAnAnswerThatIsCutOffEndsTheTurnAsLimited(t *testing.T) {
	outcome := kit.New(t, kit.Options{}).Say("go", kit.Text("half").Stopped(llm.StopLength))
	kit.Ended(t, outcome, event.Limited, "cut off")
	kit.Equal(t, outcome.Answer, "half")
}

func TestARepeatedCallIsWarnedOfAndThenEndsTheTurn(t *testing.T) {
	for what, c := range map[string]struct {
		reply kit.Reply
		limit int
	}{
		"failed":                {kit.Calls(kit.Use("read_file", `{"path":"missing"}`)), 5},
		"given the same result": {list, 10},
	} {
		r := kit.New(t, kit.Options{})
		kit.Ended(t, r.Say("go", kit.Times(c.limit, c.reply)...), event.Looping, what)
		kit.Lacks(t, r.Ends()[1].Result.Text, "Warning")
		kit.Contains(t, r.Ends()[2].Result.Text, "Warning: this same call has "+what+" 3 times")
	}
}

func TestACallIsNoRepeatAfterAChangeOrWithinOneReply(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModeEdit})
	miss := kit.Use("read_file", `{"path":"missing"}`)
	write := kit.Calls(kit.Use("write_file", `{"path":"a","content":"a"}`))
	r.Say("go", kit.Calls(miss, miss, miss), kit.Calls(miss), write, kit.Calls(miss), kit.Calls(miss), done)
	kit.Lacks(t, r.Model.Last().Text(), "Warning")
}
