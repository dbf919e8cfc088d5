package api

import (
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"agentrc/lua/caller"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/subagent"
	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/tools"
	"agentrc/tools/patch"
)

func (a api) callTool(c *luaarg.Call) int {
	name, args := c.Text("the tool's name", c.L.Get(1)), json.RawMessage("{}")
	if c.L.Get(2) != lua.LNil {
		var err error
		args, err = host.ToJSON(c.L, c.Table("the arguments", c.L.Get(2)))
		c.Check(err)
	}
	if name == tools.ExitPlanTool {
		c.Fail("only the model presents a plan")
	}
	dir := c.Options(3, reference.CallOptions.Keys()...).String("cwd")
	return a.throughGate(c, tools.Call{Name: name, Args: string(args)}, dir)
}

func (a api) apply(c *luaarg.Call) int {
	diff, tool := c.Text("the patch", c.L.Get(1)), patch.Tool()
	if strings.TrimSpace(diff) == "" {
		return c.Push(lua.LString("The patch is empty."))
	}
	if !utf8.ValidString(diff) {
		return c.Push(lua.LNil, lua.LString("the patch is not UTF-8, and would be changed on its way through the gate"))
	}
	args := text.JSON(map[string]string{"patch": diff})
	return a.throughGate(c, tools.Call{Name: tool.Spec().Name, Tool: tool, Args: string(args)}, "")
}

// maxCallDepth ends a tool or a skill that calls itself.
const maxCallDepth = 8

type callDepthKey struct{}

// nested is wait for a call of the named tool or command, which may lead back to Lua.
func (a api) nested(c *luaarg.Call, name string, work func(context.Context) error) {
	depth, _ := c.L.Context().Value(callDepthKey{}).(int)
	if depth == maxCallDepth {
		agentOf(c).Recorder().Warnf("%s: %s was not called, since calls nest over %d deep", c.Where, name, depth)
		c.Fail("calls nest over %d deep; does %s call itself?", depth, name)
	}
	a.wait(c, func(ctx context.Context) error { return work(context.WithValue(ctx, callDepthKey{}, depth+1)) })
}

func (a api) throughGate(c *luaarg.Call, toolCall tools.Call, dir string) int {
	acting := agentOf(c)
	toolCall.Origin = tools.FromScript
	var result tools.Result
	a.nested(c, toolCall.Name, func(ctx context.Context) (err error) {
		if dir == "" {
			result, err = acting.Gate().Call(ctx, toolCall)
		} else {
			result, err = subagent.CallIn(ctx, acting, acting.Env().Abs(dir), toolCall)
		}
		return err
	})
	return c.PushResult(result)
}

// onlyReads reports whether the call of agent.call that L is making changes nothing.
func onlyReads(L *lua.LState) bool {
	args, _ := host.ToJSON(L, L.Get(2))
	return caller.Of(L.Context()).Gate().OnlyReads(L.Context(), tools.Call{Name: L.Get(1).String(), Args: string(args)})
}

func isNil(result lua.LValue) bool { return result == lua.LNil }
