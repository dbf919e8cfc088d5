package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/hook"
	"agentrc/internal/match"
	"agentrc/internal/text"
	"agentrc/tools"
)

// Hooks are mostly written for the basic tools, so a call that does their work is shown as one of them too.

// consultAsCommand shows the hooks another tool's command line as a call of
// execute_command too, so that a guard written for that cannot be got round.
func (a *Agent) consultAsCommand(ctx context.Context, j *Judgement, earlier hook.Result, prepare func(string) error) hook.Result {
	type line struct {
		Command string `json:"command"`
		Cwd     string `json:"cwd,omitempty"`
	}
	describe := func() hook.Input {
		input := j.occasion(hook.BeforeToolUse)
		shown := line{j.action.Effects.Command, j.action.Effects.Dir}
		input.Call.Name, input.Call.Args = tools.CommandTool, string(text.JSON(shown))
		return input
	}
	input := describe()
	hookResult := a.consult(ctx, &input, func(rewritten string) error {
		var changed line
		var args map[string]json.RawMessage
		if err := errors.Join(json.Unmarshal([]byte(rewritten), &changed), json.Unmarshal([]byte(j.Call.Args), &args)); err != nil {
			return err
		}
		args["command"], j.Rewritten = text.JSON(changed.Command), true
		if changed.Cwd != "" {
			args["cwd"] = text.JSON(changed.Cwd)
		}
		err := prepare(string(text.JSON(args)))
		input = describe()
		return err
	})
	if hookResult.Deny || hookResult.Confirm {
		return hookResult
	}
	return earlier
}

// standIns shows a change to several files as calls of the tools that change one, if a hook of the user's would see them.
// Guards see a file that comes or goes as an edit too. Afterwards each is shown once, so no formatter is sent to one that is gone.
func (a *Agent) standIns(j Judgement, event hook.Event) (occasions []hook.Input) {
	if event == hook.BeforeToolUse && a.hasOwnHooks(event) {
		occasions = listedEdits(j)
	}
	// agent.apply brings in edits that the hooks saw when a subagent made them.
	if j.action.Edits == nil || j.Call.Tool != nil || !a.hasOwnHooks(event) {
		return occasions
	}
	for _, edit := range j.action.Edits() {
		path := edit.Path
		if relative, below := strings.CutPrefix(path, a.Env().Dir+"/"); below {
			edit.Path = relative // as a model would name it
		}
		showAs := func(tool string, args json.RawMessage) {
			input := hook.Input{Event: event, Call: j.Call, Paths: []string{path}, Writes: []string{path}, Synthetic: true}
			input.Call.Name, input.Call.Args = tool, string(args)
			occasions = append(occasions, input)
		}
		if event == hook.BeforeToolUse || !edit.Creates && !edit.Deletes {
			showAs(tools.EditTool, text.JSON(edit))
		}
		switch {
		case edit.Creates:
			showAs(tools.WriteTool, text.JSON(map[string]string{"path": edit.Path, "content": edit.New}))
		case edit.Deletes:
			showAs(tools.DeleteTool, text.JSON(map[string]string{"path": edit.Path}))
		}
	}
	return occasions
}

// consultAsEdits lets a guard written for those tools deny or confirm any file of the change.
func (a *Agent) consultAsEdits(ctx context.Context, j Judgement, earlier hook.Result) hook.Result {
	for _, input := range a.standIns(j, hook.BeforeToolUse) {
		refusal := "it rewrites the edit, which works only for " + input.Call.Name + " itself; use that tool"
		if j.Call.Name == tools.EditTool {
			refusal = "it rewrites one of the edits; make each in a call of its own"
		}
		hookResult := a.consult(ctx, &input, unchanged(input.Call.Args, refusal))
		if hookResult.Deny {
			return hookResult
		}
		if hookResult.Confirm {
			earlier = hookResult
		}
	}
	return earlier
}

// unchanged takes only a rewrite that leaves the arguments that were shown as they are.
func unchanged(shown, refusal string) func(rewritten string) error {
	return func(rewritten string) error {
		var was, now tools.Args
		err := errors.Join(json.Unmarshal([]byte(shown), &was), json.Unmarshal([]byte(rewritten), &now))
		for name, value := range was {
			if !sameValue(value, now[name]) {
				return errors.New(refusal)
			}
		}
		return err
	}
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

// listedEdits shows each edit of a list as a call of its own.
func listedEdits(j Judgement) (occasions []hook.Input) {
	list, isList := editList(j.Call)
	if !isList {
		return nil
	}
	whole := j.occasion(hook.BeforeToolUse)
	for _, edit := range list.Edits {
		edit.Path = list.Path
		input := whole
		input.Call.Args, input.Synthetic = string(text.JSON(edit)), true
		occasions = append(occasions, input)
	}
	return occasions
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
	return tools.Args{"old_string": text.JSON(strings.Join(removed, "\n")), "new_string": text.JSON(strings.Join(added, "\n"))}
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

// withFoundPath gives a call the name of the file that was found for one that only
// looks like it, or a trailing space would get round a guard that reads its path.
func (a *Agent) withFoundPath(checked json.RawMessage, action tools.Action) string {
	var args tools.Args
	var path string
	if len(action.Effects.Reads) != 1 {
		return string(checked)
	}
	if json.Unmarshal(checked, &args) != nil || json.Unmarshal(args["path"], &path) != nil {
		return string(checked)
	}
	given, found := a.Env().Abs(path), action.Effects.Reads[0]
	alike := func(x, y string) bool { return match.Typography.Key(x) == match.Typography.Key(y) }
	if given == found || !slices.EqualFunc(strings.Split(given, "/"), strings.Split(found, "/"), alike) {
		return string(checked)
	}
	if !filepath.IsAbs(path) {
		found = strings.TrimPrefix(found, a.Env().Dir+"/")
	}
	tools.Set(args, "path", found)
	return string(args.JSON())
}
