package gate_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"agentrc/agent"
	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

// twoSteps is a tool that learns as it runs that it will write a.txt.
func twoSteps(nextArgs json.RawMessage) tools.Tool {
	return kit.Acting("rename", func(env *tools.Env, _ json.RawMessage) (tools.Action, error) {
		path := env.Abs("a.txt")
		next := tools.Action{
			Effects: permissions.Effects{Writes: []string{path}},
			Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
				return tools.Text("renamed"), os.WriteFile(path, nil, 0o600)
			},
		}
		first := kit.Giving(permissions.Effects{}, tools.Result{Next: &next, NextArgs: nextArgs})
		first.Exclusive = true
		return first, nil
	})
}

func TestACallsNextActionPassesTheGateToo(t *testing.T) {
	for mode, status := range map[permissions.Mode]event.CallStatus{
		"read": event.Denied,
		"ask":  event.Unasked,
		"edit": event.Ran,
	} {
		r := kit.New(t, kit.Options{Mode: mode}.With(twoSteps(nil)))
		end := r.Call("rename", `{}`)
		kit.Resulted(t, end, status)
		kit.Equal(t, r.Exists("a.txt"), status == event.Ran)
		kit.Equal(t, len(end.Changes) == 1, status == event.Ran)
		kit.Equal(t, len(kit.Shown[event.CallStart](r)), 1)
	}
}

func TestHooksSeeTheNextArgumentsButCannotRewriteThem(t *testing.T) {
	var spy kit.Spy
	options := kit.Hooked(spy.On(hook.BeforeToolUse), before(rewrite(`{"path":"b.txt"}`))).In("edit")
	r := kit.New(t, options.With(twoSteps(json.RawMessage(readA))))
	kit.Resulted(t, r.Call("rename", `{}`), event.Denied, "make that call yourself")
	kit.Equal(t, spy.Seen[1].Call.Args, readA)
}

func TestSecretsAreMaskedBeforeAndAfterTheHooks(t *testing.T) {
	leak := kit.Acting("leak", func(*tools.Env, json.RawMessage) (tools.Action, error) {
		result := tools.Result{Text: kit.Secret, Diff: kit.Secret, Show: kit.Secret}
		result.Pins = map[string]string{"key": kit.Secret}
		action := kit.Giving(permissions.Effects{}, result)
		action.Subject = kit.Secret
		return action, nil
	})
	var spy kit.Spy
	options := kit.Hooked(spy.On(hook.AfterToolUse), kit.Always(hook.AfterToolUse, rewrite(kit.Secret)))
	r := kit.New(t, options.With(leak))
	kit.Resulted(t, r.Call("leak", `{}`), event.Ran)
	kit.Lacks(t, spy.Seen[0].Result.Text, kit.Secret)
	kit.Lacks(t, string(kit.JSON(r.Events())), kit.Secret)
}

func TestASecretsMarkIsNotWrittenInItsPlace(t *testing.T) {
	r := kit.New(t, editing)
	args := kit.JSON(map[string]string{"path": "a.txt", "content": r.Mask(kit.Secret)})
	kit.Resulted(t, r.Call("write_file", string(args)), event.Denied, "stands for a secret")
}

func TestALongResultIsCappedForTheModelButNotForAScript(t *testing.T) {
	long := "first\n" + strings.Repeat("filler\n", 10_000) + "last"
	r := kit.New(t, kit.Options{}.With(kit.Fixed("dump", long)))
	kit.Resulted(t, r.Call("dump", `{}`), event.Ran, "first", "last")
	result, err := r.Invoke(t.Context(), tools.Call{Name: "dump", Args: `{}`, Origin: tools.FromScript})
	testkit.Must(t, err)
	kit.Equal(t, len(result.Text), len(long))
	for _, end := range r.Ends() {
		kit.Equal(t, len(end.Result.Text) <= tools.DefaultOutputLimit, true)
	}
}

func TestAWalkLeavesOutDeniedFolders(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Put("open.txt", "")
	r.Put("closed/hidden.txt", "")
	r.Options.Rules.DenyDirs = kit.Rules(r.Path("closed"))
	r.Reopen()
	end := r.Call("list_files", `{}`)
	kit.Resulted(t, end, event.Ran, "open.txt")
	kit.Lacks(t, end.Result.Text, "closed")
}

func TestACommandsOutputIsShownAsItRuns(t *testing.T) {
	r := kit.New(t, kit.Options{Rules: permissions.Rules{AllowCommands: kit.Rules("echo *")}})
	end := r.Call("execute_command", `{"command":"echo hello"}`)
	kit.Equal(t, kit.Shown[event.Output](r)[0], event.Output{CallID: end.ID, Text: "hello\n"})
}

func TestReadsRunSideBySideAndAreLoggedInOrder(t *testing.T) {
	met := make(chan string)
	waits := kit.Tool("waits", func(context.Context) (string, error) { return <-met, nil })
	meets := kit.Tool("meets", func(context.Context) (string, error) {
		met <- "first"
		return "second", nil
	})
	r := kit.New(t, kit.Options{}.With(waits, meets))
	r.Say("go", kit.Calls(kit.Use("waits", `{}`), kit.Use("meets", `{}`)), done)
	kit.Resulted(t, r.Ends()[0], event.Ran, "first")
	kit.Resulted(t, r.Ends()[1], event.Ran, "second")
}

