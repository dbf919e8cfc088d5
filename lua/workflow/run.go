package workflow

import (
	"context"
	"errors"
	"io"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/lua/caller"
	"agentrc/lua/vm"
)

// Script is a workflow to run.
type Script struct {
	// Name is the file's path as messages show it.
	Name   string
	Source []byte
	Args   []string
	// Stdout takes what the script prints.
	Stdout io.Writer
	// Past is the log of the run to go on with.
	Past []event.Event
}

// SyntaxError is a script that could not be compiled.
type SyntaxError struct{ error }

// Run runs a script for the agent a.
func Run(ctx context.Context, state *vm.VM, a *agent.Agent, script Script) error {
	j := readJournal(script.Past)
	ctx, j.stop = context.WithCancelCause(caller.With(ctx, a))
	defer j.stop(nil)
	j.agent = a
	ctx = context.WithValue(ctx, cursorKey{}, &cursor{journal: j})
	ctx = vm.WithScope(ctx, func(scope *vm.Scope) { scope.Stdout, scope.Journal = script.Stdout, callOnce })
	defer a.Recorder().BeginScript("agent run " + script.Name)()

	err := state.Do(ctx, func(L *lua.LState) error {
		chunk, err := state.Load(L, script.Name, script.Source)
		if err != nil {
			return SyntaxError{err}
		}
		table, args := L.NewTable(), make([]lua.LValue, len(script.Args))
		table.RawSetInt(0, lua.LString(script.Name))
		for i, arg := range script.Args {
			args[i] = lua.LString(arg)
			table.Append(args[i])
		}
		L.SetGlobal("arg", table)
		_, err = state.Call(L, chunk, args...)
		return err
	})
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	dropDelivered(a, script.Past)
	return vm.Traced(err)
}

// dropDelivered takes out of the queue what agent.send delivered in an earlier run.
func dropDelivered(a *agent.Agent, past []event.Event) {
	inbox, answered := a.Inbox().Take(), true
	for _, ev := range past {
		if ev.Agent != "" {
			continue
		}
		switch data := ev.Data.(type) {
		case event.Prompt:
			answered = false
			if !data.Automatic && len(inbox) > 0 {
				inbox = inbox[1:]
			}
		case event.Reply:
			answered = len(data.Message.Calls()) == 0
		}
	}
	if !answered {
		a.Inbox().Send(agent.Message{Text: "The run was stopped and is continued. Go on.", Automatic: true})
	}
	for _, message := range inbox {
		a.Inbox().Send(message)
	}
}
