package agent

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

// agreeable says yes to every question.
type agreeable struct{ event.UI }

func (agreeable) Emit(event.Event) {}

func (agreeable) Ask(context.Context, event.Question) (event.Answer, error) {
	return event.Answer{Key: "y"}, nil
}

func TestAPanicInAnyPartOfAToolIsItsResult(t *testing.T) {
	for _, part := range []string{"Prepare", "Preview", "Run", "the next Preview", "the next Run"} {
		b := tooltest.New(t)
		reach := func(here string) {
			if here == part {
				panic("in " + part)
			}
		}
		action := func(which string, next *tools.Action) *tools.Action {
			return &tools.Action{
				Effects: permissions.Effects{Writes: []string{b.Abs("a")}}, Exclusive: true,
				Preview: func() (string, error) { reach(which + "Preview"); return "", nil },
				Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
					reach(which + "Run")
					return tools.Result{Next: next}, nil
				},
			}
		}
		tool := tools.New(tools.Spec{
			Name:        "frail",
			Description: "",
		}, func(*tools.Env, struct{}) (tools.Action, error) {
			reach("Prepare")
			return *action("", action("the next ", nil)), nil
		})
		b.DataDir, b.ConfigDir = t.TempDir(), t.TempDir()
		policy, err := permissions.NewPolicy(b.Dirs, permissions.Rules{})
		tooltest.Must(t, err)
		a, err := Open(Setup{
			Config: config.New(), Dirs: b.Dirs, Policy: policy, Launcher: b.Launcher,
			UI: agreeable{}, Logger: slog.New(slog.DiscardHandler), Log: session.Unsaved(),
		})
		tooltest.Must(t, err)
		result, err := a.Call(t.Context(), tools.Call{Name: "frail", Origin: tools.FromUser, Tool: tool})
		if err != nil || !result.Failed || !strings.Contains(result.Text, "frail crashed: in "+part) {
			t.Errorf("a panic in %s gives %+v, %v", part, result, err)
		}
		tooltest.Must(t, a.Close())
	}
}
