package skills

import (
	"os"
	"path/filepath"
	"strings"

	"agentrc/internal/paths"
)

// Plugin is a folder whose skills/ and commands/ are found, each as PLUGIN:NAME.
type Plugin struct {
	Name, Dir string
	// Data is the folder in which it keeps its state.
	Data string
}

// name is that of a skill in a plugin, or in none.
func (p Plugin) name(skill string) string {
	if p.Name == "" {
		return skill
	}
	return p.Name + ":" + skill
}

func (s *search) addPlugin(plugin Plugin) {
	s.plugin = plugin
	s.addCommandsIn(filepath.Join(plugin.Dir, "commands"), User)
	dir := filepath.Join(plugin.Dir, "skills")
	if _, err := os.Stat(dir); !paths.IsAbsent(err) {
		s.addRoot(skillRoot{dir, User}, paths.Resolve(dir))
	}
}

func (s *search) addCommandsIn(dir string, scope Scope) {
	if _, err := os.Stat(dir); !paths.IsAbsent(err) {
		s.addCommands(folder{path: dir, resolved: paths.Resolve(dir)}, scope, "")
	}
}

// addCommands takes each Markdown file for a skill. One in a subfolder is FOLDER:NAME.
func (s *search) addCommands(dir folder, scope Scope, prefix string) {
	entries, err := os.ReadDir(dir.resolved)
	if err != nil && !paths.IsAbsent(err) {
		s.skip(dir.path, err)
	}
	for _, entry := range entries {
		file := dir.child(entry.Name(), entry.Type())
		stem, isMarkdown := strings.CutSuffix(nameOf(file.path), ".md")
		if entry.IsDir() {
			s.addCommands(file, scope, prefix+stem+":")
		} else if isMarkdown {
			s.addCommand(prefix+stem, scope, file)
		}
	}
}

func (s *search) addCommand(name string, scope Scope, file folder) {
	skill := Skill{Name: s.plugin.name(name), Path: file.path, Scope: scope, Plugin: s.plugin}
	info, err := os.Stat(file.resolved)
	if err == nil {
		skill, err = s.describe(skill, file.resolved, info)
	}
	if err != nil {
		s.problems = append(s.problems, brokenSkill{skill, s.about(skill.Path, err)})
		return
	}
	s.found[skill.Name] = skill
}

// FrontMatter gives the top-level values of a Markdown file's front matter, by lower-case key, and its body.
func FrontMatter(content string) (values map[string]string, body string, err error) {
	front, body, err := split(content)
	return fields(front), body, err
}
