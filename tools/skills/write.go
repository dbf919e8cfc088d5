package skills

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/files"
)

const maxName = 64

type writeArgs struct {
	Name    string `json:"name"`
	Content string `json:"content"`
	File    string `json:"file,omitempty" jsonschema:"a path in the skill's folder"`
	Scope   string `json:"scope,omitempty" jsonschema:"user or project; by default where the skill is, else user"`
}

// prepareWrite works out the path, and leaves the rest to write_file: its
// effects, its preview, and its care for what someone else has changed.
func (l *Library) prepareWrite(env *tools.Env, args writeArgs) (tools.Action, error) {
	skill, err := l.destination(args.Name, args.Scope)
	if err != nil {
		return tools.Action{}, err
	}
	path, err := skill.locate(args.File)
	if err != nil {
		return tools.Action{}, err
	}
	if path == skill.Path {
		if err := checkMain(args.Content); err != nil {
			return tools.Action{}, fmt.Errorf("the skill was not written, since %w", err)
		}
	}
	call, err := json.Marshal(map[string]string{"path": path, "content": args.Content})
	if err != nil {
		return tools.Action{}, err
	}
	action, _, err := tools.NewRegistry(files.Tools()...).Prepare(env, tools.WriteTool, tools.WriteTool, string(call))
	write := action.Run
	action.Run = func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		result, err := write(ctx, execCtx)
		if winner, unusable := l.find(skill.Name); unusable == nil && winner.Scope > skill.Scope {
			result.Text += fmt.Sprintf(" In this project, %s is used instead.", l.dirs.Show(winner.Path))
		}
		return result, err
	}
	return action, err
}

func checkMain(content string) error {
	if len(content) > maxMain {
		return fmt.Errorf("it is over %d KiB; split it into several files", maxMain>>10)
	}
	_, err := parse(text.Decode([]byte(content)))
	return err
}

// destination gives the skill of a name in a scope, or else where a new one would be.
func (l *Library) destination(name, scopeName string) (Skill, error) {
	scope, dir := User, l.dirs.Home
	switch scopeName {
	case "", User.String():
	case Project.String():
		scope, dir = Project, l.dirs.Workspace
	default:
		return Skill{}, suggest.Unknown("scope", scopeName, []string{User.String(), Project.String()})
	}
	if scope == Project && !l.withProject {
		return Skill{}, errors.New("this session does not load the project's skills; write to the scope user")
	}
	// A broken skill is found too, so that it is mended where it is.
	if skill, _ := l.find(name); skill.Path != "" && (scopeName == "" || skill.Scope == scope) {
		return skill, nil
	}
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	malformed := name == "" || len(name) > maxName || name[0] == '-' || slices.ContainsFunc([]rune(name), odd)
	if malformed || strings.EqualFold(name, "node_modules") {
		return Skill{}, fmt.Errorf("%.80q cannot name a skill; use up to %d letters, digits and hyphens", name, maxName)
	}
	return Skill{Name: name, Path: filepath.Join(dir, ".agents", "skills", name, mainFile), Scope: scope}, nil
}
