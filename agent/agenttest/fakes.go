package agenttest

import (
	"context"
	"encoding/json"
	"strings"

	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

// HookSource is the source of each hook that is made here.
const HookSource = "rc.lua:1"

// Fake is a tool that takes any arguments.
type Fake struct {
	Is     tools.Spec
	Action func(env *tools.Env, args json.RawMessage) (tools.Action, error)
}

// Spec implements tools.Tool.
func (f *Fake) Spec() tools.Spec { return f.Is }

// Prepare implements tools.Tool.
func (f *Fake) Prepare(env *tools.Env, args json.RawMessage) (tools.Action, error) {
	return f.Action(env, args)
}

// Acting makes a tool whose calls are prepared by action.
func Acting(name string, action func(*tools.Env, json.RawMessage) (tools.Action, error)) *Fake {
	schema := tools.Given(json.RawMessage(`{"type":"object"}`))
	return &Fake{tools.Spec{Name: name, Description: "Fakes " + name + ".", Schema: schema, Source: "test"}, action}
}

// Tool makes one that has no effects, and gives the text that run returns.
func Tool(name string, run func(context.Context) (string, error)) *Fake {
	return Acting(name, func(*tools.Env, json.RawMessage) (tools.Action, error) {
		return tools.Action{Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			text, err := run(ctx)
			return tools.Text(text), err
		}}, nil
	})
}

// Fixed makes one that has no effects, and always gives text.
func Fixed(name, text string) *Fake {
	return Tool(name, func(context.Context) (string, error) { return text, nil })
}

// Remote makes one whose effects are unknown, as an MCP server's are. It echoes its arguments.
func Remote(name string) *Fake {
	return Acting(name, func(_ *tools.Env, args json.RawMessage) (tools.Action, error) {
		return Giving(permissions.Effects{UnknownEffects: true}, tools.Text("got "+string(args))), nil
	})
}

// Deferred keeps the tool out of the full list.
func (f *Fake) Deferred() *Fake {
	f.Is.Deferred = true
	return f
}

// Giving is an action that declares effects, and only returns result.
func Giving(effects permissions.Effects, result tools.Result) tools.Action {
	return tools.Action{
		Effects: effects,
		Run:     func(context.Context, tools.ExecContext) (tools.Result, error) { return result, nil },
	}
}

// Hook makes a hook that cannot fail.
func Hook(point hook.Event, run func(hook.Input) hook.Result) hook.Hook {
	return hook.Hook{
		Event:  point,
		Source: HookSource,
		Run:    func(_ context.Context, input hook.Input) (hook.Result, error) { return run(input), nil },
	}
}

// Always makes one that always rules alike.
func Always(point hook.Event, ruling hook.Result) hook.Hook {
	return Hook(point, func(hook.Input) hook.Result { return ruling })
}

// ForTool makes one that rules on the calls of one tool.
func ForTool(point hook.Event, name string, ruling hook.Result) hook.Hook {
	return Hook(point, func(input hook.Input) hook.Result {
		if input.Call.Name != name {
			return hook.Result{}
		}
		return ruling
	})
}

// Failing makes one that fails.
func Failing(point hook.Event, err error) hook.Hook {
	return hook.Hook{
		Event:  point,
		Source: HookSource,
		Run:    func(context.Context, hook.Input) (hook.Result, error) { return hook.Result{}, err },
	}
}

// Spy keeps what its hooks are given.
type Spy struct{ Seen []hook.Input }

// On makes a hook that only watches.
func (s *Spy) On(point hook.Event) hook.Hook {
	return Hook(point, func(input hook.Input) hook.Result {
		s.Seen = append(s.Seen, input)
		return hook.Result{}
	})
}

// Tools names the tools of the calls that it saw, with spaces between.
func (s *Spy) Tools() string {
	var names []string
	for _, input := range s.Seen {
		names = append(names, input.Call.Name)
	}
	return strings.Join(names, " ")
}

// Hooked is the options that have only these hooks.
func Hooked(hooks ...hook.Hook) Options { return Options{Hooks: hooks} }

// In sets the mode.
func (o Options) In(mode permissions.Mode) Options {
	o.Mode = mode
	return o
}

// With adds tools.
func (o Options) With(more ...tools.Tool) Options {
	o.Tools = append(o.Tools, more...)
	return o
}

// Rules makes a rule of each pattern.
func Rules(patterns ...string) (rules []permissions.Rule) {
	for _, pattern := range patterns {
		rules = append(rules, permissions.Rule{Pattern: pattern, Source: "rc.lua:2"})
	}
	return rules
}

// JSON encodes a value, which must have a JSON form.
func JSON(value any) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}
