package api

import (
	"encoding/json"
	"path/filepath"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
)

// storeValues is the content of an isolated agent.store.
type storeValues = map[string]json.RawMessage

// isolatedKey names the entry of Lua's registry that IsolateStore sets.
const isolatedKey = "agent.store"

// IsolateStore gives the state an empty agent.store in memory, in the place of the workspace's.
func IsolateStore(L *lua.LState) {
	L.G.Registry.RawSetString(isolatedKey, &lua.LUserData{Value: storeValues{}, Metatable: lua.LNil})
}

// isolatedStore is nil for a state that uses the workspace's store.
func isolatedStore(L *lua.LState) storeValues {
	if data, ok := L.G.Registry.RawGetString(isolatedKey).(*lua.LUserData); ok {
		return data.Value.(storeValues)
	}
	return nil
}

func openStore(dirs paths.Dirs) *statefile.Map {
	return &statefile.Map{Path: filepath.Join(dirs.StateDir(), "store.json")}
}

func (a api) storeGet(c *luaarg.Call) int {
	key := c.Text("the key", c.L.Get(1))
	isolated := isolatedStore(c.L)
	value := isolated[key]
	if isolated == nil {
		var err error
		value, err = a.store.Get(key)
		c.Check(err)
	}
	if value == nil {
		return c.Push(c.L.Get(2))
	}
	return c.PushJSON(value)
}

// storeSet keeps the Lua lock, so that a get and a set with nothing between them are one step.
func (a api) storeSet(c *luaarg.Call) int {
	key := c.Text("the key", c.L.Get(1))
	var value json.RawMessage
	if c.L.Get(2) != lua.LNil {
		var err error
		value, err = host.ToJSON(c.L, c.L.Get(2))
		c.Check(err)
	}
	dryRun := vm.SkipInDryRun(c.L, "store "+key)
	if isolated := isolatedStore(c.L); isolated != nil {
		isolated[key] = value
	} else if !dryRun {
		c.Check(a.store.Set(key, value))
	}
	return 0
}
