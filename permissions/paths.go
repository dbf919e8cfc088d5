package permissions

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// generatedNames are folders that tools fill, where an edit is lost or goes unreviewed.
var generatedNames = []string{"node_modules", "target", "dist", "build", ".next", ".venv", "venv", ".tox", ".gradle"}

// show names a spot in a message, with where it leads if that is elsewhere.
func (j *judge) show(s spot) string {
	if s.typed == s.real {
		return shell.Show(j.dirs.Show(s.typed))
	}
	return shell.Show(j.dirs.Show(s.typed)) + " (really " + shell.Show(j.dirs.Show(s.real)) + ")"
}

// denied adds a finding if the spot is in a denied folder.
func (j *judge) denied(s spot) bool {
	return s.is(func(folded string) bool {
		zone := j.geography().denial(folded)
		if zone != nil {
			j.add(denying(fmt.Sprintf("%s is in deny_dir %q", j.show(s), j.dirs.Show(zone.Pattern)), zone.Source))
		}
		return zone != nil
	})
}

func (j *judge) isSavedOutput(s spot) bool {
	return j.OutputDir != "" && paths.Within(paths.Resolve(j.OutputDir), s.real)
}

func (j *judge) secret(s spot) finding { return warning(j.show(s) + " may hold secrets") }

func (j *judge) fileRead(s spot) {
	denied := j.denied(s)
	g := j.geography()
	switch {
	case denied || j.isSavedOutput(s):
	case s.is(g.isSecret):
		j.add(j.secret(s))
	case g.rootOf(s) == "" && !j.mayRead(s):
		j.add(j.outsideRead(s))
	}
}

func (j *judge) mayRead(s spot) bool {
	return slices.ContainsFunc(j.Grants, func(grant Grant) bool {
		return grant.Kind == GrantRead && grant.Value != "" && paths.Within(grant.Value, s.real)
	})
}

func (j *judge) outside(s spot) finding {
	f := asking(j.show(s) + " is outside the workspace")
	f.kind = outsidePath
	if !paths.Within("/proc", s.typed) {
		f.Remedy = "--allow-dir " + shell.Quote(folderOf(s))
	}
	return f
}

func (j *judge) outsideRead(s spot) finding {
	f := j.outside(s)
	// One file in home is no ground for a grant of everything below home.
	for _, path := range []string{folderOf(s), s.real} {
		if !j.geography().holdsHome(path) {
			f.Offers = []Grant{{GrantRead, path}}
			break
		}
	}
	return f
}

// folderOf is the spot if it is a folder, else the folder that holds it.
func folderOf(s spot) string {
	if info, err := os.Stat(s.real); err == nil && info.IsDir() {
		return s.real
	}
	return filepath.Dir(s.real)
}

func (j *judge) fileWrite(s spot) {
	denied := j.denied(s)
	if denied {
		return
	}
	if f, locked := j.locked(s); locked {
		f.Verdict = Deny
		j.add(f)
		return
	}
	g := j.geography()
	root := g.rootOf(s)
	switch {
	case j.isConfig(s):
		j.add(j.config(s))
	case s.is(g.isSecret):
		j.add(j.secret(s))
	case root == "":
		f := j.outside(s)
		if g.holdsHome(folderOf(s)) {
			f.Remedy = ""
		}
		j.add(f)
	case g.holdsHome(root):
		j.add(asking(shell.Show(root) + " contains your home folder, so every edit in it asks"))
	default:
		if dir := j.generatedFolder(root, s); dir != "" {
			generated := shell.Show(j.dirs.Show(dir))
			j.add(asking(j.show(s) + " is in " + generated + ", a generated folder that git does not track"))
		}
	}
	if j.Mode != ModeEdit && j.Mode != ModeAuto {
		f := asking("edits ask in ask mode")
		f.Remedy, f.EditModeAllows = "--mode edit", true
		j.add(f)
	}
	j.allowed.Reason = string(j.Mode) + " mode allows edits in the workspace"
}

func (j *judge) config(s spot) finding {
	return asking(j.show(s) + " is part of the agent's own configuration")
}

// locked reports whether the spot is protected or belongs to git.
func (j *judge) locked(s spot) (finding, bool) {
	g := j.geography()
	for i := range g.protected {
		if p := &g.protected[i]; p.covers(s) {
			return j.protected(s, "matches", p.Rule), true
		}
	}
	inGit := s.is(func(folded string) bool {
		return slices.Contains(g.namesOf(folded), ".git") || paths.Within(g.gitDir, folded)
	})
	if inGit {
		return asking(j.show(s) + " belongs to git, and is changed only by running git"), true
	}
	return finding{}, false
}

func (j *judge) protected(s spot, relation string, rule Rule) finding {
	f := asking(fmt.Sprintf("%s %s protect %q", j.show(s), relation, j.dirs.Show(rule.Pattern)))
	f.Source = rule.Source
	return f
}

// generatedFolder returns the untracked generated folder between root and the spot, or "".
func (j *judge) generatedFolder(root string, s spot) string {
	for _, path := range slices.Compact([]string{s.typed, s.real}) {
		for dir := filepath.Dir(path); dir != root && paths.Within(root, dir); dir = filepath.Dir(dir) {
			generated := slices.Contains(generatedNames, paths.Fold(filepath.Base(dir)))
			if generated && (j.Tracked == nil || !j.Tracked(dir)) {
				return dir
			}
		}
	}
	return ""
}
