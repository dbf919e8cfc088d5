package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/text"
)

const (
	// maxDepth lets a collection keep its own layout, as in COLLECTION/skills/TOPIC/NAME.
	maxDepth = 4
	// maxVisited bounds the search of one folder of skills, whatever has been put or linked there.
	maxVisited = 5000
)

// search is one List under way.
type search struct {
	*Library
	found    map[string]Skill
	fresh    map[string]knownSkill
	problems []error
	// plugin is the one being searched, if any.
	plugin Plugin
}

func (s *search) addBundled() {
	entries, _ := bundled.ReadDir("bundled")
	for _, entry := range entries {
		skill := Skill{Name: strings.TrimSuffix(entry.Name(), ".md")}
		if doc, err := s.open(skill); err == nil {
			s.found[skill.Name] = doc.Skill
		} else {
			s.problems = append(s.problems, err)
		}
	}
}

// folder is a path both as it was reached and with its links resolved.
type folder struct {
	path, resolved string
	depth          int
}

func (f folder) child(name string, mode fs.FileMode) folder {
	child := folder{filepath.Join(f.path, name), filepath.Join(f.resolved, name), f.depth + 1}
	if mode&fs.ModeSymlink != 0 {
		child.resolved = paths.Resolve(child.resolved)
	}
	return child
}

// addRoot goes breadth first, so that of two skills of one name the less deep is found first, and wins.
func (s *search) addRoot(shelf skillRoot, resolved string) {
	found := map[string]Skill{}
	listed := map[string]bool{}
	queue := []folder{{path: shelf.dir, resolved: resolved}}
	for i := 0; i < len(queue); i++ {
		if i == maxVisited {
			s.skip(shelf.dir, fmt.Errorf("the search stopped after %d folders; move what you do not use away", maxVisited))
			break
		}
		dir := queue[i]
		if err := s.checkReadable(shelf.scope, dir.resolved); err != nil {
			s.skip(dir.path, err)
			continue
		}
		if skill, present, err := s.skillIn(dir, shelf.scope); err != nil {
			s.problems = append(s.problems, brokenSkill{skill, s.about(skill.Path, err)})
		} else if _, taken := found[skill.Name]; present && !taken {
			found[skill.Name] = skill
		} else if !present && dir.depth < maxDepth && !listed[dir.resolved] {
			listed[dir.resolved] = true
			queue = append(queue, s.foldersIn(dir)...)
		}
	}
	maps.Copy(s.found, found)
}

func (s *search) skip(path string, err error) { s.problems = append(s.problems, s.about(path, err)) }

func (s *search) foldersIn(dir folder) (folders []folder) {
	entries, err := os.ReadDir(dir.resolved)
	if err != nil {
		s.skip(dir.path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name[0] == '.' || name == "node_modules" || entry.Type().IsRegular() {
			continue
		}
		child := dir.child(entry.Name(), entry.Type())
		if entry.IsDir() {
			folders = append(folders, child)
		} else if info, err := os.Stat(child.path); err == nil && info.IsDir() {
			folders = append(folders, child)
		} else if err != nil && dir.depth == 0 {
			s.skip(child.path, errors.New("it is a link that leads nowhere"))
		}
	}
	return folders
}

// skillIn reads the skill that a folder is, if it is one.
func (s *search) skillIn(dir folder, scope Scope) (skill Skill, present bool, err error) {
	if dir.depth == 0 {
		return Skill{}, false, nil
	}
	for _, name := range []string{mainFile, "skill.md", "Skill.md"} {
		info, err := os.Lstat(filepath.Join(dir.resolved, name))
		if paths.IsAbsent(err) {
			continue
		}
		skill = Skill{Name: s.plugin.name(nameOf(dir.path)), Path: filepath.Join(dir.path, name), Scope: scope}
		skill.Plugin = s.plugin
		if err == nil {
			skill, err = s.describe(skill, dir.child(name, info.Mode()).resolved, info)
		}
		return skill, true, err
	}
	return Skill{}, false, nil
}

// nameOf makes one word of a folder's name, which can then be typed after a slash.
func nameOf(dir string) string {
	separates := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	words := strings.FieldsFunc(text.Valid([]byte(filepath.Base(dir))), separates)
	return strings.Join(words, "-")
}

func (s *search) describe(skill Skill, resolved string, info fs.FileInfo) (Skill, error) {
	err := s.checkReadable(skill.Scope, resolved)
	if err == nil && !info.Mode().IsRegular() {
		info, err = os.Stat(resolved)
	}
	if err != nil {
		return skill, err
	}
	known, found := s.known[skill.Path]
	if !found || !fingerprint.Same(known.info, info) {
		doc, err := readHead(resolved)
		if err != nil {
			return skill, err
		}
		known = knownSkill{doc.of(skill).Skill, info}
	}
	s.fresh[skill.Path] = known
	return known.Skill, nil
}
