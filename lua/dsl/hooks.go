package dsl

import (
	"context"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
)

func (b *Builder) on(c *call) int {
	name := c.text("the event", c.L.Get(1))
	var known []string
	for _, event := range agent.HookEvents() {
		known = append(known, string(event))
	}
	if !slices.Contains(known, name) {
		c.check(suggest.Unknown("event", name, known))
	}
	function := c.function("the hook", c.L.Get(2))
	hook := agent.Hook{Event: agent.HookEvent(name), Source: c.where}
	if c.L.Get(3) != lua.LNil {
		f := c.fields(c.table("the third argument", c.L.Get(3)), reference.HookOptions.Keys()...)
		hook.Timeout, hook.Required = f.seconds("timeout"), f.flag("required")
	}
	hook.Run = func(ctx context.Context, occasion agent.Occasion) (agent.Ruling, error) {
		run := &hookRun{event: occasion.Event}
		err := b.do(context.WithValue(ctx, hookKey{}, run), func(L *lua.LState) error {
			args, err := hookArguments(L, occasion)
			if err != nil {
				return err
			}
			results, err := b.vm.Call(L, function, args...)
			// `return deny` and `return confirm` mean what they say, though nothing is called.
			switch result := first(results); {
			case (result == lua.LString("deny") || result == b.verbs["deny"]) && run.event.CanDeny():
				run.ruling.Deny = true
			case result == b.verbs["confirm"] && run.event == agent.BeforeToolUse:
				run.ruling.Confirm = true
			}
			if text, ok := promptIn(results); ok && run.event == agent.BeforeStop {
				run.ruling.Prompt = text
			}
			return err
		})
		return run.ruling, err
	}
	b.config.Hooks = append(b.config.Hooks, hook)
	return 0
}

func hookArguments(L *lua.LState, occasion agent.Occasion) ([]lua.LValue, error) {
	switch {
	case occasion.Details != nil:
		details, err := host.FromJSON(L, occasion.Details)
		return []lua.LValue{details}, err
	case occasion.Event == agent.UserPromptSubmit, occasion.Event == agent.BeforeStop:
		return []lua.LValue{lua.LString(occasion.Text)}, nil
	}
	name := lua.LString(occasion.Call.Name)
	args, err := host.FromJSON(L, []byte(occasion.Call.Args))
	paths, call := L.NewTable(), L.NewTable()
	for _, path := range occasion.Paths {
		paths.Append(lua.LString(path))
	}
	call.RawSetString("id", lua.LString(occasion.Call.ID))
	call.RawSetString("origin", lua.LString(occasion.Call.Origin))
	call.RawSetString("paths", paths)
	switch occasion.Event {
	case agent.PermissionRequest:
		return []lua.LValue{name, args, lua.LString(occasion.Text), call}, err
	case agent.AfterToolUse:
		call.RawSetString("ok", lua.LBool(!occasion.Result.Failed))
		return []lua.LValue{name, args, lua.LString(occasion.Result.Text), call}, err
	default:
		return []lua.LValue{name, args, call}, err
	}
}

// hookRun collects what one running hook rules. It travels in the Lua thread's
// context, since several hooks may be under way at once.
type hookRun struct {
	event  agent.HookEvent
	ruling agent.Ruling
}

type hookKey struct{}

// runningHook returns the hook that called verb, if its event allows the verb.
func runningHook(L *lua.LState, verb string, allows func(agent.HookEvent) bool) (*call, *hookRun) {
	c := &call{L: L, label: verb, where: vm.Where(L)}
	run, inHook := L.Context().Value(hookKey{}).(*hookRun)
	switch {
	case !inHook:
		c.fail("it works only inside a hook")
	case !allows(run.event):
		c.fail("a hook on %s cannot %s", run.event, verb)
	}
	return c, run
}

// deny takes effect when it is called, so a forgotten return cannot let a call through.
func deny(L *lua.LState) int {
	_, run := runningHook(L, "deny", agent.HookEvent.CanDeny)
	if !run.ruling.Deny {
		run.ruling.Deny, run.ruling.Reason = true, lua.LVAsString(L.Get(1))
	}
	L.Push(lua.LString("deny"))
	return 1
}

func rewrite(L *lua.LState) int {
	c, run := runningHook(L, "rewrite", agent.HookEvent.CanRewrite)
	if run.event != agent.BeforeToolUse && run.event != agent.BeforeRequest {
		run.ruling.Rewrite = new(c.text("the argument", L.Get(1)))
		return 0
	}
	args, err := host.ToJSON(c.table("the argument", L.Get(1)))
	c.check(err)
	run.ruling.Rewrite = new(string(args))
	return 0
}

func confirm(L *lua.LState) int {
	_, run := runningHook(L, "confirm", func(event agent.HookEvent) bool { return event == agent.BeforeToolUse })
	if !run.ruling.Deny {
		run.ruling.Confirm, run.ruling.Reason = true, lua.LVAsString(L.Get(1))
	}
	return 0
}

func approve(L *lua.LState) int {
	_, run := runningHook(L, "approve", func(event agent.HookEvent) bool { return event == agent.PermissionRequest })
	run.ruling.Approve = true
	return 0
}
