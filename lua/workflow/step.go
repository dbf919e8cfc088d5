package workflow

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/event"
	"agentrc/lua/host"
	"agentrc/lua/vm"
	"agentrc/tools"
)

// kind says what a call that was cut short needs.
type kind int

const (
	repeatable kind = iota // doing it twice does no harm
	delegated              // its subagent goes on from its log
	risky                  // it may have had its effect
	toolCall               // risky, unless the tool only reads
)

// journalled wraps a host function so that, in a workflow, it runs once for all runs.
func journalled(name string, kind kind, function lua.LGFunction) lua.LGFunction {
	return func(L *lua.LState) int {
		c := cursorOf(L)
		if c == nil || c.busy {
			return function(L)
		}
		c.advance(L)
		c.busy, c.unclaimed = true, kind == delegated
		defer func() { c.busy, c.unclaimed, c.replaying = false, false, false }()

		step := event.Step{ID: c.id(), Name: name, Args: hashArguments(L)}
		earlier, seen := c.recall(L, step)
		switch ended := earlier.Results != nil || earlier.Error != ""; {
		case ended && (!earlier.Failed || c.movedOn()):
			return c.replay(L, earlier, function)
		case !seen || ended || earlier.Failed || !c.isRisky(L, kind):
		// It did end, since the script went on. An error in its place would send the script another way for good.
		case c.movedOn():
			step.Failed = true
			c.record(L, step)
			c.halt(L, fmt.Errorf("%s: %s has run, but its result held a secret and was not kept; one more --continue runs it again", vm.Where(L), name))
		default:
			step.Error = fmt.Sprintf("%s: %s: outcome unknown, since it was under way when the run stopped. Check what it did; if this error ends the run, --continue then runs it again", vm.Where(L), name)
			step.Failed = true
			c.record(L, step)
			c.report(step.ID, step.Error)
			L.Error(lua.LString(step.Error), 0)
		}
		return c.perform(L, step, kind, function)
	}
}

func (c *cursor) isRisky(L *lua.LState, kind kind) bool {
	if kind != toolCall {
		return kind == risky
	}
	args, _ := host.ToJSON(L.Get(2))
	return !c.agent.OnlyReads(L.Context(), tools.Call{Name: L.Get(1).String(), Args: string(args)})
}

// advance moves on to the next call. Once the budget has refused a request there
// is none, or the refusal would stand in the journal as a failure that the script accepted.
func (c *cursor) advance(L *lua.LState) {
	if refusal := c.agent.BudgetRefusal(); refusal != nil && c.parent == nil {
		c.halt(L, refusal)
	} else if refusal != nil {
		vm.Raise(L, "%v", refusal)
	}
	c.number++
}

// recall finds the call in the journal, and stops the run if another call had its place.
func (c *cursor) recall(L *lua.LState, step event.Step) (earlier event.Step, seen bool) {
	earlier, seen = c.steps[step.ID]
	// A call that failed may have been mended, unless what it began must be gone on with.
	mended := earlier.Failed && !c.movedOn() && c.subagents[step.ID] == nil
	if seen && (earlier.Name != step.Name || earlier.Args != step.Args) && !mended {
		was := earlier.Name
		if was == step.Name {
			was += " with other arguments"
		}
		c.halt(L, fmt.Errorf("%s: call %s is now %s, but the journal has %s; the script or its input has changed, so run it without --continue", vm.Where(L), step.ID, step.Name, was))
	}
	return earlier, seen
}

func (c *cursor) replay(L *lua.LState, earlier event.Step, function lua.LGFunction) int {
	if earlier.Error != "" {
		L.Error(lua.LString(earlier.Error), 0)
	}
	if earlier.Name == "agent.run" {
		c.replaying = true
		function(L)
	}
	count, err := pushResults(L, earlier.Results)
	if err != nil {
		c.halt(L, fmt.Errorf("call %s in the journal is damaged: %w", earlier.ID, err))
	}
	return count
}

func (c *cursor) perform(L *lua.LState, step event.Step, kind kind, function lua.LGFunction) int {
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
	count := function(L)

	results, err := encodeResults(L, count)
	// What holds a secret is not kept, and so counts as under way.
	if text := spellOut(L, count); err == nil && secrets.Mask(text) == text {
		step.Results = results
		switch report, _ := L.Get(-1).(*lua.LTable); step.Name {
		case "agent.run":
			step.Failed = report.RawGetString("ok") == lua.LFalse
		case "agent.call", "agent.apply":
			step.Failed = L.Get(-count) == lua.LNil
		}
		c.record(L, step)
	}
	if kind == delegated && c.parent == nil {
		c.report(step.ID, step.Name+" has ended")
	}
	return count
}

func (c *cursor) record(L *lua.LState, step event.Step) {
	if err := c.agent.Record(step); err != nil {
		c.halt(L, err)
	}
}

func (c *cursor) halt(L *lua.LState, err error) {
	c.stop(err)
	L.Error(lua.LString(err.Error()), 0)
}

func hashArguments(L *lua.LState) string {
	sum := sha256.Sum256([]byte(spellOut(L, L.GetTop())))
	return hex.EncodeToString(sum[:12])
}
