package dsl

import (
	"context"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/hook"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
	"agentrc/tools"
)

func (b *Builder) wrapTool(c *luaarg.Call) int {
	name, function := c.Text("the tool's name", c.L.Get(1)), c.Function("the wrapper", c.L.Get(2))
	checkToolName(c, name)
	wrapper := hook.Wrapper{Tool: name, Source: c.Where}
	wrapper.Run = func(ctx context.Context, call hook.Input, next func(string) tools.Result) (tools.Result, error) {
		var result tools.Result
		err := b.do(ctx, func(L *lua.LState) error {
			args, err := host.FromJSON(L, []byte(call.Call.Args))
			if err != nil {
				return err
			}
			original, err := b.nextFunction(L, args, call.Call.Args, next)
			if err != nil {
				return err
			}
			results, err := b.vm.Call(L, function, args, b.callTable(L, call), original)
			if err != nil {
				return err
			}
			if len(results) == 0 {
				return fmt.Errorf("%s: the wrapper returned nothing; return what next gives, or a result", c.Where)
			}
			result, err = resultOf(L, results)
			return err
		})
		return result, err
	}
	b.cfg.Wrappers = append(b.cfg.Wrappers, wrapper)
	return 0
}

// nextFunction gives next to Lua. args is the table that was made of the JSON given.
func (b *Builder) nextFunction(
	L *lua.LState, args lua.LValue, given string, next func(string) tools.Result,
) (*lua.LFunction, error) {
	// The way through Lua drops nulls and rounds large numbers, which is no change of the wrapper's.
	untouched, err := host.ToJSON(L, args)
	return L.NewFunction(func(L *lua.LState) int {
		c := luaarg.NewCall(L, "next", b.options.Lines)
		passed, err := host.ToJSON(L, c.Table("the argument", L.Get(1)))
		c.Check(err)
		wanted := string(passed)
		if wanted == string(untouched) {
			wanted = given
		}
		var result tools.Result
		b.vm.Unlocked(func() { result = next(wanted) })
		vm.CheckContext(L)
		return c.PushResult(result)
	}), err
}
