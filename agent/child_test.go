package agent_test

import (
	"testing"

	"agentrc/agent"
	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/permissions"
	"agentrc/tools"
)

func TestAChildHasItsOwnConversationAndSharesTheCost(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("for the parent", done)
	child := r.Child(agent.ChildParams{Instructions: "Explore.", Model: "other/small"})
	kit.Equal(t, child.Say("for the child", done).Answer, "done")
	kit.Equal(t, r.Model.Last().Text(), "for the child")
	kit.Equal(t, r.Model.Last().Model, "small")
	kit.Contains(t, r.Model.Last().System, "Explore.")
	r.Say("again", done)
	kit.Lacks(t, r.Model.Last().Text(), "for the child")
	_, total := r.Usage()
	kit.Equal(t, total.Output, 3)
}

func TestAChildGetsOnlyTheToolsThatArePicked(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Child(agent.ChildParams{Keep: func(spec tools.Spec) bool { return spec.Name != "write_file" }}).Say("go", done)
	kit.Equal(t, r.Model.Last().Offers("read_file"), true)
	kit.Equal(t, r.Model.Last().Offers("write_file"), false)
	kit.Equal(t, r.Model.Last().Offers("exit_plan_mode"), false)
}

func TestABareChildHasNoToolsAndNoFacts(t *testing.T) {
	r := kit.New(t, kit.Options{})
	child := r.Child(agent.ChildParams{Bare: true, Instructions: "Judge.", MaxSteps: 1})
	kit.Ended(t, child.Say("go", kit.Text(""), done), event.Done)
	kit.Equal(t, r.Model.Last().System, "Judge.")
	kit.Equal(t, len(r.Model.Last().Tools), 0)
}

func TestAChildsModeNeverGivesMoreThanItsParents(t *testing.T) {
	r := kit.New(t, kit.Options{})
	for _, c := range []struct{ parent, own, want permissions.Mode }{
		{"ask", "auto", "ask"},
		{"auto", "edit", "edit"},
		{"edit", "", "edit"},
		{"edit", "read", "read"},
		{"plan", "auto", "read"},
	} {
		child := r.Child(agent.ChildParams{Mode: c.own})
		r.SetMode(c.parent)
		kit.Equal(t, child.Mode(), c.want)
	}
}

func TestChildrenNestFourDeep(t *testing.T) {
	r := kit.New(t, kit.Options{})
	for range 4 {
		r = r.Child(agent.ChildParams{})
	}
	_, err := r.TryChild(agent.ChildParams{})
	kit.Fails(t, err, "nested 4 deep")
}

func TestAChildIsAskedForItsFindingsBeforeItsLastStep(t *testing.T) {
	r := kit.New(t, kit.Options{})
	outcome := r.Child(agent.ChildParams{MaxSteps: 3}).Say("go", list, list, kit.Text("so far"))
	kit.Ended(t, outcome, event.Limited, "used up its 3 steps")
	kit.Equal(t, outcome.Answer, "so far")
	kit.Lacks(t, r.Model.Requests()[1].Text(), "last step")
	kit.Contains(t, r.Model.Last().Text(), "last step")
}

func TestAChildSkipsThePromptStopAndTurnEndHooks(t *testing.T) {
	var spy kit.Spy
	r := kit.New(t, kit.Hooked(spy.On(hook.UserPromptSubmit), spy.On(hook.BeforeStop), spy.On(hook.TurnEnd)))
	r.Child(agent.ChildParams{}).Say("go", done)
	kit.Equal(t, len(spy.Seen), 0)
}

func TestAChildGoesOnFromItsEarlierEvents(t *testing.T) {
	r := kit.New(t, kit.Options{})
	first := r.Child(agent.ChildParams{})
	first.Say("the task", list, kit.Failure(llm.ErrAuth))
	second := r.Child(agent.ChildParams{Past: first.Events()})
	kit.Equal(t, second.Run(done).Answer, "done")
	kit.Contains(t, r.Model.Last().Text(), "the task")
	kit.Equal(t, r.Child(agent.ChildParams{Past: second.Events()}).Run().Answer, "done")
}

func TestAChildInACopyWritesThereUnderTheSameRules(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModeEdit})
	r.Options.Rules.Protect = kit.Rules(r.Path("locked.txt"))
	r.Reopen()
	child := r.Child(agent.ChildParams{Dirs: r.Elsewhere(), Copy: true})
	kit.Resulted(t, child.Call("write_file", `{"path":"a.txt","content":"a"}`), event.Ran)
	kit.Equal(t, r.Get("../elsewhere/a.txt"), "a")
	kit.Equal(t, r.Exists("a.txt"), false)
	kit.Resulted(t, child.Call("write_file", `{"path":"locked.txt","content":"a"}`), event.Denied)
}
