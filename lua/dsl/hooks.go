package dsl

import (
	"context"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/hook"
	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
)

func (b *Builder) on(c *luaarg.Call) int {
	name := c.Text("the event", c.L.Get(1))
	var known []string
	for _, event := range hook.Events() {
		known = append(known, string(event))
	}
	if !slices.Contains(known, name) {
		c.Check(suggest.Unknown("event", name, known))
	}
	function := c.Function("the hook", c.L.Get(2))
	h := hook.Hook{Event: hook.Event(name), Source: c.Where}
	if c.L.Get(3) != lua.LNil {
		f := c.Fields(c.Table("the third argument", c.L.Get(3)), reference.HookOptions.Keys()...)
		h.Timeout, h.Required = f.Seconds("timeout"), f.Flag("required")
	}
	h.Run = func(ctx context.Context, input hook.Input) (hook.Result, error) {
		run := &hookRun{event: input.Event}
		err := b.do(context.WithValue(ctx, hookKey{}, run), func(L *lua.LState) error {
			args, err := hookArguments(L, input)
			if err != nil {
				return err
			}
			results, err := b.vm.Call(L, function, args...)
			// `return deny` and `return confirm` mean what they say, though nothing is called.
			result := first(results)
			switch {
			case (result == lua.LString("deny") || result == b.verbs["deny"]) && run.event.CanDeny():
				run.result.Deny = true
			case result == b.verbs["confirm"] && run.event == hook.BeforeToolUse:
				run.result.Confirm = true
			}
			if text, ok := promptIn(results); ok && run.event == hook.BeforeStop {
				run.result.Prompt = text
			}
			return err
		})
		return run.result, err
	}
	b.cfg.Hooks = append(b.cfg.Hooks, h)
	return 0
}

func hookArguments(L *lua.LState, input hook.Input) ([]lua.LValue, error) {
	switch {
	case input.Details != nil:
		details, err := host.FromJSON(L, input.Details)
		return []lua.LValue{details}, err
	case input.Event == hook.UserPromptSubmit, input.Event == hook.BeforeStop:
		return []lua.LValue{lua.LString(input.Text)}, nil
	}
	name := lua.LString(input.Call.Name)
	args, err := host.FromJSON(L, []byte(input.Call.Args))
	paths, call := L.NewTable(), L.NewTable()
	for _, path := range input.Paths {
		paths.Append(lua.LString(path))
	}
	call.RawSetString("id", lua.LString(input.Call.ID))
	call.RawSetString("origin", lua.LString(input.Call.Origin))
	call.RawSetString("paths", paths)
	switch input.Event {
	case hook.PermissionRequest:
		return []lua.LValue{name, args, lua.LString(input.Text), call}, err
	case hook.AfterToolUse:
		call.RawSetString("ok", lua.LBool(!input.Result.Failed))
		return []lua.LValue{name, args, lua.LString(input.Result.Text), call}, err
	default:
		return []lua.LValue{name, args, call}, err
	}
}

// hookRun collects what one running hook decides. It travels in the Lua thread's
// context, since several hooks may be under way at once.
type hookRun struct {
	event  hook.Event
	result hook.Result
}

type hookKey struct{}

// runningHook returns the hook that called verb, if its event allows the verb.
func runningHook(L *lua.LState, verb string, allows func(hook.Event) bool) (*luaarg.Call, *hookRun) {
	c := luaarg.NewCall(L, verb, nil)
	run, inHook := L.Context().Value(hookKey{}).(*hookRun)
	switch {
	case !inHook:
		c.Fail("it works only inside a hook")
	case !allows(run.event):
		c.Fail("a hook on %s cannot %s", run.event, verb)
	}
	return c, run
}

// deny takes effect when it is called, so a forgotten return cannot let a call through.
func deny(L *lua.LState) int {
	_, run := runningHook(L, "deny", hook.Event.CanDeny)
	if !run.result.Deny {
		run.result.Deny, run.result.Reason = true, lua.LVAsString(L.Get(1))
	}
	L.Push(lua.LString("deny"))
	return 1
}

func rewrite(L *lua.LState) int {
	c, run := runningHook(L, "rewrite", hook.Event.CanRewrite)
	if run.event != hook.BeforeToolUse && run.event != hook.BeforeRequest {
		run.result.Rewrite = new(c.Text("the argument", L.Get(1)))
		return 0
	}
	args, err := host.ToJSON(c.Table("the argument", L.Get(1)))
	c.Check(err)
	run.result.Rewrite = new(string(args))
	return 0
}

func confirm(L *lua.LState) int {
	_, run := runningHook(L, "confirm", func(event hook.Event) bool { return event == hook.BeforeToolUse })
	if !run.result.Deny {
		run.result.Confirm, run.result.Reason = true, lua.LVAsString(L.Get(1))
	}
	return 0
}

func approve(L *lua.LState) int {
	_, run := runningHook(L, "approve", func(event hook.Event) bool { return event == hook.PermissionRequest })
	run.result.Approve = true
	return 0
}