func TestWritesTakeEffectInOrderBetweenReads(t *testing.T) {
	r := kit.New(t, editing)
	read := kit.Use("read_file", readA)
	write := kit.Use("write_file", `{"path":"a.txt","content":"apples"}`)
	edit := kit.Use("edit_file", `{"path":"a.txt","old_string":"apples","new_string":"pears"}`)
	r.Say("go", kit.Calls(read, write, read, edit, read), done)
	kit.Equal(t, r.Ends()[0].Result.Failed, true)
	kit.Resulted(t, r.Ends()[2], event.Ran, "apples")
	kit.Resulted(t, r.Ends()[4], event.Ran, "pears")
}

func TestAnInterruptAtThePromptSkipsTheCallAndThoseAfterIt(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.UI.Answer(kit.StopTurn)
	outcome := r.Say("go", kit.Calls(kit.Use("write_file", writeA), kit.Use("read_file", readA)))
	kit.Ended(t, outcome, event.Interrupted)
	kit.Resulted(t, r.Ends()[0], event.Skipped, "interrupted")
	kit.Resulted(t, r.Ends()[1], event.Skipped, "interrupted")
}

func TestAnInterruptEndsTheRunningCallAndSkipsTheNext(t *testing.T) {
	var r *kit.Rig
	r = kit.New(t, editing.With(kit.Tool("slow", func(ctx context.Context) (string, error) {
		r.Interrupt()
		return "", ctx.Err()
	})))
	kit.Ended(t, r.Say("go", kit.Calls(kit.Use("slow", `{}`), kit.Use("write_file", writeA))), event.Interrupted)
	kit.Resulted(t, r.Ends()[0], event.Ran, "The user interrupted this call.")
	kit.Resulted(t, r.Ends()[1], event.Skipped)
	kit.Equal(t, r.Exists("a.txt"), false)
}

func TestCallsSentWithAPlanAreSkipped(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModeEdit, Set: map[string]any{"plan_mode": true}})
	r.UI.Answer("y")
	r.Say("go", kit.Calls(kit.Use("exit_plan_mode", `{"plan":"a"}`), kit.Use("write_file", writeA)), done)
	kit.Resulted(t, r.Ends()[1], event.Skipped, "together with the plan")
	kit.Equal(t, r.Exists("a.txt"), false)
}

func TestWhatAnEditOrACommandChangesIsCheckpointed(t *testing.T) {
	for tool, args := range map[string]string{"write_file": writeA, "execute_command": touchA} {
		r := kit.New(t, kit.Options{})
		r.UI.Answer("y")
		changes := r.Call(tool, args).Changes
		if len(changes) != 1 || changes[0].Path != r.Path("a.txt") {
			t.Errorf("%s changed %+v", tool, changes)
		}
	}
}

func TestAnEditThatCannotBeCheckpointedDoesNotRun(t *testing.T) {
	r := kit.New(t, editing)
	r.Put("a.txt", "apples")
	r.Put(r.StateDir(), "a file, where a folder should be")
	end := r.Call("edit_file", `{"path":"a.txt","old_string":"apples","new_string":"pears"}`)
	kit.Resulted(t, end, event.Skipped, "the checkpoint failed")
	kit.Equal(t, r.Get("a.txt"), "apples")
}

func TestACommandInAnotherWorkspaceIsMarkedAsNotUndoable(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.UI.Answer("y")
	end := r.Child(agent.ChildParams{Dirs: r.Elsewhere()}).Call("execute_command", touchA)
	kit.Contains(t, strings.Join(end.Uncovered, ""), "what commands changed in")
	kit.Equal(t, end.Judged.Origin, "subagent")
}

func TestAScriptsFirstChangeBeginsATurn(t *testing.T) {
	r := kit.New(t, editing)
	defer r.Scripted("/tidy")()
	for _, c := range []struct {
		tool, args string
		turns      int
	}{{"list_files", `{}`, 0}, {"write_file", writeA, 1}, {"delete_file", readA, 1}} {
		_, err := r.Invoke(t.Context(), tools.Call{Name: c.tool, Args: c.args, Origin: tools.FromScript})
		testkit.Must(t, err)
		kit.Equal(t, len(kit.Logged[event.Began](r)), c.turns)
	}
}

func TestACallWhoseStartCannotBeLoggedDoesNotRun(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.UI.OnAsk = r.BreakLog
	r.UI.Answer("y", "y")
	write := kit.Use("write_file", writeA)
	kit.Ended(t, r.Say("go", kit.Calls(write, write)), event.Failed, "cannot write the session log")
	kit.Equal(t, r.Exists("a.txt"), false)
	kit.Equal(t, len(r.UI.Questions()), 1)
}

func TestAPanicInAnyPartOfAToolIsItsResult(t *testing.T) {
	for _, part := range []string{"Prepare", "Preview", "Run", "the next Preview", "the next Run"} {
		r := kit.New(t, kit.Options{})
		r.UI.Answer("y", "y")
		reach := func(here string) {
			if here == part {
				panic("in " + part)
			}
		}
		action := func(which string, next *tools.Action) *tools.Action {
			return &tools.Action{
				Effects:   permissions.Effects{Writes: []string{r.Path("a")}},
				Exclusive: true,
				Preview: func() (string, error) {
					reach(which + "Preview")
					return "", nil
				},
				Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
					reach(which + "Run")
					return tools.Result{Next: next}, nil
				},
			}
		}
		frail := kit.Acting("frail", func(*tools.Env, json.RawMessage) (tools.Action, error) {
			reach("Prepare")
			return *action("", action("the next ", nil)), nil
		})
		result, err := r.Invoke(t.Context(), tools.Call{Name: "frail", Origin: tools.FromUser, Tool: frail})
		testkit.Must(t, err)
		tooltest.Want(t, result, true, "frail crashed: in "+part)
	}
}
