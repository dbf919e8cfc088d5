package agent_test

import (
	"context"
	"encoding/json"
	"testing"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
)

func TestAResumedSessionSendsWhatALiveOneWould(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Put("AGENTS.md", "Use tabs.")
	r.Say("first", list, done)
	r.Say("second", refused) // it is withdrawn, so that it can be sent again
	live := r.Model.Last()
	r.Reopen()
	r.Say("second", done)
	kit.Equal(t, string(kit.JSON(r.Model.Last().Request)), string(kit.JSON(live.Request)))
	kit.Equal(t, len(kit.Logged[event.Setup](r)), 1)
}

func TestCallsThatAKillLeftOpenAreAnsweredAndNotRunAgain(t *testing.T) {
	var r *kit.Rig
	runs := 0
	fatal := kit.Acting("fatal", func(*tools.Env, json.RawMessage) (tools.Action, error) {
		return tools.Action{Exclusive: true, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
			runs++
			r.BreakLog()
			return tools.Result{}, nil
		}}, nil
	})
	r = kit.New(t, kit.Options{}.With(fatal))
	kit.Ended(t, r.Say("go", kit.Calls(kit.Use("fatal", `{}`), kit.Use("fatal", `{}`))), event.Failed, "session log")
	r.Reopen()
	r.Say("go on", done)
	kit.Equal(t, runs, 1)
	kit.Resulted(t, r.Ends()[0], event.Unknown, "outcome unknown")
	kit.Resulted(t, r.Ends()[1], event.Skipped, "before this call began")
}

func TestAMessageThatCannotBeLoggedIsNotSent(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.BreakLog()
	kit.Ended(t, r.Say("go"), event.Failed, "cannot write the session log")
}

func TestAChangedConfigurationReplacesTheSystemPrompt(t *testing.T) {
	for _, restart := range []func(*kit.Rig){(*kit.Rig).Reopen, (*kit.Rig).Reload} {
		r := kit.New(t, kit.Options{})
		r.Say("first", done)
		r.Options.Prompts = []config.SystemPrompt{{Text: "Speak French."}}
		restart(r)
		r.Say("second", done)
		kit.Contains(t, r.Model.Last().System, "Speak French.")
		kit.Contains(t, r.Model.Last().Text(), "first")
		kit.Contains(t, r.Notices(), "the new ones apply")
	}
}

func TestAReloadKeepsTheUsersChoicesUnlessTheConfigurationChangedThem(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.SetMode(permissions.ModeEdit)
	testkit.Must(t, r.Change("reasoning_effort", "high"))
	r.Reload()
	r.Say("go", done)
	kit.Equal(t, r.Mode(), permissions.ModeEdit)
	kit.Equal(t, r.Model.Last().Effort, "high")

	r.Options = setting("reasoning_effort", "low").In(permissions.ModeRead)
	r.Reload()
	r.Say("go", done)
	kit.Equal(t, r.Mode(), permissions.ModeRead)
	kit.Equal(t, r.Model.Last().Effort, "low")
}

func TestABadChangeOfAnOptionIsRefused(t *testing.T) {
	r := kit.New(t, kit.Options{})
	kit.Fails(t, r.Change("max_steps", 0), "1 or more")
	kit.Fails(t, r.Change("max_stpes", 1), "max_steps")
}
