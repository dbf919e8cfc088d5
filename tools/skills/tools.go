package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/tools"
)

const (
	// maxFilesListed bounds the list of a skill's files.
	maxFilesListed = 100
	// listNoteRoom is kept free for the note that a list was cut short.
	listNoteRoom = 100
)

// Tools returns list_skills, read_skill, write_skill and activate_skill.
func (l *Library) Tools() []tools.Tool {
	return []tools.Tool{
		tools.New(tools.Spec{
			Name:        "list_skills",
			Kind:        tools.KindSearch,
			Description: "List the skills, or those that have a word of the query.",
		}, l.prepareList),
		tools.New(tools.Spec{
			Name:        "read_skill",
			Kind:        tools.KindRead,
			Description: "Read a skill's SKILL.md as written, or another of its files.",
		}, l.prepareRead),
		tools.New(tools.Spec{
			Name: "write_skill",
			Description: "Create or replace a skill's SKILL.md, or another of its files. " +
				"The manage-skills skill gives the format.",
		}, l.prepareWrite),
		tools.New(tools.Spec{
			Name:        "activate_skill",
			Aliases:     []string{"Skill"},
			Adapt:       adaptActivate,
			Description: "Load a skill's instructions, to follow for the rest of the session.",
		}, l.prepareActivate),
	}
}

// bookkeeping is an action with no effects, which therefore never asks.
func bookkeeping(subject string, run func() (tools.Result, error)) (tools.Action, error) {
	work := func(context.Context, tools.ExecContext) (tools.Result, error) { return run() }
	return tools.Action{Subject: subject, Run: work}, nil
}

type listArgs struct {
	Query string `json:"query,omitempty"`
}

func (l *Library) prepareList(env *tools.Env, args listArgs) (tools.Action, error) {
	return bookkeeping(args.Query, func() (tools.Result, error) {
		skills, problems := l.List()
		var lines []string
		for _, problem := range problems {
			lines = append(lines, "Not loaded: "+problem.Error())
		}
		for _, skill := range skills {
			kind := skill.Scope.String()
			if !skill.ModelInvocable {
				kind += ", only the user can start it"
			}
			lines = append(lines, fmt.Sprintf("%s (%s): %s", skill.Name, kind, skill.Description))
		}
		lines = matching(lines, strings.Fields(strings.ToLower(args.Query)))
		if len(lines) == 0 {
			return tools.Text(fmt.Sprintf("None of the %d skills matches.", len(skills))), nil
		}
		whole := strings.Join(lines, "\n")
		if len(whole) <= env.OutputLimit {
			return tools.Text(whole), nil
		}
		shown := text.Clip([]byte(whole), env.OutputLimit-listNoteRoom)
		return tools.Text(fmt.Sprintf("%s[%d more; narrow the query]", shown, len(lines)-strings.Count(shown, "\n"))), nil
	})
}

// matching keeps the lines that hold any of the words, those with most first.
func matching(lines, words []string) []string {
	if len(words) == 0 {
		return lines
	}
	hits := map[string]int{}
	for _, line := range lines {
		lower := strings.ToLower(line)
		for _, word := range words {
			if strings.Contains(lower, word) {
				hits[line]++
			}
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return hits[line] == 0 })
	slices.SortStableFunc(lines, func(a, b string) int { return hits[b] - hits[a] })
	return lines
}

type activateArgs struct {
	Name string `json:"name"`
}

func adaptActivate(_ string, args tools.Args) error {
	args.Rename("name", "skill")
	args.Drop("args") // the model keeps them in its own context
	return nil
}

func (l *Library) prepareActivate(_ *tools.Env, args activateArgs) (tools.Action, error) {
	return bookkeeping(args.Name, func() (tools.Result, error) {
		doc, err := l.openNamed(args.Name)
		if err != nil {
			return tools.Result{}, err
		}
		if !doc.ModelInvocable {
			return tools.Result{}, fmt.Errorf("only the user can start this skill, by typing /%s", doc.Name)
		}
		instructions := l.instructions(doc, nil, nil)
		return tools.Result{Text: instructions, Pins: map[string]string{"skill:" + doc.Name: instructions}}, nil
	})
}

type readArgs struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" jsonschema:"a path in the skill's folder"`
}

func (l *Library) prepareRead(_ *tools.Env, args readArgs) (tools.Action, error) {
	return bookkeeping(strings.TrimSpace(args.Name+" "+args.File), func() (tools.Result, error) {
		skill, err := l.find(args.Name)
		if _, broken := errors.AsType[brokenSkill](err); err != nil && !broken { // to mend one, it must be read
			return tools.Result{}, err
		}
		path, err := skill.locate(args.File)
		if err != nil {
			return tools.Result{}, err
		}
		if path != skill.Path {
			return l.readOther(skill, path)
		}
		result, err := l.readMain(skill)
		if others := l.filesOf(skill, filepath.Dir(skill.Path)); others != "" {
			result.Text = fmt.Sprintf("%s\n\n[Other files of this skill: %s]", strings.TrimRight(result.Text, "\n"), others)
		}
		return result, err
	})
}

// locate gives the path of a skill's file, without looking at the disk. No file means SKILL.md.
func (s Skill) locate(file string) (string, error) {
	dir := filepath.Dir(s.Path)
	local := strings.TrimPrefix(file, dir+"/")
	switch {
	case file == "" || strings.EqualFold(filepath.Clean(local), mainFile):
		return s.Path, nil
	case s.Scope == Bundled:
		return "", fmt.Errorf("the skill %s has only its %s", s.Name, mainFile)
	case !filepath.IsLocal(local) || strings.Contains(local, "\x00"):
		return "", fmt.Errorf("%q is not a path within the skill's folder", file)
	}
	return filepath.Join(dir, local), nil
}

func (l *Library) readOther(skill Skill, path string) (tools.Result, error) {
	resolved, err := l.resolveWithin(skill, path)
	if err != nil {
		return tools.Result{}, err
	}
	info, err := os.Stat(resolved)
	switch {
	case paths.IsAbsent(err):
		others := l.filesOf(skill, filepath.Dir(skill.Path))
		problem := fmt.Errorf("there is no such file; besides %s the skill has: [%s]", mainFile, others)
		return tools.Result{}, l.about(path, problem)
	case err == nil && info.IsDir():
		return tools.Text(fmt.Sprintf("[Files in this folder: %s]", l.filesOf(skill, path))), nil
	}
	return l.read(skill, path, maxOther)
}

// filesOf names the files below one of a skill's folders, but for SKILL.md and what is hidden.
func (l *Library) filesOf(skill Skill, dir string) string {
	if skill.Scope == Bundled {
		return ""
	}
	resolved, err := l.resolveWithin(skill, dir)
	if err != nil {
		return ""
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(resolved), ".", func(name string, entry fs.DirEntry, _ error) error {
		path := filepath.Join(dir, name)
		switch {
		case name == "." || path == skill.Path:
		case entry.Name()[0] == '.' || entry.Name() == "node_modules" || l.Hidden(filepath.Join(resolved, name)):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case len(names) == maxFilesListed:
			names = append(names, "and more")
			return fs.SkipAll
		case !entry.IsDir():
			names = append(names, strings.TrimPrefix(path, filepath.Dir(skill.Path)+"/"))
		}
		return nil
	})
	return strings.Join(names, ", ")
}
