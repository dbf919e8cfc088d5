package dsl

import (
	"cmp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/hook"
	"agentrc/lua/host"
	"agentrc/permissions"
	"agentrc/permissions/shell"
)

func (b *Builder) hookArguments(L *lua.LState, input hook.Input) ([]lua.LValue, error) {
	text := lua.LString(input.Text)
	switch {
	case input.Event == hook.BeforeCompact:
		messages, err := host.FromJSON(L, input.Details)
		return []lua.LValue{messages, tableWith(L, "focus", input.Text)}, err
	case input.Details != nil:
		details, err := host.FromJSON(L, input.Details)
		return []lua.LValue{details}, err
	case input.Event == hook.UserPromptSubmit:
		return []lua.LValue{text, tableWith(L, "origin", string(input.Sender))}, nil
	case input.Event == hook.BeforeStop:
		return []lua.LValue{text}, nil
	}
	name, call := lua.LString(input.Call.Name), b.callTable(L, input)
	args, err := host.FromJSON(L, []byte(input.Call.Args))
	switch input.Event {
	case hook.PermissionRequest:
		call.RawSetString("routine", lua.LBool(input.Routine))
		return []lua.LValue{name, args, text, call}, err
	case hook.AfterToolUse:
		call.RawSetString("ok", lua.LBool(!input.Result.Failed))
		return []lua.LValue{name, args, lua.LString(input.Result.Text), call}, err
	default:
		return []lua.LValue{name, args, call}, err
	}
}

// callTable makes an agent.Call.
func (b *Builder) callTable(L *lua.LState, input hook.Input) *lua.LTable {
	call := tableWith(L, "id", input.Call.ID)
	call.RawSetString("origin", lua.LString(input.Call.Origin))
	call.RawSetString("paths", listOf(L, input.Paths))
	line, commands := b.parseCommand(input.Effects), L.NewTable()
	for _, command := range line.Commands {
		commands.Append(commandTable(L, command))
	}
	call.RawSetString("commands", commands)
	if line.Unclear != "" {
		call.RawSetString("unclear", lua.LString(line.Unclear))
	}
	return call
}

// parseCommand reads a call's command line as the rules do.
func (b *Builder) parseCommand(effects permissions.Effects) *shell.Line {
	if effects.Command == "" {
		return &shell.Line{}
	}
	line, err := shell.Parse(effects.Command, cmp.Or(effects.Dir, b.options.Dirs.Dir), b.options.Dirs.Home)
	if err != nil {
		return &shell.Line{Unclear: err.Error()}
	}
	return line
}

func commandTable(L *lua.LState, command *shell.Command) *lua.LTable {
	var words []string
	for _, word := range command.Words {
		words = append(words, word.Text)
	}
	table := tableWith(L, "name", command.Name())
	table.RawSetString("args", listOf(L, words[1:]))
	table.RawSetString("text", lua.LString(strings.Join(words, " ")))
	table.RawSetString("known", lua.LBool(command.Known()))
	if subcommand := command.Subcommand(); subcommand != "" {
		table.RawSetString("subcommand", lua.LString(subcommand))
	}
	return table
}

// tableWith leaves the key out if value is empty.
func tableWith(L *lua.LState, key, value string) *lua.LTable {
	table := L.NewTable()
	if value != "" {
		table.RawSetString(key, lua.LString(value))
	}
	return table
}

func listOf(L *lua.LState, texts []string) *lua.LTable {
	list := L.CreateTable(len(texts), 0)
	for _, text := range texts {
		list.Append(lua.LString(text))
	}
	return list
}
