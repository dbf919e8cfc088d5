package vm

import (
	"maps"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Recovery says what a continued workflow does with a call that was under way when the run stopped.
type Recovery int

const (
	// Report raises "outcome unknown", since the call may have had its effect.
	Report Recovery = iota
	// Repeat makes the call again, since doing it twice does no harm.
	Repeat
	// Resume lets the subagent that the call started go on from its log.
	Resume
)

// Journaling says how a workflow's journal treats a host function. Its zero
// value is the most careful: the call is recorded, and never repeated unasked.
type Journaling struct {
	// Skip keeps the function out of the journal, so that it is called in every run.
	Skip     bool
	Recovery Recovery
	// Harmless, if set, reports whether the call that L is making can be repeated, whatever Recovery says.
	Harmless func(L *lua.LState) bool
	// Failed, if set, reports whether a call failed although it raised no error. Such a call is tried again.
	Failed func(firstResult lua.LValue) bool
	// Restore, if set, is called with the arguments of a call whose results come
	// from the journal. It brings back what those results refer to.
	Restore func(L *lua.LState)
}

// The usual kinds of Journaling.
var (
	NotJournalled = Journaling{Skip: true}
	Repeatable    = Journaling{Recovery: Repeat}
	Risky         = Journaling{Recovery: Report}
)

// HostFunction is a Go function that is given to Lua.
type HostFunction struct {
	// Name is how Lua writes it, such as "fs.read". Journals store it, so it must not change.
	Name string
	Journaling
	Body lua.LGFunction
}

// Declare returns body as a host function, whose calls go through the journal of the caller's Scope.
func (v *VM) Declare(name string, journaling Journaling, body lua.LGFunction) lua.LGFunction {
	v.declared[name] = journaling
	if journaling.Skip {
		return body
	}
	function := HostFunction{name, journaling, body}
	return func(L *lua.LState) int {
		if journal := ScopeOf(L.Context()).Journal; journal != nil {
			return journal(L, function)
		}
		return body(L)
	}
}

// Define declares a host function and stores it under its name, making the tables on the way.
func (v *VM) Define(name string, journaling Journaling, body lua.LGFunction) {
	keys := strings.Split(name, ".")
	last := len(keys) - 1
	table := v.root.G.Global
	for _, key := range keys[:last] {
		inner, exists := table.RawGetString(key).(*lua.LTable)
		if !exists {
			inner = v.root.CreateTable(0, 1)
			table.RawSetString(key, inner)
		}
		table = inner
	}
	table.RawSetString(keys[last], v.root.NewFunction(v.Declare(name, journaling, body)))
}

// Declared returns the host functions by name.
func (v *VM) Declared() map[string]Journaling { return maps.Clone(v.declared) }
