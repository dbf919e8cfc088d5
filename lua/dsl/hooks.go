package dsl

import (
	"cmp"
	"context"
	"errors"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/hook"
	"agentrc/internal/pathglob"
	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/permissions"
)

func (b *Builder) on(c *luaarg.Call) int {
	name := c.Text("the event", c.L.Get(1))
	if name == showCall {
		return b.onShowCall(c)
	}
	known := []string{showCall}
	for _, event := range hook.Events() {
		known = append(known, string(event))
	}
	if !slices.Contains(known, name) {
		c.Check(suggest.Unknown("event", name, known))
	}
	function := c.Function("the hook", c.L.Get(2))
	h := hook.Hook{Event: hook.Event(name), Source: c.Where}
	f := c.Options(3, reference.HookOptions.Keys()...)
	h.Timeout, h.Required = f.Seconds("timeout"), f.Flag("required")
	if f.Has("tools") && !h.Event.IsAboutCall() {
		f.AtKey("tools").Fail("tools goes with the events of a call, and %s is none", h.Event)
	}
	concerns := b.toolFilter(f)
	h.Run = func(ctx context.Context, input hook.Input) (hook.Result, error) {
		if !concerns(input.Call.Name) {
			return hook.Result{}, nil
		}
		run := &hookRun{event: input.Event}
		err := b.do(context.WithValue(ctx, hookKey{}, run), func(L *lua.LState) error {
			args, err := b.hookArguments(L, input)
			if err != nil {
				return err
			}
			results, err := b.vm.Call(L, function, args...)
			if err != nil {
				return err
			}
			return b.readReturned(run, results)
		})
		return run.result, err
	}
	b.cfg.Hooks = append(b.cfg.Hooks, h)
	return 0
}

// toolFilter reads the option tools.
func (b *Builder) toolFilter(f luaarg.Fields) func(tool string) bool {
	if !f.Has("tools") {
		return func(string) bool { return true }
	}
	at, patterns := f.AtKey("tools"), f.Strings("tools")
	if len(patterns) == 0 {
		at.Fail("tools is empty, so the hook would never run")
	}
	var globs []*pathglob.Text
	for _, pattern := range patterns {
		compiled, err := pathglob.CompileText(pattern)
		at.Check(err)
		globs = append(globs, compiled)
		b.cfg.HookedTools = append(b.cfg.HookedTools, permissions.Rule{Pattern: pattern, Source: at.Where})
	}
	return func(tool string) bool {
		return slices.ContainsFunc(globs, func(g *pathglob.Text) bool { return g.Match(tool) })
	}
}

// readReturned acts on what a hook returned. What looks like a decision is never passed over.
func (b *Builder) readReturned(run *hookRun, results []lua.LValue) error {
	value, result := first(results), &run.result
	prompt := promptIn(results)
	if prompt.Settings != nil {
		return errors.New("only a skill's prompt takes settings, since a hook's begins no turn")
	}
	result.Prompt = prompt.Text
	decided := result.Deny || result.Confirm || result.Approve || result.Rewrite != nil
	steers := run.event.CanDeny() || run.event.CanRewrite() || run.event == hook.BeforeStop
	failure := failureIn(results)
	switch {
	// `return deny` and `return confirm` mean what they say, though nothing is called.
	case (value == lua.LString("deny") || value == b.verbs["deny"]) && run.event.CanDeny():
		result.Deny = true
	case value == b.verbs["confirm"] && run.event == hook.BeforeToolUse:
		result.Confirm = true
	case failure != nil && run.event.CanDeny():
		result.Deny, result.Reason = true, cmp.Or(result.Reason, failure.Error())
	case failure != nil:
		return failure
	case value.Type() == lua.LTTable && steers && !decided:
		return errors.New("it returned a table, which decides nothing; call deny, rewrite or prompt, or return nothing")
	}
	return nil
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
	args, err := host.ToJSON(L, c.Table("the argument", L.Get(1)))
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
