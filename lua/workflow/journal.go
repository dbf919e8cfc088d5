// Package workflow runs a Lua script whose host calls are journalled in the
// session's log, so that a run that was killed goes on without repeating them.
package workflow

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/event"
)

// journal is what earlier runs did. It does not change during this one.
type journal struct {
	agent *agent.Agent
	// stop ends the run, whatever pcall or branch it is in.
	stop  context.CancelCauseFunc
	steps map[string]event.Step
	// reached holds, for each branch, the number of its last call.
	reached map[string]int
	// subagents holds the events of the subagent that each step started.
	subagents map[string][]event.Event
}

func readJournal(past []event.Event) *journal {
	j := &journal{steps: map[string]event.Step{}, reached: map[string]int{}, subagents: map[string][]event.Event{}}
	for _, ev := range past {
		if step, ok := ev.Data.(event.Step); ok {
			j.steps[step.ID] = step
			branch := step.ID[:strings.LastIndexByte(step.ID, '.')+1]
			number, _ := strconv.Atoi(step.ID[len(branch):])
			j.reached[branch] = max(j.reached[branch], number)
		} else if ev.Agent != "" {
			j.subagents[ev.Agent] = append(j.subagents[ev.Agent], ev)
		}
	}
	return j
}

// cursor counts the calls of the script itself, or of one branch of a map.
// Only code that holds the Lua lock touches it.
type cursor struct {
	*journal
	parent *cursor
	// branch starts the ids of its calls.
	branch string
	number int
	// busy is set during a call. What hooks and tools call meanwhile is part of
	// that call: they will not run again if it is replayed.
	busy bool
	// unclaimed: the call in progress may start a subagent under its own id.
	unclaimed bool
}

type cursorKey struct{}

func cursorOf(L *lua.LState) *cursor {
	c, _ := L.Context().Value(cursorKey{}).(*cursor)
	return c
}

func (c *cursor) id() string { return c.branch + strconv.Itoa(c.number) }

// movedOn reports whether an earlier run made a later call, which may have
// depended on how the present one ended.
func (c *cursor) movedOn() bool {
	return c != nil && (c.reached[c.branch] > c.number || c.parent.movedOn())
}

// Claim returns the id under which the running call should start its subagent,
// and what that subagent did in earlier runs. Outside a workflow the id is empty.
func Claim(L *lua.LState) (id string, past []event.Event) {
	c := cursorOf(L)
	if c == nil || !c.unclaimed {
		return "", nil
	}
	c.unclaimed = false
	return c.id(), c.subagents[c.id()]
}

// Branches gives each branch of the map that is being called a journal of its
// own, and reports their progress. Outside a workflow both functions are nil.
func Branches(L *lua.LState, name string) (branch func(context.Context, int) context.Context, done func(int, error)) {
	c := cursorOf(L)
	list, ok := L.Get(1).(*lua.LTable)
	if c == nil || c.busy || !ok {
		return nil, nil
	}
	c.advance(L)
	id, total := c.id(), list.Len()
	step := event.Step{ID: id, Name: name}
	if _, seen := c.recall(L, step); !seen {
		c.record(L, step)
	}
	var ended atomic.Int64
	branch = func(ctx context.Context, index int) context.Context {
		inner := &cursor{journal: c.journal, parent: c, branch: fmt.Sprintf("%s/%d.", id, index)}
		return context.WithValue(ctx, cursorKey{}, inner)
	}
	ctx := L.Context()
	done = func(index int, err error) {
		outcome := "done"
		if err != nil {
			outcome = "failed: " + err.Error()
		}
		if ctx.Err() == nil {
			c.report(fmt.Sprintf("%s/%d", id, index), fmt.Sprintf("%s (%d of %d)", outcome, ended.Add(1), total))
		}
	}
	return branch, done
}

func (j *journal) report(id, text string) {
	if _, total := j.agent.Recorder().Meter().Usage(); total.Cost > 0 {
		text += fmt.Sprintf(" · $%.4f so far", total.Cost)
	}
	j.agent.Recorder().Notify("[" + id + "] " + text)
}
