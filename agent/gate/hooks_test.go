package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

var (
	deny    = hook.Result{Deny: true, Reason: "not today"}
	confirm = hook.Result{Confirm: true, Reason: "look first"}
	approve = hook.Result{Approve: true}
)

func before(ruling hook.Result) hook.Hook { return kit.Always(hook.BeforeToolUse, ruling) }

func rewrite(text string) hook.Result { return hook.Result{Rewrite: &text} }

func TestAGuardThatDeniesFailsOrTimesOutStopsTheCall(t *testing.T) {
	for _, point := range []hook.Event{hook.BeforeToolUse, hook.PermissionRequest, hook.BeforeRun} {
		stuck := kit.Always(point, approve)
		stuck.Timeout = time.Nanosecond
		stuck.Run = func(ctx context.Context, _ hook.Input) (hook.Result, error) {
			<-ctx.Done()
			return approve, ctx.Err()
		}
		for reason, guard := range map[string]hook.Hook{
			"not today":         kit.Always(point, deny),
			"hook failed: oops": kit.Failing(point, errors.New("oops")),
			"timed out":         stuck,
		} {
			r := kit.New(t, kit.Hooked(guard))
			r.UI.Answer("y")
			kit.Resulted(t, r.Call("write_file", writeA), event.Denied, reason, kit.HookSource)
			kit.Equal(t, r.Exists("a.txt"), false)
		}
	}
}

func TestHooksTightenTheVerdictAndAnswerOnlyAPrompt(t *testing.T) {
	answering := kit.Always(hook.PermissionRequest, approve)
	for name, c := range map[string]struct {
		options kit.Options
		want    event.CallStatus
	}{
		"approve":              {kit.Hooked(before(approve)), event.Ran},
		"answer the prompt":    {kit.Hooked(answering), event.Ran},
		"approve a denial":     {kit.Hooked(before(approve), answering).In("read"), event.Denied},
		"confirm":              {kit.Hooked(before(confirm)).In("edit"), event.Unasked},
		"confirm a denial":     {kit.Hooked(before(confirm)).In("read"), event.Denied},
		"confirm then approve": {kit.Hooked(before(confirm), before(approve)), event.Unasked},
		"approve then confirm": {kit.Hooked(before(approve), before(confirm)), event.Unasked},
		"approve then deny":    {kit.Hooked(before(approve), before(deny)), event.Denied},
	} {
		t.Run(name, func(t *testing.T) {
			kit.Resulted(t, kit.New(t, c.options).Call("write_file", writeA), c.want)
		})
	}
}

func TestApprovalInAdvanceDoesNotAnswerAnAskRule(t *testing.T) {
	options := kit.Hooked(before(approve))
	options.Rules.AskCommands = kit.Rules("touch *")
	kit.Resulted(t, kit.New(t, options).Call("execute_command", touchA), event.Unasked)
}

func TestAConfirmationOffersNoGrant(t *testing.T) {
	r := kit.New(t, kit.Hooked(before(confirm)))
	r.Call("execute_command", touchA)
	kit.Contains(t, r.UI.Questions()[0].Reason, "look first")
	kit.Equal(t, len(r.UI.Questions()[0].Choices), 2)
}

func TestARewrittenCallIsWhatIsSeenRunAndLogged(t *testing.T) {
	var spy kit.Spy
	r := kit.New(t, kit.Hooked(before(rewrite(writeA)), spy.On(hook.BeforeToolUse)).In("edit"))
	r.Call("write_file", `{"path":"b.txt","content":"b"}`)
	kit.Equal(t, r.Get("a.txt"), "a")
	kit.Equal(t, r.Exists("b.txt"), false)
	kit.Equal(t, spy.Seen[0].Effects.Writes[0], r.Path("a.txt"))
	kit.Contains(t, kit.Logged[event.CallStart](r)[0].Args, "a.txt")
}

func TestARewriteMustPassTheSchemaAndThePolicy(t *testing.T) {
	for _, args := range []string{`{"nonsense":1}`, `{"command":"touch b.txt"}`} {
		options := kit.Hooked(before(rewrite(args)))
		options.Rules.DenyCommands = kit.Rules("touch b.txt")
		kit.Resulted(t, kit.New(t, options).Call("execute_command", touchA), event.Denied)
	}
}

func TestAHookThatHaltsEndsTheTurn(t *testing.T) {
	r := kit.New(t, kit.Hooked(before(hook.Result{Deny: true, Halt: true, Reason: "enough"})))
	read := kit.Use("read_file", readA)
	kit.Ended(t, r.Say("go", kit.Calls(read, read)), event.Vetoed, "enough")
	kit.Resulted(t, r.Ends()[1], event.Skipped, "the turn was stopped")
}

