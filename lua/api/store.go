package api

import (
	"encoding/json"
	"path/filepath"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/statefile"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
)

const storeVersion = 1

// storeValues is the content of agent.store.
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

func (a api) storeFile() statefile.File[storeValues] {
	path := filepath.Join(a.options.Dirs.StateDir(), "store.json")
	return statefile.File[storeValues]{Path: path, Version: storeVersion}
}

func (a api) storeGet(c *luaarg.Call) int {
	key := c.Text("the key", c.L.Get(1))
	values := isolatedStore(c.L)
	if values == nil {
		var err error
		values, err = a.storeFile().Read()
		c.Check(err)
	}
	if values[key] == nil {
		return c.Push(c.L.Get(2))
	}
	return c.PushJSON(values[key])
}

// storeSet keeps the Lua lock, so that a get and a set with nothing between them are one step.
func (a api) storeSet(c *luaarg.Call) int {
	key := c.Text("the key", c.L.Get(1))
	value, err := host.ToJSON(c.L.Get(2))
	c.Check(err)
	update := func(values *storeValues) error {
		if *values == nil {
			*values = storeValues{}
		}
		if c.L.Get(2) == lua.LNil {
			delete(*values, key)
		} else {
			(*values)[key] = value
		}
		return nil
	}
	dryRun := vm.SkipInDryRun(c.L, "store "+key)
	if isolated := isolatedStore(c.L); isolated != nil {
		c.Check(update(&isolated))
	} else if !dryRun {
		c.Check(a.storeFile().Update(update))
	}
	return 0
}
