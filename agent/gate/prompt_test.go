package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/agent"
	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
)

func TestYesAllowsOneCall(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.UI.Answer("y")
	kit.Resulted(t, r.Call("execute_command", touchA), event.Ran)
	kit.Equal(t, r.Exists("a.txt"), true)
	kit.Equal(t, r.UI.Questions()[0].Body, "touch a.txt")
	kit.Equal(t, r.Evaluate("execute_command", touchA).Verdict, permissions.Ask)
}

func TestAnyAnswerThatWasNotOfferedAsAYesDeclines(t *testing.T) {
	for answer, told := range map[string]string{"n": "declined", "n use b": "They said: use b", "p": "declined"} {
		r := kit.New(t, kit.Options{})
		r.UI.Answer(answer)
		kit.Resulted(t, r.Call("write_file", writeA), event.Declined, told)
		kit.Equal(t, r.Exists("a.txt"), false)
	}
}

func TestAnEditIsShownAsADiffAndAlwaysSwitchesToEditMode(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.UI.Answer("a")
	kit.Resulted(t, r.Call("write_file", writeA), event.Ran)
	question := r.UI.Questions()[0]
	kit.Equal(t, question.Format, event.Diff)
	kit.Contains(t, question.Body, "+a")
	kit.Equal(t, question.Call.Writes[0], r.Path("a.txt"))
	kit.Equal(t, r.Mode(), permissions.ModeEdit)
}

func TestAGrantLastsForTheSessionOrTheProject(t *testing.T) {
	for answer, inNewSession := range map[string]permissions.Verdict{"a": permissions.Ask, "p": permissions.Allow} {
		r := kit.New(t, kit.Options{})
		r.UI.Answer(answer)
		r.Call("execute_command", touchA)
		r.Reload()
		kit.Equal(t, r.Evaluate("execute_command", touchA).Verdict, permissions.Allow)
		r.Reopen()
		kit.Equal(t, r.Evaluate("execute_command", touchA).Verdict, permissions.Allow)
		kit.Equal(t, r.Evaluate("execute_command", `{"command":"touch b.txt"}`).Verdict, permissions.Ask)
		r.NewSession()
		kit.Equal(t, r.Evaluate("execute_command", touchA).Verdict, inNewSession)
	}
}

func TestAWiderGrantCoversTheCommandsPrefix(t *testing.T) {
	r := kit.New(t, kit.Options{DryRun: func(tools.Call) tools.Result { return tools.Result{} }})
	r.UI.Answer("a*")
	r.Call("execute_command", `{"command":"go test ./a"}`)
	kit.Equal(t, r.Evaluate("execute_command", `{"command":"go test ./b"}`).Verdict, permissions.Allow)
	kit.Equal(t, r.Evaluate("execute_command", `{"command":"go run ./b"}`).Verdict, permissions.Ask)
}

func TestAutoIsNotOfferedWithoutASandbox(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.UI.Answer("s")
	kit.Resulted(t, r.Call("execute_command", touchA), event.Declined)
	kit.Equal(t, r.Mode(), permissions.ModeAsk)
}

func TestARevokedGrantStaysRevoked(t *testing.T) {
	for _, answer := range []string{"a", "p"} {
		r := kit.New(t, kit.Options{}.With(kit.Remote("deploy")))
		r.UI.Answer(answer)
		r.Call("deploy", `{"to":"test"}`)
		kit.Equal(t, r.UI.Questions()[0].Body, `{"to":"test"}`)
		r.Revoke(slices.Concat(r.Grants())[0])
		kit.Equal(t, r.Evaluate("deploy", `{}`).Verdict, permissions.Ask)
		r.Reopen()
		kit.Equal(t, r.Evaluate("deploy", `{}`).Verdict, permissions.Ask)
	}
}

func TestAGrantThatCannotBeSavedAllowsOnce(t *testing.T) {
	r := kit.New(t, kit.Options{}.With(kit.Remote("deploy")))
	testkit.Must(t, os.MkdirAll(filepath.Join(r.StateDir(), "grants.json"), 0o700))
	r.UI.Answer("p")
	kit.Resulted(t, r.Call("deploy", `{}`), event.Ran)
	kit.Contains(t, r.Notices(), "allowed once")
	kit.Equal(t, r.Evaluate("deploy", `{}`).Verdict, permissions.Ask)
}