func TestAHookIsNotReenteredByItsOwnCalls(t *testing.T) {
	var r *kit.Rig
	runs := 0
	guard := before(hook.Result{})
	guard.Run = func(ctx context.Context, _ hook.Input) (hook.Result, error) {
		runs++
		_, err := r.Invoke(ctx, tools.Call{Name: "write_file", Args: writeA, Origin: tools.FromScript})
		return hook.Result{}, err
	}
	r = kit.New(t, kit.Hooked(guard))
	r.UI.Answer("y")
	kit.Resulted(t, r.Call("list_files", `{}`), event.Ran, "a.txt")
	kit.Equal(t, runs, 1)
}

func TestAfterHooksRewriteOrWithholdTheResult(t *testing.T) {
	required := kit.Failing(hook.AfterToolUse, errors.New("oops"))
	required.Required = true
	for _, c := range []struct {
		guard hook.Hook
		want  string
	}{
		{kit.Always(hook.AfterToolUse, rewrite("replaced")), "replaced"},
		{kit.Always(hook.AfterToolUse, deny), "its result is withheld"},
		{required, "its result is withheld"},
		{kit.Failing(hook.AfterToolUse, errors.New("oops")), "original"},
	} {
		r := kit.New(t, kit.Hooked(c.guard).With(kit.Fixed("fetch", "original")))
		kit.Resulted(t, r.Call("fetch", `{}`), event.Ran, c.want)
	}
}

func TestWhatAnAfterHookDoesToAFileIsNotSomeoneElsesChange(t *testing.T) {
	var r *kit.Rig
	r = kit.New(t, kit.Hooked(kit.Hook(hook.AfterToolUse, func(hook.Input) hook.Result {
		r.Put("a.txt", "formatted")
		return hook.Result{}
	})).In("edit"))
	r.Call("write_file", writeA)
	kit.Equal(t, r.Call("write_file", writeA).Result.Failed, false)
}

// spawn runs no command, but declares one and gives it back.
func spawn() tools.Tool {
	return kit.Acting("spawn", func(_ *tools.Env, raw json.RawMessage) (tools.Action, error) {
		var args struct{ Command string }
		err := json.Unmarshal(raw, &args)
		return kit.Giving(permissions.Effects{Command: args.Command}, tools.Text(string(raw))), err
	})
}

func TestAGuardOfCommandsRulesOnAnotherToolsCommand(t *testing.T) {
	for _, c := range []struct {
		ruling hook.Result
		status event.CallStatus
		text   string
	}{
		{deny, event.Denied, "not today"},
		{confirm, event.Unasked, "look first"},
		{rewrite(`{"command":"touch b.txt","cwd":"sub"}`), event.Ran, `"touch b.txt","cwd":"sub"`},
	} {
		options := kit.Hooked(kit.ForTool(hook.BeforeToolUse, "execute_command", c.ruling)).With(spawn())
		options.Rules.AllowCommands = kit.Rules("touch *")
		kit.Resulted(t, kit.New(t, options).Call("spawn", touchA), c.status, c.text)
	}
}

// patchThree adds, edits and deletes a file in one call.
func patchThree(r *kit.Rig) event.CallEnd {
	r.Put("edited.txt", "old\n")
	r.Put("deleted.txt", "old\n")
	return r.Call("apply_patch", string(kit.JSON(map[string]string{"patch": `*** Begin Patch
*** Add File: added.txt
+new
*** Update File: edited.txt
@@
-old
+new
*** Delete File: deleted.txt
*** End Patch`})))
}

func TestHooksSeeEachFileOfAPatchAsABasicTool(t *testing.T) {
	var guard, after, builtIn kit.Spy
	own := builtIn.On(hook.BeforeToolUse)
	own.BuiltIn = true
	r := kit.New(t, kit.Hooked(guard.On(hook.BeforeToolUse), after.On(hook.AfterToolUse), own).In("edit"))
	kit.Resulted(t, patchThree(r), event.Ran)
	kit.Equal(t, guard.Tools(), "apply_patch edit_file write_file edit_file edit_file delete_file")
	kit.Equal(t, after.Tools(), "write_file edit_file delete_file apply_patch")
	kit.Equal(t, builtIn.Tools(), "apply_patch")
}

func TestAGuardOfOneFileRulesOnTheWholePatch(t *testing.T) {
	for _, c := range []struct {
		ruling hook.Result
		want   event.CallStatus
	}{
		{deny, event.Denied},
		{confirm, event.Unasked},
		{rewrite(`{"path":"other.txt"}`), event.Denied},
		{rewrite(`{"path":"deleted.txt"}`), event.Ran},
	} {
		r := kit.New(t, kit.Hooked(kit.ForTool(hook.BeforeToolUse, "delete_file", c.ruling)).In("edit"))
		kit.Resulted(t, patchThree(r), c.want)
		kit.Equal(t, r.Exists("added.txt"), c.want == event.Ran)
	}
}
