package api

import (
	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/internal/luaarg"
)

// promptKey names the entry of Lua's registry that UsePrompt sets.
const promptKey = "agent.ui"

// Prompt is the terminal's input, with the status above it. Where there is none, each method says so.
// They are called with the Lua lock held, so that a loop around one is ended like any other.
type Prompt interface {
	Draft() (string, error)
	ReplaceDraft(text string) error
	// SetStatus removes the status of that name if text is empty.
	SetStatus(name, text string) error
}

// UsePrompt gives the state another prompt than that of its options.
func UsePrompt(L *lua.LState, prompt Prompt) {
	L.G.Registry.RawSetString(promptKey, &lua.LUserData{Value: prompt, Metatable: lua.LNil})
}

func (a api) prompt(c *luaarg.Call) Prompt {
	agentOf(c) // there must be a session
	if data, ok := c.L.G.Registry.RawGetString(promptKey).(*lua.LUserData); ok {
		return data.Value.(Prompt)
	}
	return a.options.Prompt
}

func (a api) uiDraft(c *luaarg.Call) int {
	prompt := a.prompt(c)
	if c.L.GetTop() > 0 {
		return pushOutcome(c, lua.LTrue, prompt.ReplaceDraft(c.Text("the text", c.L.Get(1))))
	}
	draft, err := prompt.Draft()
	return pushOutcome(c, lua.LString(draft), err)
}

func (a api) uiStatus(c *luaarg.Call) int {
	name, text := c.Text("the name", c.L.Get(1)), ""
	if c.L.Get(2) != lua.LNil {
		text = agentOf(c).Env().Launcher.Secrets.Mask(c.Scalar("the text", c.L.Get(2)))
	}
	return pushOutcome(c, lua.LTrue, a.prompt(c).SetStatus(name, text))
}

func pushOutcome(c *luaarg.Call, value lua.LValue, err error) int {
	if err != nil {
		return c.Push(lua.LNil, lua.LString(err.Error()))
	}
	return c.Push(value)
}
