package gate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
)

const (
	writeA = `{"path":"a.txt","content":"a"}`
	readA  = `{"path":"a.txt"}`
	touchA = `{"command":"touch a.txt"}`
)

var (
	done    = kit.Text("done")
	editing = kit.Options{Mode: permissions.ModeEdit}
)

func TestACallPassesTheStepsInOrder(t *testing.T) {
	var r *kit.Rig
	var steps []string
	note := func(step string) {
		starts, ends := kit.Logged[event.CallStart](r), kit.Logged[event.CallEnd](r)
		steps = append(steps, fmt.Sprint(step, " ", len(starts), len(ends), r.Exists("a.txt")))
	}
	var hooks []hook.Hook
	for _, point := range []hook.Event{
		hook.AfterToolUse, hook.BeforeRun, hook.PermissionRequest, hook.BeforeToolUse,
	} {
		hooks = append(hooks, kit.Hook(point, func(hook.Input) hook.Result {
			note(string(point))
			return hook.Result{}
		}))
	}
	r = kit.New(t, kit.Hooked(hooks...))
	r.UI.OnAsk = func() { note("prompt") }
	r.UI.Answer("y")
	r.Call("write_file", writeA)
	note("end")
	// Each line has the starts and the ends that are logged, and whether the file is written.
	kit.Equal(t, strings.Join(steps, "\n"), `before_tool_use 0 0 false
permission_request 0 0 false
prompt 0 0 false
before_run 0 0 false
after_tool_use 1 0 true
end 1 1 true`)
}

func TestAnInvalidCallMeetsNoHookAndNoPrompt(t *testing.T) {
	var spy kit.Spy
	options := kit.Hooked(spy.On(hook.BeforeToolUse), spy.On(hook.AfterToolUse))
	r := kit.New(t, options.With(kit.Remote("a").Deferred()))
	for _, c := range [][3]string{
		{"teleport", `{}`, "teleport"},
		{"write_file", `{"path":"a.txt"}`, "content"},
		{"write_file", `{"path":"a.txt","content":"a","dry_run":true}`, "dry_run"},
		{"write_file", `{"path":`, "JSON"},
		{"call_tool", `{"name":`, "JSON"},
		{"call_tool", `{"name":"call_tool"}`, "another tool"},
		{"call_tool", `{"name":"write_file","args":"{"}`, "JSON"},
		{"call_tool", `{"name":"write_file","args":` + writeA + `,"dry_run":true}`, "dry_run"},
	} {
		end := r.Call(c[0], c[1])
		kit.Resulted(t, end, event.Invalid, c[2])
		kit.Equal(t, end.Judged, nil)
	}
	kit.Equal(t, len(spy.Seen)+len(r.UI.Questions()), 0)
}

func TestHooksSeeAnAliasOrAWrappedCallAsTheRealTool(t *testing.T) {
	for name, args := range map[string]string{
		"Read":                `{"file_path":"a.txt"}`,
		"functions.read_file": readA,
		"call_tool":           `{"name":"Read","arguments":{"file_path":"a.txt"}}`,
	} {
		var spy kit.Spy
		r := kit.New(t, kit.Hooked(spy.On(hook.BeforeToolUse)))
		path := r.Put("a.txt", "apples")
		kit.Resulted(t, r.Call(name, args), event.Ran, "apples")
		kit.Equal(t, spy.Tools(), "read_file")
		kit.Equal(t, spy.Seen[0].Call.Args, readA)
		kit.Equal(t, spy.Seen[0].Paths[0], path)
	}
}

func TestAScriptGetsNeitherAliasesNorBarredTools(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModePlan})
	r.Put("a.txt", "apples")
	for name, args := range map[string]string{
		"Read":      readA,
		"call_tool": `{"name":"exit_plan_mode","args":{"plan":"a"}}`,
	} {
		_, err := r.Invoke(t.Context(), tools.Call{Name: name, Args: args, Origin: tools.FromScript})
		testkit.Must(t, err)
	}
	kit.Resulted(t, r.Ends()[0], event.Invalid)
	kit.Resulted(t, r.Ends()[1], event.Invalid)
}

