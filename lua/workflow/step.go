package workflow

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/event"
	"agentrc/lua/vm"
)

// callOnce calls a host function, unless an earlier run of the workflow did.
func callOnce(L *lua.LState, function vm.HostFunction) int {
	c := cursorOf(L)
	if c.busy {
		return function.Body(L)
	}
	c.advance(L)
	c.busy, c.unclaimed = true, function.Recovery == vm.Resume
	defer func() { c.busy, c.unclaimed = false, false }()

	step := event.Step{ID: c.id(), Name: function.Name, Args: hashArguments(L)}
	earlier, seen := c.recall(L, step)
	ended := earlier.Results != nil || earlier.Error != ""
	if ended && (!earlier.Failed || c.movedOn()) {
		return c.replay(L, earlier, function)
	}
	cutShort := seen && !ended && !earlier.Failed
	if cutShort && isRisky(L, function) {
		c.refuseToRepeat(L, step)
	}
	return c.perform(L, step, function)
}

func isRisky(L *lua.LState, function vm.HostFunction) bool {
	if function.Harmless != nil && function.Harmless(L) {
		return false
	}
	return function.Recovery == vm.Report
}

// refuseToRepeat raises an error for a call that may have had its effect. It
// records the call as failed, so that one more --continue can run it again.
func (c *cursor) refuseToRepeat(L *lua.LState, step event.Step) {
	step.Failed = true
	place := vm.Where(L) + ": " + step.Name
	if c.movedOn() {
		// The call did end, since the script went on. The run stops, because a script
		// that caught an error here would take another path than the journal's.
		c.record(L, step)
		c.halt(L, fmt.Errorf("%s has run, but its result held a secret and was not kept; "+
			"one more --continue runs it again", place))
	}
	step.Error = place + ": outcome unknown, since it was under way when the run stopped. " +
		"Check what it did; if this error ends the run, --continue then runs it again"
	c.record(L, step)
	c.report(step.ID, step.Error)
	L.Error(lua.LString(step.Error), 0)
}

// advance moves on to the next call. No call begins once the budget has refused a request:
// a later entry in the journal would make --continue replay that refusal instead of trying again.
func (c *cursor) advance(L *lua.LState) {
	if refusal := c.agent.Recorder().Meter().Refusal(); refusal != nil && c.parent == nil {
		c.halt(L, refusal)
	} else if refusal != nil {
		vm.Raise(L, "%v", refusal)
	}
	c.number++
}

// recall finds the call in the journal, and stops the run if another call had its place.
func (c *cursor) recall(L *lua.LState, step event.Step) (earlier event.Step, seen bool) {
	earlier, seen = c.steps[step.ID]
	// The user may have changed a call that failed, unless later calls or a subagent build on it.
	mended := earlier.Failed && !c.movedOn() && c.subagents[step.ID] == nil
	if seen && (earlier.Name != step.Name || earlier.Args != step.Args) && !mended {
		was := earlier.Name
		if was == step.Name {
			was += " with other arguments"
		}
		c.halt(L, fmt.Errorf("%s: call %s is now %s, but the journal has %s; "+
			"the script or its input has changed, so run it without --continue", vm.Where(L), step.ID, step.Name, was))
	}
	return earlier, seen
}

func (c *cursor) replay(L *lua.LState, earlier event.Step, function vm.HostFunction) int {
	if earlier.Error != "" {
		L.Error(lua.LString(earlier.Error), 0)
	}
	if function.Restore != nil {
		function.Restore(L)
	}
	count, err := pushResults(L, earlier.Results)
	if err != nil {
		c.halt(L, fmt.Errorf("call %s in the journal is damaged: %w", earlier.ID, err))
	}
	return count
}

func (c *cursor) perform(L *lua.LState, step event.Step, function vm.HostFunction) int {
	c.record(L, step)
	secrets := &c.agent.Env().Launcher.Secrets
	defer func() {
		raised := recover()
		// A call that was interrupted has no outcome.
		if failure, ok := raised.(*lua.ApiError); ok && L.Context().Err() == nil {
			step.Error, step.Failed = secrets.Mask(failure.Object.String()), true
			c.record(L, step)
		}
		if raised != nil {
			panic(raised)
		}
	}()
	count := function.Body(L)

	results, err := encodeResults(L, count)
	// A result that holds a secret is not kept, so the next run sees the call as cut short.
	if text := canonicalText(L, count, &vm.Meter{}); err == nil && secrets.Mask(text) == text {
		step.Results = results
		step.Failed = function.Failed != nil && function.Failed(L.Get(-count))
		c.record(L, step)
	}
	if function.Recovery == vm.Resume && c.parent == nil {
		c.report(step.ID, step.Name+" has ended")
	}
	return count
}

func (c *cursor) record(L *lua.LState, step event.Step) {
	if err := c.agent.Recorder().Record(step); err != nil {
		c.halt(L, err)
	}
}

func (c *cursor) halt(L *lua.LState, err error) {
	c.stop(err)
	L.Error(lua.LString(err.Error()), 0)
}

func hashArguments(L *lua.LState) string {
	sum := sha256.Sum256([]byte(canonicalText(L, L.GetTop(), &vm.Meter{L: L})))
	return hex.EncodeToString(sum[:12])
}
