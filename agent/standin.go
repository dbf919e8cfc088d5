package agent

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"agentrc/tools"
)

// Hooks are mostly written for the basic tools, so a call that does their work is shown as one of them too.

// consultAsCommand shows the hooks another tool's command line as a call of
// execute_command too, so that a guard written for that cannot be got round.
func (a *Agent) consultAsCommand(ctx context.Context, j *Judgement, earlier Ruling, prepare func(string) error) Ruling {
	type line struct {
		Command string `json:"command"`
		Cwd     string `json:"cwd,omitempty"`
	}
	describe := func() Occasion {
		occasion := j.occasion(BeforeToolUse)
		shown := line{j.action.Effects.Command, j.action.Effects.Dir}
		occasion.Call.Name, occasion.Call.Args = tools.CommandTool, string(JSON(shown))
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
		if changed.Cwd != "" {
			args["cwd"] = JSON(changed.Cwd)
		}
		err := prepare(string(JSON(args)))
		occasion = describe()
		return err
	})
	if ruling.Deny || ruling.Confirm {
		return ruling
	}
	return earlier
}

// standIns shows a change to several files as calls of the tools that change one, if a hook of the user's would see them.
// Guards see a file that comes or goes as an edit too. Afterwards each is shown once, so no formatter is sent to one that is gone.
func (a *Agent) standIns(j Judgement, event HookEvent) (occasions []Occasion) {
	// agent.apply brings in edits that the hooks saw when a subagent made them.
	if j.action.Edits == nil || j.Call.Tool != nil || !a.hasOwnHooks(event) {
		return nil
	}
	for _, edit := range j.action.Edits() {
		path := edit.Path
		if relative, below := strings.CutPrefix(path, a.Env().Dir+"/"); below {
			edit.Path = relative // as a model would name it
		}
		showAs := func(tool string, args json.RawMessage) {
			occasion := Occasion{Event: event, Call: j.Call, Paths: []string{path}, Writes: []string{path}, standIn: true}
			occasion.Call.Name, occasion.Call.Args = tool, string(args)
			occasions = append(occasions, occasion)
		}
		if event == BeforeToolUse || !edit.Creates && !edit.Deletes {
			showAs(tools.EditTool, JSON(edit))
		}
		switch {
		case edit.Creates:
			showAs(tools.WriteTool, JSON(map[string]string{"path": edit.Path, "content": edit.New}))
		case edit.Deletes:
			showAs(tools.DeleteTool, JSON(map[string]string{"path": edit.Path}))
		}
	}
	return occasions
}

// consultAsEdits lets a guard written for those tools deny or confirm any file of the change.
func (a *Agent) consultAsEdits(ctx context.Context, j Judgement, earlier Ruling) Ruling {
	for _, occasion := range a.standIns(j, BeforeToolUse) {
		ruling := a.consult(ctx, &occasion, unchanged(occasion.Call.Args, "it rewrites the edit, which works only for "+occasion.Call.Name+" itself; use that tool"))
		if ruling.Deny {
			return ruling
		}
		if ruling.Confirm {
			earlier = ruling
		}
	}
	return earlier
}

// unchanged takes only a rewrite that leaves the arguments that were shown, all of them strings, as they are.
func unchanged(shown, refusal string) func(rewritten string) error {
	return func(rewritten string) error {
		var was map[string]string
		var now map[string]json.RawMessage
		err := errors.Join(json.Unmarshal([]byte(shown), &was), json.Unmarshal([]byte(rewritten), &now))
		for name, value := range was {
			var given string
			if json.Unmarshal(now[name], &given) != nil || given != value {
				return errors.New(refusal)
			}
		}
		return err
	}
}
