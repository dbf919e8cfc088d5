package host

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/shellhook"
	"agentrc/cmd/agent/internal/imports"
	"agentrc/cmd/agent/internal/project"
	"agentrc/internal/text"
	"agentrc/permissions/trust"
)

// Imported says what became of another agent's file.
type Imported struct {
	Path string
	// Problem is why it was not read, if it was not.
	Problem error
	// Taken says what is in force, and Remarks what is not.
	Taken, Remarks []string
}

func (i *Imported) remarkf(format string, args ...any) {
	i.Remarks = append(i.Remarks, fmt.Sprintf(format, args...))
}

// importing is a file that waits for the answer about trust.
type importing struct {
	*Imported
	// project is the folder that it configures, or empty for the user's own.
	project string
	rules   []imports.Rule
	// hooks may be nil. With subagent set, they are only for the subagents of that name.
	hooks    *shellhook.File
	subagent string
	request  *project.Request
}

// addImports adds the rules, hooks and agents of other agents' files. A fault in one of those stops nothing.
func (l loader) addImports(ctx context.Context) error {
	var files []*importing
	for _, file := range imports.Find(l.Dirs, !l.Options.SafeMode) {
		if !l.cfg.Imports(file.Agent) {
			continue
		}
		read := l.beginImport(file.Path, file.Project)
		if read.Problem = l.readRules(ctx, file, read); read.Problem != nil {
			l.User.Warnf("%v; its rules and hooks are NOT in force.", read.Problem)
			continue
		}
		files = append(files, read)
		l.applyRules(read, false)
	}
	files = append(files, l.importAgents()...) // after the rules, which may hide one
	l.warnOfUnreadPermissions()

	var requests []*project.Request
	for _, file := range files {
		requests = append(requests, file.request)
	}
	if err := l.Project.Settle(ctx, requests...); err != nil {
		return err
	}
	for _, file := range files {
		l.applyRules(file, true)
		l.applyHooks(file, slices.ContainsFunc(files, file.isDisabledBy))
	}
	return ctx.Err()
}

// isDisabledBy lets no project turn the user's hooks off, since that needs no trust.
func (i *importing) isDisabledBy(other *importing) bool {
	return other.hooks != nil && other.hooks.Disabled && (other.project == "" || i.project != "")
}

func (l loader) beginImport(path, project string) *importing {
	imported := &Imported{Path: path}
	l.cfg.Imported = append(l.cfg.Imported, imported)
	return &importing{Imported: imported, project: project}
}

func (l loader) readRules(ctx context.Context, file imports.File, read *importing) error {
	source, err := trust.Read(file.Path)
	if err != nil {
		return err
	}
	read.rules, err = file.Translate(ctx, l.cfg.Lua, l.Dirs, text.Decode(source.Content))
	if err == nil && file.Agent == config.Claude {
		err = l.readHooks(read, source.Content)
	}
	if err != nil {
		return err
	}
	var allowed []string
	for _, rule := range read.rules {
		// One that would change nothing is not worth a question.
		if rule.Allows() && len(rule.Targets) > 0 && rule.Apply(l.Dirs, &config.Config{}, nil) == nil {
			allowed = append(allowed, fmt.Sprintf("allow %q", rule.Written))
		}
	}
	read.request, err = l.Project.NewRequest(file.Path, file.Project, allowed, read.hooks)
	if err != nil { // which must not cost the file its rules
		l.User.Warnf("%s: its hooks are skipped: %v", l.Dirs.Show(file.Path), err)
		read.hooks = nil
		read.request, err = l.Project.NewRequest(file.Path, file.Project, allowed, nil)
	}
	return err
}

func (l loader) readHooks(read *importing, content []byte) (err error) {
	read.hooks, err = shellhook.ParseSettings(l.Dirs.Show(read.Path), content)
	if err != nil {
		return err
	}
	for _, problem := range read.hooks.Lost {
		l.User.Warnf("%v. That hook is skipped.", problem)
		read.remarkf("%v", problem)
	}
	l.dropRepeatedHooks(read)
	return nil
}

// dropRepeatedHooks leaves out those that an earlier file has, as one does that is a link to this or a copy of it.
func (l loader) dropRepeatedHooks(file *importing) {
	for _, other := range l.cfg.hookFiles {
		standsIn := file.subagent == "" && (!other.Untrusted || file.project != "")
		if standsIn && file.hooks.Drop(other.File) {
			file.remarkf("the hooks that %s has too count once", l.Dirs.Show(other.Files[0].Path))
		}
	}
}

// applyRules applies either the rules that allow, if they are trusted, or the others.
func (l loader) applyRules(file *importing, allowing bool) {
	counts := map[string]int{}
	for _, rule := range file.rules {
		if rule.Allows() != allowing {
			continue
		}
		cfg, state := l.cfg.Config, rule.Verdict
		if allowing && !file.request.Trusted {
			cfg, state = &config.Config{}, "untrusted"
		}
		switch err := rule.Apply(l.Dirs, cfg, &l.cfg.Guard); {
		case rule.Idle != "":
			file.remarkf("line %d: %s has no effect: %s", rule.Line, rule.Written, rule.Idle)
		case err != nil && allowing:
			file.remarkf("line %d: allow %s has no effect: %v", rule.Line, rule.Written, err)
		case err != nil:
			l.User.Warnf("%s: %s is NOT enforced: %v.", rule.Source, text.OneLine(rule.Written), err)
			file.remarkf("line %d: %s is NOT enforced: %v", rule.Line, rule.Written, err)
		default:
			counts[state]++
		}
	}
	for _, verdict := range []string{"deny", "ask", "allow"} {
		if counts[verdict] > 0 {
			file.Taken = append(file.Taken, text.Count(counts[verdict], verdict+" rule"))
		}
	}
	if untrusted := counts["untrusted"]; untrusted > 0 {
		file.remarkf(`not trusted: %s; "agent trust" accepts that`, text.Count(untrusted, "allow rule"))
	}
}

func (l loader) applyHooks(file *importing, off bool) {
	if file.hooks == nil {
		return
	}
	l.dropRepeatedHooks(file)
	names := file.hooks.Names()
	switch {
	case len(names) == 0:
	case off:
		file.remarkf("its hooks are off, by disableAllHooks")
	case !file.request.Trusted:
		l.User.Warnf(`Skipped these hooks, which are not trusted: %s. "agent trust" accepts them.`, strings.Join(names, ", "))
		file.remarkf(`not trusted: %s; "agent trust" accepts that`, text.Count(len(names), "hook"))
	default:
		file.Taken = append(file.Taken, text.Count(len(names), "hook"))
		file.Remarks = append(file.Remarks, file.hooks.Notes()...)
		hooks := &project.HookFile{File: file.hooks, Files: file.request.Files, Project: file.project}
		if file.subagent == "" {
			l.cfg.hookFiles = append(l.cfg.hookFiles, hooks)
		}
		l.bindShellHooks(hooks, func(a *agent.Agent) bool { return file.subagent == "" || a.Kind() == file.subagent })
	}
}

// warnOfUnreadPermissions is for a settings file that has been copied to a hooks.json.
func (l loader) warnOfUnreadPermissions() {
	for _, file := range l.cfg.hookFiles {
		if file.Permissions != "" && l.cfg.ImportOf(file.Files[0].Path) == nil {
			l.User.Warnf("%s: permissions is not read in a hooks.json; keep it in .claude/settings.json.", file.Permissions)
		}
	}
}
