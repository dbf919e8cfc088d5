package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"agentrc/agent/hook"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

// Hooks are mostly written for the basic tools, so a call that does their work is shown as one of them too.

type commandLine struct {
	Command string `json:"command"`
	Cwd     string `json:"cwd,omitempty"`
}

// commandInput shows another tool's command line as a call of execute_command.
func commandInput(prepared preparedCall) hook.Input {
	input, effects := prepared.hookInput(hook.BeforeToolUse), prepared.action.Effects
	input.Call.Name = tools.CommandTool
	input.Call.Args = string(text.JSON(commandLine{effects.Command, effects.Dir}))
	return input
}

// withCommandLine carries a hook's rewrite of that call over to the real arguments.
func withCommandLine(original, rewritten string) (string, error) {
	var line commandLine
	var args tools.Args
	err := errors.Join(json.Unmarshal([]byte(rewritten), &line), json.Unmarshal([]byte(original), &args))
	if err != nil {
		return "", err
	}
	tools.Set(args, "command", line.Command)
	if line.Cwd != "" {
		tools.Set(args, "cwd", line.Cwd)
	}
	return string(args.JSON()), nil
}

// withFolder keeps a command in its folder if a hook's rewrite names none, as in rewrite { command = ... }.
func withFolder(before preparedCall, rewritten string) string {
	var args tools.Args
	dir := before.action.Effects.Dir
	if dir == "" || json.Unmarshal([]byte(rewritten), &args) != nil || args == nil || args["cwd"] != nil {
		return rewritten
	}
	tools.Set(args, "cwd", dir)
	return string(args.JSON())
}

// fileEdits shows a change to several files as calls of the tools that change one. Guards see a file
// that comes or goes as an edit too. Afterwards each is shown once, so no formatter is sent to one that is gone.
func fileEdits(env *tools.Env, prepared preparedCall, at hook.Event) (inputs []hook.Input) {
	// agent.apply brings in edits that the hooks saw when a subagent made them.
	if prepared.action.Edits == nil || prepared.call.Tool != nil {
		return nil
	}
	for _, edit := range prepared.action.Edits() {
		touched := []string{edit.Path}
		showAs := func(tool string, args json.RawMessage) {
			call := prepared.call
			call.Name, call.Args = tool, string(args)
			effects := permissions.Effects{Writes: touched}
			inputs = append(inputs, hook.Input{Event: at, Call: call, Paths: touched, Effects: effects, Synthetic: true})
		}
		edit.Path = strings.TrimPrefix(edit.Path, env.Dir+"/") // as a model would name it
		if at == hook.BeforeToolUse || !edit.Creates && !edit.Deletes {
			showAs(tools.EditTool, text.JSON(edit))
		}
		switch {
		case edit.Creates:
			showAs(tools.WriteTool, text.JSON(map[string]string{"path": edit.Path, "content": edit.New}))
		case edit.Deletes:
			showAs(tools.DeleteTool, text.JSON(map[string]string{"path": edit.Path}))
		}
	}
	return inputs
}

// listedEdits shows each of the edits of one edit_file as a call of its own.
func listedEdits(prepared preparedCall) (inputs []hook.Input) {
	list, isList := editList(prepared.call)
	if !isList {
		return nil
	}
	input := prepared.hookInput(hook.BeforeToolUse)
	input.Synthetic = true
	for _, edit := range list.Edits {
		edit.Path = list.Path
		input.Call.Args = string(text.JSON(edit))
		inputs = append(inputs, input)
	}
	return inputs
}

// sameArgs reports whether a rewrite leaves the arguments that were shown as they are.
func sameArgs(shown, rewritten string) bool {
	var was, now tools.Args
	if json.Unmarshal([]byte(shown), &was) != nil || json.Unmarshal([]byte(rewritten), &now) != nil {
		return false
	}
	for name, value := range was {
		if !sameValue(value, now[name]) {
			return false
		}
	}
	return true
}

// sameValue compares strings however they are escaped.
func sameValue(a, b json.RawMessage) bool {
	var x, y string
	return bytes.Equal(a, b) || json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && x == y
}

// editCall is the arguments of edit_file, or one of its edits.
type editCall struct {
	Path       string     `json:"path"`
	Old        string     `json:"old_string"`
	New        string     `json:"new_string"`
	ReplaceAll bool       `json:"replace_all,omitempty"`
	Edits      []editCall `json:"edits,omitempty"`
}

// editList gives the arguments of a call of edit_file that has a list of edits.
func editList(call tools.Call) (args editCall, isList bool) {
	if call.Name != tools.EditTool || call.Tool != nil {
		return editCall{}, false
	}
	err := json.Unmarshal([]byte(call.Args), &args)
	return args, err == nil && len(args.Edits) > 0
}

// joinedEdits gives the strings of all the edits of a list, one below the other.
func joinedEdits(call tools.Call) tools.Args {
	list, isList := editList(call)
	if !isList {
		return nil
	}
	var removed, added []string
	for _, edit := range list.Edits {
		removed, added = append(removed, edit.Old), append(added, edit.New)
	}
	return tools.Args{
		"old_string": text.JSON(strings.Join(removed, "\n")),
		"new_string": text.JSON(strings.Join(added, "\n")),
	}
}

// withJoinedEdits gives a list of edits an old_string and a new_string, on which a hook for edit_file may count.
func withJoinedEdits(call tools.Call) tools.Call {
	args := joinedEdits(call)
	if args != nil && json.Unmarshal([]byte(call.Args), &args) == nil {
		call.Args = string(args.JSON())
	}
	return call
}

// withoutJoinedEdits takes them out of a hook's rewrite. If the hook changed them they stay, and the tool refuses.
func withoutJoinedEdits(call tools.Call, rewritten string) string {
	joined := joinedEdits(call)
	var args tools.Args
	if joined == nil || json.Unmarshal([]byte(rewritten), &args) != nil || args["edits"] == nil {
		return rewritten
	}
	for name, value := range joined {
		if sameValue(value, args[name]) {
			delete(args, name)
		}
	}
	return string(args.JSON())
}
