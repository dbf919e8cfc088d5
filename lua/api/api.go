// Package api defines the global agent, through which the user's Lua drives a running session.
package api

import (
	"context"

	"agentrc/lua/caller"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
	"agentrc/lua/workflow"
)

// Options are what the API needs, beside the agent that the calling code acts for.
type Options struct {
	Dirs paths.Dirs
	// Exit ends the run with a status.
	Exit func(status int)
	// Command carries out a slash command, and returns its text.
	Command func(ctx context.Context, line string) (string, error)
	Prompt  Prompt
	Version string
	Lines   luaarg.Lines
}

type api struct {
	vm      *vm.VM
	options Options
	store   *statefile.Map
}

// Install defines the global agent. A test holds it to its entries in lua/reference.
func Install(v *vm.VM, L *lua.LState, options Options) {
	a := api{v, options, openStore(options.Dirs)}
	a.define("agent.ask", vm.Journaling{Recovery: vm.Resume}, a.ask)
	a.define("agent.aside", vm.Journaling{Recovery: vm.Repeat, Failed: isNil}, a.aside)
	a.define("agent.run", vm.Journaling{Recovery: vm.Resume, Failed: isNotOK, Restore: a.reopenWorktree}, a.run)
	a.define("agent.call", vm.Journaling{Recovery: vm.Report, Failed: isNil, Harmless: onlyReads}, a.callTool)
	a.define("agent.apply", vm.Journaling{Recovery: vm.Report, Failed: isNil}, a.apply)
	a.define("agent.map", vm.NotJournalled, a.mapList) // the calls of its branches are
	a.define("agent.send", vm.NotJournalled, send)
	a.define("agent.note", vm.Repeatable, note)
	a.define("agent.command", vm.Journaling{Recovery: vm.Report, Failed: isNil}, a.command)
	a.define("agent.spawn", vm.NotJournalled, a.spawn)
	a.define("agent.exit", vm.NotJournalled, a.exit)
	a.define("agent.store.get", vm.Repeatable, a.storeGet)
	a.define("agent.store.set", vm.Repeatable, a.storeSet)
	a.define("agent.ui.confirm", vm.Repeatable, a.uiConfirm)
	a.define("agent.ui.select", vm.Repeatable, a.uiSelect)
	a.define("agent.ui.input", vm.Repeatable, a.uiInput)
	a.define("agent.ui.notify", vm.NotJournalled, uiNotify)
	a.define("agent.ui.draft", vm.NotJournalled, a.uiDraft)
	a.define("agent.ui.status", vm.NotJournalled, a.uiStatus)
	a.define("agent.session.get", vm.Repeatable, stateGet)
	a.define("agent.session.set", vm.Repeatable, stateSet)
	a.define("agent.session.messages", vm.NotJournalled, messages)

	global := L.GetGlobal("agent").(*lua.LTable)
	global.RawSetString("version", lua.LString(options.Version))
	a.sealSession(L, global)
}

func (a api) define(name string, journaling vm.Journaling, body func(*luaarg.Call) int) {
	a.vm.Define(name, journaling, a.adapt(name, body))
}

func (a api) adapt(name string, body func(*luaarg.Call) int) lua.LGFunction {
	return func(L *lua.LState) int { return body(luaarg.NewCall(L, name, a.options.Lines)) }
}

// agentOf returns the agent that the calling code acts for.
func agentOf(c *luaarg.Call) *agent.Agent {
	acting := caller.Of(c.L.Context())
	if acting == nil {
		c.Fail("no session is open yet; call it from a hook, tool, skill or workflow")
	}
	return acting
}

// wait does blocking work with the lock released, and raises its error.
func (a api) wait(c *luaarg.Call, work func(context.Context) error) {
	var err error
	ctx := c.L.Context()
	a.vm.Unlocked(func() { err = work(ctx) })
	vm.CheckContext(c.L)
	c.Check(err)
}

func (a api) mapList(c *luaarg.Call) int {
	branch, done := workflow.Branches(c.L, c.Label)
	return host.Map(a.vm, c.L, c.Label, branch, done)
}
