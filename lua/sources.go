// Package lua turns the user's and the project's Lua files into a config.Config.
package lua

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/permissions/trust"
)

// Role says what a Lua file is for.
type Role int

// The roles of a file.
const (
	RC Role = iota
	Skill
	Module
)

// Source is a Lua file, read once so that the bytes that are trusted are the bytes that run.
type Source struct {
	trust.File
	Role Role
	// Project is the folder whose configuration the file belongs to. It is
	// empty for a file that is the user's own, which needs no trust.
	Project string
	// Untrusted keeps the file from running.
	Untrusted bool
}

// guardWords finds the verbs that restrict, and the ways to code that may use them.
const guardWords = `\b(deny_\w+|ask_commands|allow_tool|wrap_tool|plan_mode|require|dofile|loadfile)\b|` +
	`\b(on|set|protect|redact|verify|sandbox)\s*[("'{\[]|=\s*(on|set|protect|redact|verify|sandbox)\b`

// MayGuard reports whether running without the file might drop a rule or a hook. A module that is left out fails
// the require that asks for it.
func (s Source) MayGuard() bool {
	return s.Role == RC || s.Role == Skill && regexp.MustCompile(guardWords).MatchString(s.Text())
}

// Discover reads the Lua files in the order in which they load: the user's,
// then, if withProject, the project's from the workspace down to the launch
// folder, then the named ones.
func Discover(dirs paths.Dirs, withProject bool, named []string) ([]Source, error) {
	var d discovery
	d.addFolder(filepath.Join(dirs.Home, ".agents", "skills"), Skill, "")
	d.add(filepath.Join(dirs.Home, ".agentrc.lua"), RC, "")
	if withProject {
		for _, dir := range dirs.Folders() {
			d.addFolder(filepath.Join(dir, ".agents", "lua"), Module, dir)
			d.addFolder(filepath.Join(dir, ".agents", "skills"), Skill, dir)
			d.add(filepath.Join(dir, ".agentrc.lua"), RC, dir)
			d.add(filepath.Join(dir, ".agentrc.local.lua"), RC, dir)
		}
	}
	for _, path := range named {
		content, err := trust.ReadNamed(path)
		if err != nil {
			return nil, fmt.Errorf("--rc: %w", err)
		}
		// Naming a file trusts it and moves it to the end; it still loads once.
		source := Source{File: trust.File{Path: path, Content: content}}
		d.sources = append(slices.DeleteFunc(d.sources, sameFileAs(path)), source)
	}
	return d.sources, d.err
}

type discovery struct {
	sources []Source
	// seen holds resolved paths.
	seen map[string]bool
	// linked holds the links to folders of modules that are being followed, and linkedFolders counts what they led to.
	linked        []string
	linkedFolders int
	err           error
}

// maxLinkedFolders keeps a link to a whole disk from holding up the start.
const maxLinkedFolders = 1000

func sameFileAs(path string) func(Source) bool {
	resolved := paths.Resolve(path)
	return func(source Source) bool { return paths.Resolve(source.Path) == resolved }
}

func (d *discovery) add(path string, role Role, project string) {
	file, err := trust.Read(path)
	if err != nil {
		d.note(err)
		return
	}
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	if resolved := paths.Resolve(path); !d.seen[resolved] || role == Module {
		d.seen[resolved] = true
		d.sources = append(d.sources, Source{File: file, Role: role, Project: project})
	}
}

// addFolder adds a folder's Lua files and, for modules, those of its subfolders.
func (d *discovery) addFolder(dir string, role Role, project string) {
	if len(d.linked) > 0 {
		d.linkedFolders++
		if d.linkedFolders > maxLinkedFolders {
			return
		}
	}
	entries, err := os.ReadDir(dir)
	d.note(err)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(name, "."), strings.HasSuffix(name, "_test.lua"): // editors leave dot files
		case entry.IsDir() && role == Module:
			d.addFolder(path, role, project)
		case role == Module && entry.Type() == os.ModeSymlink && paths.IsFolder(path):
			d.addLinkedModules(path, project)
		case !entry.IsDir() && strings.HasSuffix(name, ".lua"):
			d.add(path, role, project)
		}
	}
}

// addLinkedModules follows a link to a folder, unless that leads in a circle.
func (d *discovery) addLinkedModules(link, project string) {
	target := paths.Resolve(link)
	if slices.Contains(d.linked, target) || d.linkedFolders > maxLinkedFolders {
		return
	}
	d.linked = append(d.linked, target)
	d.addFolder(link, Module, project)
	d.linked = d.linked[:len(d.linked)-1]
	if d.linkedFolders > maxLinkedFolders && len(d.linked) == 0 {
		d.err = errors.Join(d.err, fmt.Errorf("%s: links lead to over %d folders of modules", link, maxLinkedFolders))
	}
}

// note keeps any error but that of a file which is simply not there.
func (d *discovery) note(err error) {
	if !paths.IsAbsent(err) {
		d.err = errors.Join(d.err, err)
	}
}
