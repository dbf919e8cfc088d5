package agent

import (
	"context"
	"encoding/json"
	"errors"

	"agentrc/tools"
)

// Hooks are mostly written for these tools, so a call that does their work is shown as one of them too.
const (
	commandTool, spawnTool          = "execute_command", "spawn_background"
	editTool, writeTool, deleteTool = "edit_file", "write_file", "delete_file"
)

// consultAsCommand shows the hooks another tool's command line as a call of
// execute_command too, so that a guard written for that cannot be got round.
func (a *Agent) consultAsCommand(ctx context.Context, j *Judgement, earlier Ruling, prepare func(string) error) Ruling {
	type line struct {
		Command string `json:"command"`
	}
	describe := func() Occasion {
		occasion := j.occasion(BeforeToolUse)
		occasion.Call.Name, occasion.Call.Args = commandTool, string(JSON(line{j.action.Effects.Command}))
		return occasion
	}
	occasion := describe()
	ruling := a.consult(ctx, &occasion, func(rewritten string) error {
		var changed line
		var args map[string]json.RawMessage
		if err := errors.Join(json.Unmarshal([]byte(rewritten), &changed), json.Unmarshal([]byte(j.Call.Args), &args)); err != nil {
			return err
		}
		args["command"], j.Rewritten = JSON(changed.Command), true
		err := prepare(string(JSON(args)))
		occasion = describe()
		return err
	})
	if ruling.Deny || ruling.Confirm {
		return ruling
	}
	return earlier
}

// editsOf gives what a change to several files does to each, if a hook of the user's would see it.
func (a *Agent) editsOf(j Judgement, event HookEvent) []tools.Edit {
	if j.action.Edits == nil || !a.hasOwnHooks(event) {
		return nil
	}
	return j.action.Edits()
}

// asEdit is the occasion as if the call had made only this edit, by edit_file.
func (o Occasion) asEdit(edit tools.Edit) Occasion {
	o.Call.Name, o.Call.Args, o.standIn = editTool, string(JSON(edit)), true
	o.Paths, o.Writes = []string{edit.Path}, []string{edit.Path}
	return o
}

// consultAsEdits lets a guard written for edit_file deny or confirm any file of the change.
func (a *Agent) consultAsEdits(ctx context.Context, j Judgement, earlier Ruling) Ruling {
	for _, edit := range a.editsOf(j, BeforeToolUse) {
		occasion := j.occasion(BeforeToolUse).asEdit(edit)
		shown := occasion.Call.Args
		ruling := a.consult(ctx, &occasion, func(rewritten string) error {
			var was, now tools.Edit
			if errors.Join(json.Unmarshal([]byte(shown), &was), json.Unmarshal([]byte(rewritten), &now)) != nil || now != was {
				return errors.New("it rewrites the edit, which works only for edit_file itself; use that tool")
			}
			return nil
		})
		if ruling.Deny {
			return ruling
		}
		if ruling.Confirm {
			earlier = ruling
		}
	}
	return earlier
}
