package dsl

import (
	"context"
	"encoding/json"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/text"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
)

func (b *Builder) skill(c *call, name string, table *lua.LTable) {
	f := c.fields(table, reference.Skill.Keys()...)
	if name == "" || strings.ContainsAny(name, "/ \t\n") {
		c.fail("the name must be one word with no slash")
	}
	run := c.atKey("run").function("run", f.get("run"))
	skill := config.Skill{Name: name, Description: f.string("description"), Source: c.where}
	skill.Run = func(ctx context.Context, args string) (config.SkillResult, error) {
		var result config.SkillResult
		argument := text.JSON(struct {
			Args string   `json:"args"`
			Argv []string `json:"argv"`
		}{args, append([]string{}, text.Words(args)...)})
		err := b.invoke(ctx, run, []json.RawMessage{argument}, func(results []lua.LValue) (err error) {
			if result.Text, result.Prompt = promptIn(results); !result.Prompt {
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
	c := &call{L: L, label: "prompt", where: vm.Where(L)}
	text := c.text("the argument", L.Get(1))
	if strings.TrimSpace(text) == "" {
		c.fail("the text is empty")
	}
	data := L.NewUserData()
	data.Value = promptText(text)
	L.Push(data)
	return 1
}
