package agent_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/internal/testkit"
	"agentrc/permissions"
)

func TestChangedInstructionsComeAsNotesAndLeaveTheSystemPrompt(t *testing.T) {
	r := kit.New(t, kit.Options{})
	path := r.Put("AGENTS.md", "Use tabs.")
	r.Say("first", done)
	system := r.Model.Last().System
	kit.Contains(t, system, "Use tabs.")
	r.Put("AGENTS.md", "Use spaces.")
	r.Say("second", done)
	kit.Contains(t, r.Model.Last().Text(), "Use spaces.")
	testkit.Must(t, os.Remove(path))
	r.Say("third", done)
	kit.Contains(t, r.Model.Last().Text(), "no longer applies")
	kit.Equal(t, r.Model.Last().System, system)
}

func TestASubfoldersInstructionsComeOnceWhenItIsTouched(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Put("sub/AGENTS.md", "Mind the gap.")
	r.Put("sub/a.txt", "a")
	r.Call("read_file", `{"path":"sub/a.txt"}`)
	kit.Lacks(t, r.Model.Requests()[0].System, "Mind the gap.")
	r.Reopen()
	r.Call("read_file", `{"path":"sub/a.txt"}`)
	kit.Equal(t, strings.Count(r.Model.Last().Text(), "Mind the gap."), 1)
}

func TestAnIgnoredProjectsInstructionsAreNotRead(t *testing.T) {
	r := kit.New(t, kit.Options{IgnoreProject: true})
	r.Put("AGENTS.md", "Use tabs.")
	r.Say("go", done)
	kit.Lacks(t, r.Model.Last().System+r.Model.Last().Text(), "Use tabs.")
}

func TestAFactIsMaskedAndItsProblemToldOnce(t *testing.T) {
	r := kit.New(t, kit.Options{Fact: func() (string, error) { return "key " + kit.Secret, errors.New("stale") }})
	r.Say("first", done)
	r.Say("second", done)
	kit.Contains(t, r.Model.Last().System, "key "+r.Mask(kit.Secret))
	kit.Equal(t, r.Notices(), "stale")
}

func TestAReplacedSystemPromptStatesNoFacts(t *testing.T) {
	r := kit.New(t, kit.Options{Prompts: []config.SystemPrompt{{Text: "Only this.", Replace: true}}})
	r.Say("go", done)
	kit.Equal(t, r.Model.Last().System, "Only this.")
}

func TestAnUnattendedModelIsToldThatNobodyCanBeAsked(t *testing.T) {
	r := kit.New(t, kit.Options{Unattended: true})
	r.Say("go", done)
	kit.Contains(t, r.Model.Last().System, "Nobody can be asked")
}

func TestTheModelIsToldWhenItMayWriteAgain(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModeRead})
	r.Say("first", done)
	kit.Contains(t, r.Model.Last().Text(), "Read mode is on")
	r.SetMode(permissions.ModeEdit)
	r.Say("second", done)
	kit.Contains(t, r.Model.Last().Text(), "You may now edit")
}

func TestEachAnswerToAPlan(t *testing.T) {
	const plan, edit = permissions.ModePlan, permissions.ModeEdit
	for answer, c := range map[string]struct {
		mode   permissions.Mode
		steps  int
		result string
	}{
		"y":          {edit, 2, "approved the plan"},
		"e new plan": {edit, 2, "new plan"},
		"n shorter":  {plan, 2, "They said: shorter"},
		"n":          {plan, 1, "still on"},
		kit.StopTurn: {plan, 1, "did not approve"},
	} {
		t.Run(answer, func(t *testing.T) {
			r := kit.New(t, setting("plan_mode", true).In(edit))
			r.UI.Answer(answer)
			r.Say("go", []kit.Reply{kit.Calls(kit.Use("exit_plan_mode", `{"plan":"the plan"}`)), done}[:c.steps]...)
			kit.Equal(t, r.UI.Questions()[0].Body, "the plan")
			kit.Equal(t, r.Mode(), c.mode)
			kit.Contains(t, r.Ends()[0].Result.Text, c.result)
		})
	}
}

func TestWithNobodyToAskThePlanIsTheAnswer(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModePlan})
	outcome := r.Say("go", kit.Calls(kit.Use("exit_plan_mode", `{"plan":"the plan"}`)))
	kit.Ended(t, outcome, event.Done)
	kit.Equal(t, outcome.Answer, "the plan")
	kit.Equal(t, r.Mode(), permissions.ModePlan)
}

func TestAPlanNeedsPlanModeAndText(t *testing.T) {
	r := kit.New(t, kit.Options{})
	kit.Resulted(t, r.Call("exit_plan_mode", `{"plan":"a"}`), event.Invalid, "plan mode is not on")
	r.SetMode(permissions.ModePlan)
	kit.Resulted(t, r.Call("exit_plan_mode", `{"plan":" "}`), event.Invalid, "empty")
}
