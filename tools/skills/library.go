// Package skills finds SKILL.md skills and hands them to the model. It runs
// nothing: what a skill asks to have run is for its caller to judge.
package skills

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/paths"
	"agentrc/internal/suggest"
	"agentrc/permissions"
)

//go:embed bundled
var bundled embed.FS

// Library holds the skills of one place. It is safe for concurrent use.
type Library struct {
	// Hidden reports whether a path with no links in it must not be read. New
	// makes it cover secrets; set it to a policy's, before use, to cover denied folders too.
	Hidden func(path string) bool
	// Plugins, if set, lists the plugins that are loaded.
	Plugins func() []Plugin
	// WithCommands, if set, reports whether the files of .claude/commands count as skills.
	WithCommands func() bool

	dirs        paths.Dirs
	withProject bool

	mu sync.Mutex
	// known spares the reading of files that have not changed since the last List, by Path.
	known map[string]knownSkill
}

type knownSkill struct {
	Skill
	info fs.FileInfo
}

// New does not touch the disk.
func New(dirs paths.Dirs, withProject bool) *Library {
	policy, _ := permissions.NewPolicy(dirs, permissions.Rules{}) // only a rule can be wrong
	return &Library{Hidden: policy.Hidden, dirs: dirs, withProject: withProject}
}

// skillRoot is a folder of skills.
type skillRoot struct {
	dir   string
	scope Scope
}

// roots lists the folders of skills, in rising order of precedence.
func (l *Library) roots() []skillRoot {
	in := func(dir string, scope Scope) []skillRoot {
		return []skillRoot{{filepath.Join(dir, ".claude", "skills"), scope}, {filepath.Join(dir, ".agents", "skills"), scope}}
	}
	shelves := in(l.dirs.Home, User)
	if l.withProject {
		for _, dir := range l.dirs.Folders() {
			shelves = append(shelves, in(dir, Project)...)
		}
	}
	return shelves
}

// List looks at the disk afresh, and gives the skills in order of name. One
// that cannot be used is left out, with a problem that names its file.
func (l *Library) List() (skills []Skill, problems []error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := search{Library: l, found: map[string]Skill{}, fresh: make(map[string]knownSkill, len(l.known))}
	s.addBundled()
	if l.WithCommands != nil && l.WithCommands() {
		s.addCommandsIn(filepath.Join(l.dirs.Home, ".claude", "commands"), User)
		for _, dir := range l.dirs.Folders() {
			if l.withProject && dir != l.dirs.Home {
				s.addCommandsIn(filepath.Join(dir, ".claude", "commands"), Project)
			}
		}
	}
	var own []string
	for _, shelf := range l.roots() {
		if _, err := os.Stat(shelf.dir); paths.IsAbsent(err) {
			continue
		}
		// A folder of the user's own skills is not read again as a project's,
		// as it would be in a repository of dotfiles.
		resolved := paths.Resolve(shelf.dir)
		if shelf.scope == User {
			own = append(own, resolved)
		} else if slices.Contains(own, resolved) {
			continue
		}
		s.addRoot(shelf, resolved)
	}
	if l.Plugins != nil {
		for _, plugin := range l.Plugins() {
			s.addPlugin(plugin)
		}
	}
	l.known = s.fresh
	byName := func(a, b Skill) int { return strings.Compare(a.Name, b.Name) }
	return slices.SortedFunc(maps.Values(s.found), byName), s.problems
}

// find looks a skill up by name, which the model may write as a command.
func (l *Library) find(name string) (Skill, error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "/")
	skills, problems := l.List()
	var names []string
	for _, skill := range skills {
		if skill.Name == name {
			return skill, nil
		}
		names = append(names, skill.Name)
	}
	// A plugin's texts often leave its name out.
	endsSo := func(skill Skill) bool { return strings.HasSuffix(skill.Name, ":"+name) }
	if i := slices.IndexFunc(skills, endsSo); i >= 0 && !slices.ContainsFunc(skills[i+1:], endsSo) {
		return skills[i], nil
	}
	for _, problem := range problems {
		if broken, ok := errors.AsType[brokenSkill](problem); ok && broken.Name == name {
			return broken.Skill, problem
		}
	}
	return Skill{}, suggest.Unknown("skill", name, names)
}

// brokenSkill is a problem with one skill.
type brokenSkill struct {
	Skill
	error
}

// BundledTexts gives the SKILL.md of each bundled skill, by its name.
func BundledTexts() map[string]string {
	texts := map[string]string{}
	entries, _ := bundled.ReadDir("bundled") // embedded files are always readable
	for _, entry := range entries {
		content, _ := bundled.ReadFile("bundled/" + entry.Name())
		texts[strings.TrimSuffix(entry.Name(), ".md")] = string(content)
	}
	return texts
}
