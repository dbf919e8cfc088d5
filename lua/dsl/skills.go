package dsl

import (
	"context"
	"encoding/json"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/text"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
)

func (b *Builder) skill(c *luaarg.Call, name string, table *lua.LTable) {
	f := c.Fields(table, reference.Skill.Keys()...)
	if name == "" || strings.ContainsAny(name, "/ \t\n") {
		c.Fail("the name must be one word with no slash")
	}
	run := c.AtKey("run").Function("run", f.Get("run"))
	skill := config.Skill{Name: name, Description: f.String("description"), Source: c.Where}
	skill.Run = func(ctx context.Context, args string) (config.SkillResult, error) {
		var result config.SkillResult
		argument := text.JSON(struct {
			Args string   `json:"args"`
			Argv []string `json:"argv"`
		}{args, append([]string{}, text.Words(args)...)})
		err := b.invoke(ctx, run, []json.RawMessage{argument}, func(results []lua.LValue) (err error) {
			result.Text, result.Prompt = promptIn(results)
			if !result.Prompt {
				result.Text, err = textOf(results)
			}
			return err
		})
		return result, err
	}
	b.cfg.Skills = replace(b.cfg.Skills, skill, func(s config.Skill) string { return s.Name })
}

// promptText is what prompt(text) returns.
type promptText string

func promptIn(results []lua.LValue) (string, bool) {
	data, ok := first(results).(*lua.LUserData)
	if !ok {
		return "", false
	}
	text, ok := data.Value.(promptText)
	return string(text), ok
}

func promptVerb(L *lua.LState) int {
	c := luaarg.NewCall(L, "prompt", nil)
	text := c.Text("the argument", L.Get(1))
	if strings.TrimSpace(text) == "" {
		c.Fail("the text is empty")
	}
	data := L.NewUserData()
	data.Value = promptText(text)
	L.Push(data)
	return 1
}
