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
	"agentrc/permissions"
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
		err := b.invoke(ctx, run, []json.RawMessage{argument}, func(L *lua.LState, results []lua.LValue) (err error) {
			result = promptIn(results)
			if !result.Prompt {
				result.Text, err = textOf(L, results)
			}
			return err
		})
		return result, err
	}
	b.cfg.Skills = replace(b.cfg.Skills, skill, func(s config.Skill) string { return s.Name })
}

// promptIn returns what prompt made, if that is the first result, or else the zero value.
func promptIn(results []lua.LValue) (made config.SkillResult) {
	if data, ok := first(results).(*lua.LUserData); ok {
		made, _ = data.Value.(config.SkillResult)
	}
	return made
}

func promptVerb(L *lua.LState) int {
	c := luaarg.NewCall(L, "prompt", nil)
	text := c.Text("the argument", L.Get(1))
	if strings.TrimSpace(text) == "" {
		c.Fail("the text is empty")
	}
	made := config.SkillResult{Text: text, Prompt: true}
	if L.Get(2) != lua.LNil {
		made.Settings = turnSettings(c.Options(2, reference.PromptOptions.Keys()...))
	}
	data := L.NewUserData()
	data.Value = made
	return c.Push(data)
}

func turnSettings(f luaarg.Fields) *config.TurnSettings {
	settings := &config.TurnSettings{Model: f.String("model")}
	if f.Has("tools") {
		settings.Tools = append([]permissions.Rule{}, readRules(f.Mixed(f.Subtable("tools")), nil)...)
	}
	settings.AllowCommands = readAllowed(f.Mixed(f.Subtable("allow_commands"), reference.Commands.Keys()...))
	return settings
}
