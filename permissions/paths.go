package permissions

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// show names a path in a message, with where it leads if that is elsewhere.
func (e *evaluation) show(loc location) string {
	if loc.typed == loc.real {
		return shell.Show(e.dirs.Show(loc.typed))
	}
	return shell.Show(e.dirs.Show(loc.typed)) + " (really " + shell.Show(e.dirs.Show(loc.real)) + ")"
}

// denied adds a finding if the path is in a denied folder.
func (e *evaluation) denied(loc location) bool {
	return loc.is(func(folded string) bool {
		dir := e.resolved().denial(folded)
		if dir != nil {
			match := fmt.Sprintf("%s is in deny_dir %q", e.show(loc), e.dirs.Show(dir.Pattern))
			e.add(denying(dir.WithReason(match), dir.Source))
		}
		return dir != nil
	})
}

func (e *evaluation) isSavedOutput(loc location) bool {
	return e.OutputDir != "" && paths.Within(paths.Resolve(e.OutputDir), loc.real)
}

func (e *evaluation) secret(loc location) finding { return warning(e.show(loc) + " may hold secrets") }

func (e *evaluation) fileRead(loc location) {
	denied := e.denied(loc)
	r := e.resolved()
	switch {
	case denied || e.isSavedOutput(loc) || e.grantsByName(loc) || e.inTemp(loc):
	case loc.is(r.isSecret):
		e.add(e.secret(loc))
	case r.rootOf(loc) == "" && !e.mayRead(loc) && !e.sharesFreely(loc) && !e.Layers.Holds(loc.real):
		e.add(e.outsideRead(loc))
	}
}

func (e *evaluation) mayRead(loc location) bool {
	return slices.ContainsFunc(e.Grants, func(grant Grant) bool {
		return grant.Kind == GrantRead && grant.Value != "" && paths.Within(grant.Value, loc.real)
	})
}

func (e *evaluation) outside(loc location) finding {
	f := asking(e.show(loc) + " is outside the workspace")
	f.kind = outsidePath
	if !paths.Within("/proc", loc.typed) {
		f.Remedy = "--allow-dir " + shell.Quote(folderOf(loc))
	}
	return f
}

func (e *evaluation) outsideRead(loc location) finding {
	f := e.outside(loc)
	// One file in home is no ground for a grant of everything below home.
	for _, path := range []string{folderOf(loc), loc.real} {
		if !e.resolved().holdsHome(path) {
			f.Offers = []Grant{{GrantRead, path}}
			break
		}
	}
	return f
}

// folderOf is the path if it is a folder, else the folder that holds it.
func folderOf(loc location) string {
	if info, err := os.Stat(loc.real); err == nil && info.IsDir() {
		return loc.real
	}
	return filepath.Dir(loc.real)
}

func (e *evaluation) fileWrite(loc location) {
	denied := e.denied(loc)
	if denied {
		return
	}
	if f, locked := e.locked(loc); locked {
		f.Verdict = Deny
		e.add(f)
		return
	}
	r := e.resolved()
	root := r.rootOf(loc)
	switch {
	case e.isConfig(loc, configAndAdviceNames):
		e.add(e.config(loc))
	case e.inTemp(loc):
	case loc.is(r.isSecret):
		e.add(e.secret(loc))
	case root == "":
		f := e.outside(loc)
		if r.holdsHome(folderOf(loc)) {
			f.Remedy = ""
		}
		e.add(f)
	case r.holdsHome(root):
		e.add(asking(shell.Show(root) + " contains your home folder, so every edit in it asks"))
	default:
		if dir := e.generatedFolder(root, loc); dir != "" && !e.mayEditGenerated(loc) {
			generated := shell.Show(e.dirs.Show(dir))
			e.add(asking(e.show(loc) + " is in " + generated + ", a generated folder that git does not track"))
		}
	}
	if e.Mode != ModeEdit && e.Mode != ModeAuto {
		f := routine("edits ask in ask mode")
		f.Remedy, f.EditModeAllows = "--mode edit", true
		e.add(f)
	}
	e.allowed.Reason = string(e.Mode) + " mode allows edits in the workspace"
}

func (e *evaluation) config(loc location) finding {
	return asking(e.show(loc) + " is part of the agent's own configuration")
}

// locked reports whether the path is protected or belongs to git.
func (e *evaluation) locked(loc location) (finding, bool) {
	r := e.resolved()
	for i := range r.protected {
		if p := &r.protected[i]; p.covers(loc) {
			return e.protected(loc, "matches", p.Rule), true
		}
	}
	inGit := loc.is(func(folded string) bool {
		return slices.Contains(r.namesOf(folded), ".git") || paths.Within(r.gitDir, folded)
	})
	if inGit {
		f := asking(e.show(loc) + " belongs to git, and is changed only by running git")
		if filepath.Ext(loc.real) == ".lock" || strings.HasSuffix(loc.real, "/info/exclude") {
			f.kind = undoable // it is neither history nor a setting that runs programs
		}
		return f, true
	}
	return finding{}, false
}

func (e *evaluation) protected(loc location, relation string, rule Rule) finding {
	f := asking(rule.WithReason(fmt.Sprintf("%s %s protect %q", e.show(loc), relation, e.dirs.Show(rule.Pattern))))
	f.Source = rule.Source
	return f
}