func TestTheModeAndTheRulesGiveTheVerdict(t *testing.T) {
	r := kit.New(t, kit.Options{Rules: permissions.Rules{
		AllowCommands: kit.Rules("touch *"),
		DenyCommands:  kit.Rules("touch b.txt"),
	}})
	for _, c := range []struct {
		mode       permissions.Mode
		tool, args string
		want       permissions.Verdict
	}{
		{"ask", "read_file", readA, permissions.Allow},
		{"ask", "write_file", writeA, permissions.Ask},
		{"edit", "write_file", writeA, permissions.Allow},
		{"read", "write_file", writeA, permissions.Deny},
		{"plan", "execute_command", touchA, permissions.Deny},
		{"ask", "execute_command", touchA, permissions.Allow},
		{"edit", "execute_command", `{"command":"mkdir b"}`, permissions.Ask},
		{"auto", "execute_command", `{"command":"touch b.txt"}`, permissions.Deny},
	} {
		r.SetMode(c.mode)
		if got := r.Evaluate(c.tool, c.args).Verdict; got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	kit.Equal(t, r.Exists("a.txt"), false)
	kit.Equal(t, len(r.UI.Questions())+len(r.Ends()), 0)
}

func TestADenialNamesItsRule(t *testing.T) {
	r := kit.New(t, kit.Options{Rules: permissions.Rules{DenyCommands: kit.Rules("touch *")}})
	end := r.Call("execute_command", touchA)
	kit.Resulted(t, end, event.Denied, "touch *", "rc.lua:2")
	kit.Equal(t, end.Judged.Verdict, "deny")
	kit.Equal(t, r.Exists("a.txt"), false)
}

func TestAWorkspaceThatIsGoneIsNotMadeAnew(t *testing.T) {
	r := kit.New(t, editing)
	testkit.Must(t, os.Remove(r.Path(".")))
	kit.Resulted(t, r.Call("write_file", writeA), event.Invalid, "no longer exists")
	kit.Resulted(t, r.Call("execute_command", touchA), event.Invalid, "no longer exists")
	kit.Equal(t, r.Exists("."), false)
}

func TestADryRunJudgesCallsAndRunsNone(t *testing.T) {
	r := kit.New(t, kit.Options{
		Mode:   permissions.ModeEdit,
		DryRun: func(call tools.Call) tools.Result { return tools.Text("pretended " + call.Name) },
	})
	kit.Resulted(t, r.Call("write_file", writeA), event.Ran, "pretended write_file")
	kit.Resulted(t, r.Call("execute_command", touchA), event.Unasked)
	kit.Equal(t, fmt.Sprint(r.Verdicts), "[allow ask]")
	kit.Equal(t, r.Exists("a.txt"), false)
}

func TestAnEarlierCommandRunsAgainUnlessItIsNowForbidden(t *testing.T) {
	r := kit.New(t, kit.Options{Rules: permissions.Rules{DenyCommands: kit.Rules("make clean")}})
	testkit.Must(t, r.Reauthorize("make", permissions.Unconfined))
	kit.Fails(t, r.Reauthorize("make clean", permissions.Unconfined), "rc.lua:2")
	kit.Fails(t, r.Reauthorize("make", permissions.Confined), "only inside the sandbox")
	r.SetMode(permissions.ModeRead)
	kit.Fails(t, r.Reauthorize("make", permissions.Unconfined))
}

func TestAProgramStartsUnaskedOnlyOnceItIsGranted(t *testing.T) {
	check := kit.Acting("check", func(*tools.Env, json.RawMessage) (tools.Action, error) {
		return kit.Giving(permissions.Effects{Program: "gopls"}, tools.Result{}), nil
	})
	r := kit.New(t, kit.Options{}.With(check))
	kit.Equal(t, r.PermitProgram("gopls"), false)
	r.UI.Answer("a")
	r.Call("check", `{}`)
	kit.Equal(t, r.PermitProgram("gopls"), true)
	kit.Equal(t, r.PermitProgram("clangd"), false)
}

func TestATrustedActionMeetsNoHookButIsMaskedAndLogged(t *testing.T) {
	var spy kit.Spy
	r := kit.New(t, kit.Hooked(spy.On(hook.BeforeToolUse), spy.On(hook.AfterToolUse)))
	result := r.RunTrusted("verify", kit.Giving(permissions.Effects{Command: "make"}, tools.Text(kit.Secret)))
	kit.Equal(t, result.Text, r.Mask(kit.Secret))
	kit.Resulted(t, kit.Logged[event.CallEnd](r)[0], event.Ran)
	kit.Equal(t, len(spy.Seen)+len(r.UI.Questions()), 0)
}
