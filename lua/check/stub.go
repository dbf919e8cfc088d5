package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/gate"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/tools"
)

// resultOf reads an outcome as a Lua tool gives it: a string, a table for JSON, or nil and a reason.
func resultOf(L *lua.LState, values ...lua.LValue) (tools.Result, error) {
	values = append(values, lua.LNil, lua.LNil)
	value := values[0]
	switch {
	case lua.LVIsFalse(value) && values[1] != lua.LNil:
		return tools.Failure(values[1].String()), nil
	case value.Type() == lua.LTString:
		return tools.Text(value.String()), nil
	case value.Type() == lua.LTTable:
		encoded, err := host.ToJSON(L, value)
		return tools.Text(string(encoded)), err
	default:
		return tools.Result{}, fmt.Errorf("the result must be a string, a table, or nil and a reason, not %s", show(value))
	}
}

type commandStub struct {
	pattern string
	result  tools.Result
}

func (s commandStub) matches(line string) bool {
	prefix, open := strings.CutSuffix(s.pattern, " *")
	return line == s.pattern || open && strings.HasPrefix(line+" ", prefix+" ")
}

func (t *testRun) stubCommand(c call) int {
	pattern := c.text("the command", c.Get(1))
	result, err := resultOf(c.LState, c.Get(2), c.Get(3))
	c.check(err)
	t.commands = append(t.commands, commandStub{pattern, result})
	return 0
}

// command answers for a command of the user's Lua. The latest stub wins.
func (t *testRun) command(line string) (string, error) {
	t.effects.Add("run " + line)
	for _, stub := range slices.Backward(t.commands) {
		switch {
		case !stub.matches(line):
		case stub.result.Failed:
			return "", errors.New(stub.result.Text)
		default:
			return stub.result.Text, nil
		}
	}
	t.unanswered.Add("run " + line)
	return "", nil
}

// change notes a write or a request, or the command of a shell hook, which no stub answers.
func (t *testRun) change(effect string) {
	t.effects.Add(effect)
	if strings.HasPrefix(effect, "run ") {
		t.unanswered.Add(effect)
	}
}

// whyUnknown says why the verdict that was just given cannot be relied on, or returns "".
func (t *testRun) whyUnknown(evaluation gate.Evaluation) string {
	command := t.agent.RestsOn(evaluation, t.atStart.All(), t.unanswered.Take())
	if command == "" {
		return ""
	}
	return "a hook would " + command + "; answer that with stub.sh or, for hooks.json, pass --run-hooks"
}

type toolStub func(args string) tools.Result

func (t *testRun) stubTool(c call) int {
	name := c.text("the tool's name", c.Get(1))
	if !t.exists(c, name) {
		c.check(suggest.Unknown("tool", name, tools.Names(t.agent.Tools(c.Context()).All())))
	}
	var stub toolStub
	if function, ok := c.Get(2).(*lua.LFunction); ok {
		stub = t.computed(name, function)
	} else {
		result, err := resultOf(c.LState, c.Get(2), c.Get(3))
		c.check(err)
		stub = func(string) tools.Result { return result }
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tools[name] = stub
	return 0
}

func (t *testRun) computed(name string, function *lua.LFunction) toolStub {
	return func(args string) (result tools.Result) {
		err := t.loaded.State.Do(t.ctx, func(L *lua.LState) error {
			table, err := host.FromJSON(L, []byte(args))
			if err != nil {
				return err
			}
			values, err := t.loaded.State.Call(L, function, table)
			if err == nil {
				result, err = resultOf(L, values...)
			}
			return err
		})
		if err != nil && t.ctx.Err() == nil {
			t.noteFailure(fmt.Sprintf("the stub of %s failed: %v", name, err))
		}
		return result
	}
}

// result answers for a tool.
func (t *testRun) result(toolCall tools.Call) tools.Result {
	t.mu.Lock()
	stub, inTurn := t.tools[toolCall.Name], t.turn != nil
	t.mu.Unlock()
	// A turn lists its calls itself.
	if !inTurn {
		t.effects.Add("call " + toolCall.Name + " " + toolCall.Args)
	}
	if stub == nil {
		return tools.Text("")
	}
	return stub(toolCall.Args)
}

func (t *testRun) listEffects(c call) int { return c.pushJSON(text.JSON(t.effects.All())) }

// wait lets time pass for the functions of agent.spawn, those of the session_start hooks included.
func (t *testRun) wait(c call) int {
	t.mustBeRunning(c)
	seconds := float64(as[lua.LNumber](c, "the argument", "a number of seconds", c.Get(1)))
	if !(seconds >= 0 && seconds <= 1e9) {
		c.fail("the seconds must be from 0 to 1000000000")
	}
	t.act(c, "", func(context.Context) {})
	c.check(t.clock.Advance(t.loaded.State, c.LState, time.Duration(seconds*float64(time.Second))))
	return 0
}

// runTool runs one of the user's Lua tools, past the gate but with its effects stubbed.
func (t *testRun) runTool(c call) int {
	t.mustBeRunning(c)
	name, args, own := c.text("the tool's name", c.Get(1)), c.arguments(c.Get(2)), t.agent.Config().Tools
	if names := tools.Names(own); !slices.Contains(names, name) {
		c.fail("%v (only a tool written in Lua can be run)", suggest.Unknown("tool", name, names))
	}
	action, _, err := tools.NewRegistry(own...).Prepare(t.agent.Env(), name, name, args)
	c.check(err)
	var result tools.Result
	t.act(c, "", func(ctx context.Context) { result, err = action.Run(ctx, tools.ExecContext{CallID: "run_tool"}) })
	if err != nil {
		result = tools.Failure(err.Error())
	}
	return luaarg.NewCall(c.LState, c.name, nil).PushResult(result)
}