func TestAGrantGivenWhileACallWaitedSettlesIt(t *testing.T) {
	var r *kit.Rig
	r = kit.New(t, kit.Hooked(kit.Hook(hook.PermissionRequest, func(hook.Input) hook.Result {
		r.SetMode(permissions.ModeEdit)
		return hook.Result{}
	})))
	kit.Resulted(t, r.Call("write_file", writeA), event.Ran)
	kit.Equal(t, len(r.UI.Questions()), 0)
}

func TestTheChoicesDoNotRepeatALongCommand(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Call("execute_command", `{"command":"touch `+strings.Repeat("a", 50)+`"}`)
	kit.Equal(t, r.UI.Questions()[0].Choices[1].Label, "Yes, for this session")
}

func TestWithNobodyToAskTheCallIsRefusedWithARemedy(t *testing.T) {
	r := kit.New(t, kit.Options{})
	kit.Resulted(t, r.Call("execute_command", touchA), event.Unasked, "nobody can be asked", "can allow it with")
	kit.Equal(t, r.LacksApproval(), false)
	kit.Resulted(t, r.Call("write_file", writeA), event.Unasked)
	kit.Equal(t, r.LacksApproval(), true)
	kit.Equal(t, r.Exists("a.txt"), false)
	kit.Resulted(t, r.Call("write_file", `{"path":"../a.txt","content":"a"}`), event.Unasked, "The workspace is "+r.Path("."))
}

func TestTheUserIsNotAskedAboutACallThatCannotWork(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Put("a.txt", "apples")
	kit.Resulted(t, r.Call("edit_file", `{"path":"a.txt","old_string":"pears","new_string":"b"}`), event.Invalid)
	kit.Resulted(t, r.Call("execute_command", `{"command":"touch a","cwd":"missing"}`), event.Invalid, "missing")
	kit.Equal(t, len(r.UI.Questions()), 0)
}

func TestAnErrorAboutAFileOutsideReachesTheModelOnlyWithConsent(t *testing.T) {
	peek := kit.Acting("peek", func(env *tools.Env, _ json.RawMessage) (tools.Action, error) {
		action := kit.Giving(permissions.Effects{Reads: []string{env.Abs("../outside.txt")}}, tools.Text("ran"))
		action.Preview = func() (string, error) { return "", errors.New("it says private") }
		return action, nil
	})
	r := kit.New(t, kit.Options{}.With(peek))
	r.UI.Answer("n", "y")
	kit.Lacks(t, r.Call("peek", `{}`).Result.Text, "private")
	kit.Contains(t, r.UI.Questions()[0].Body, "This will fail")
	kit.Equal(t, r.Call("peek", `{}`).Result.Text, "it says private")
}

func TestOnlyOneQuestionIsOpenAtATime(t *testing.T) {
	r := kit.New(t, kit.Options{})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r.UI.OnAsk = func() {
		_, err := r.Ask(ended, event.Question{})
		kit.Equal(t, err, context.Canceled)
		_, err = r.Invoke(ended, tools.Call{Name: "write_file", Args: writeA, Origin: tools.FromScript})
		testkit.Must(t, err)
	}
	r.Call("write_file", writeA)
	kit.Resulted(t, r.Ends()[0], event.Skipped)
	kit.Equal(t, len(r.UI.Questions()), 1)
}

func TestAChildsQuestionSaysWhereItWorks(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Child(agent.ChildParams{Dirs: r.Elsewhere(), Copy: true}).Call("write_file", writeA)
	r.Child(agent.ChildParams{Dirs: r.Elsewhere()}).Call("write_file", writeA)
	questions := r.UI.Questions()
	kit.Contains(t, questions[0].Heading, "in a subagent's worktree")
	kit.Contains(t, questions[1].Heading, "in "+r.Elsewhere().Dir)
	kit.Contains(t, questions[0].Parent, "child")
}
