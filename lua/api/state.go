package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/event"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
)

// maxStateValue bounds a value, since the log keeps each version of it.
const maxStateValue = 1 << 20

func stateGet(c *luaarg.Call) int {
	key := c.Text("the key", c.L.Get(1))
	value := agentOf(c).Main().Recorder().Conversation().State(key)
	if value == "" {
		return c.Push(c.L.Get(2))
	}
	return c.PushJSON(json.RawMessage(value))
}

// stateSet keeps the Lua lock, so that a get and a set with nothing between them are one step.
func stateSet(c *luaarg.Call) int {
	state, main := event.State{Key: c.Text("the key", c.L.Get(1))}, agentOf(c).Main()
	var err error
	if c.L.Get(2) != lua.LNil {
		state.Value, err = host.ToJSON(c.L, c.L.Get(2))
		c.Check(err)
	}
	stored := state.Key + " " + string(state.Value)
	switch {
	case len(stored) > maxStateValue:
		c.Fail("the value is over %d MiB", maxStateValue>>20)
	case main.Env().Launcher.Secrets.Mask(stored) != stored:
		c.Fail("the value holds a secret, which the session's log must not")
	case main.Recorder().Conversation().State(state.Key) != string(state.Value):
		_, err = main.Recorder().Store(state)
		c.Check(err)
	}
	return 0
}

func note(c *luaarg.Call) int {
	f := c.Options(2, reference.NoteOptions.Keys()...)
	topic, named := f.Get("pin").(lua.LString)
	pinned, said, acting := named || f.Flag("pin"), messageText(c), agentOf(c)
	record := event.Note{Text: acting.Env().Launcher.Secrets.Mask(said)}
	if pinned {
		// With no topic, the same text is still pinned only once.
		record.Pin = "note:" + cmp.Or(string(topic), fmt.Sprintf("%.8x", sha256.Sum256([]byte(record.Text))))
	}
	c.Check(acting.Recorder().Record(record))
	return 0
}
