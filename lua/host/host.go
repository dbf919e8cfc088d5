// Package host gives Lua sh, json, fs, re, http, env and cwd. They are the user's own
// code, and pass no gate.
package host

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/paths"
	"agentrc/lua/vm"
)

type host struct{ *vm.VM }

// Install sets the host globals. A test holds them to their entries in lua/reference.
func Install(v *vm.VM, L *lua.LState) {
	h := host{v}
	L.SetGlobal("sh", h.callable(L, "sh", vm.Risky, h.sh))
	h.define("sh.try", vm.Risky, h.shTry)
	h.define("json.array", vm.NotJournalled, jsonArray)
	h.define("json.decode", vm.NotJournalled, jsonDecode)
	h.define("json.encode", vm.NotJournalled, jsonEncode)
	L.SetField(L.GetGlobal("json"), "null", null(L))
	h.define("fs.exists", vm.Repeatable, h.exists)
	h.define("fs.glob", vm.Repeatable, h.glob)
	h.define("fs.match", vm.NotJournalled, h.matchPath)
	h.define("fs.read", vm.Repeatable, h.read)
	h.define("fs.write", vm.Repeatable, h.write)
	h.define("http.get", vm.Repeatable, h.get)
	h.define("http.post", vm.Risky, h.post)
	h.Define("re.match", vm.NotJournalled, matchExpression)
	L.SetGlobal("env", h.envTable(L))
	h.define("cwd", vm.NotJournalled, h.cwd)
}

func (h host) define(name string, journaling vm.Journaling, body func(call) lua.LValue) {
	h.Define(name, journaling, adapt(name, body))
}

// callable returns a table that can be called as a function, and can hold others.
func (h host) callable(L *lua.LState, name string, journaling vm.Journaling, body func(call) lua.LValue) *lua.LTable {
	function := h.Declare(name, journaling, adapt(name, func(c call) lua.LValue {
		c.Remove(1) // the table itself
		return body(c)
	}))
	table, metatable := L.CreateTable(0, 1), L.CreateTable(0, 1)
	metatable.RawSetString("__call", L.NewFunction(function))
	table.Metatable = metatable
	return table
}

func (h host) cwd(c call) lua.LValue { return lua.LString(h.CwdOf(c.LState)) }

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
	metatable.RawSetString("__index", L.NewFunction(adapt("env", func(c call) lua.LValue {
		if value, ok := h.Getenv(c.text("the name", c.Get(2))); ok {
			return lua.LString(value)
		}
		return lua.LNil
	})))
	metatable.RawSetString("__newindex", L.NewFunction(adapt("env", func(c call) lua.LValue {
		name := c.text("the name", c.Get(2))
		c.check(h.Setenv(name, c.text(name, c.Get(3))))
		return nil
	})))
	return env
}
