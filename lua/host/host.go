// Package host gives Lua sh, json, fs, env and cwd. They are the user's own
// code, and pass no gate.
package host

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/paths"
	"agentrc/lua/vm"
)

type host struct{ *vm.VM }

// Install sets the host globals.
func Install(v *vm.VM, L *lua.LState) {
	h := host{v}
	L.SetGlobal("sh", h.shTable(L))
	L.SetGlobal("json", jsonTable(L))
	L.SetGlobal("fs", h.fsTable(L))
	L.SetGlobal("http", h.httpTable(L))
	L.SetGlobal("env", h.envTable(L))
	L.SetGlobal("cwd", L.NewFunction(func(L *lua.LState) int {
		L.Push(lua.LString(v.CwdOf(L)))
		return 1
	}))
}

// abs resolves a path from Lua. A leading ~ is the home folder.
func (h host) abs(c call, path string) string {
	home, _ := h.Getenv("HOME")
	if home == "" && strings.HasPrefix(path+"/", "~/") {
		c.fail("cannot find %s, since HOME is not set", path)
	}
	return paths.Abs(h.Dir(c.LState), home, path)
}

// envTable holds nothing itself, so that it agrees with os.getenv and no key
// ends up in a dump of the globals.
func (h host) envTable(L *lua.LState) *lua.LTable {
	env, metatable := L.CreateTable(0, 0), L.CreateTable(0, 2)
	env.Metatable = metatable
	metatable.RawSetString("__index", function(L, "env", func(c call) lua.LValue {
		if value, ok := h.Getenv(c.text("the name", c.Get(2))); ok {
			return lua.LString(value)
		}
		return lua.LNil
	}))
	metatable.RawSetString("__newindex", function(L, "env", func(c call) lua.LValue {
		name := c.text("the name", c.Get(2))
		c.check(h.Setenv(name, c.text(name, c.Get(3))))
		return nil
	}))
	return env
}
