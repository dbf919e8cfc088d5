// Package imports finds other agents' files of rules, has the bundled Lua translate them, and applies the result.
package imports

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/internal/paths"
)

// File is another agent's file of rules.
type File struct {
	// Agent is its name in the option import.
	Agent, Path string
	// Project is the folder that it configures, or empty for the user's own.
	Project string
}

// Find lists the files of rules that exist: the user's, then, if withProject, the project's.
func Find(dirs paths.Dirs, withProject bool) (found []File) {
	add := func(agent, dir, project string, names ...string) {
		for _, name := range names {
			file := File{agent, filepath.Join(dir, name), project}
			isSame := func(other File) bool { return paths.Resolve(other.Path) == paths.Resolve(file.Path) }
			if _, err := os.Lstat(file.Path); !paths.IsAbsent(err) && !slices.ContainsFunc(found, isSame) {
				found = append(found, file)
			}
		}
	}
	addFolder := func(dir, project string, opencodeDirs ...string) {
		add(config.Claude, dir, project, ".claude/settings.json", ".claude/settings.local.json")
		rules := filepath.Join(dir, ".codex", "rules")
		entries, _ := os.ReadDir(rules) // Codex cannot read what we cannot
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".rules") {
				add(config.Codex, rules, project, entry.Name())
			}
		}
		for _, dir := range opencodeDirs {
			add(config.Opencode, dir, project, "opencode.json", "opencode.jsonc")
		}
	}
	addFolder(dirs.Home, "", filepath.Join(filepath.Dir(dirs.ConfigDir), "opencode"))
	for _, dir := range dirs.Folders() {
		if withProject {
			addFolder(dir, dir, dir, filepath.Join(dir, ".opencode"))
		}
	}
	return found
}

// inProject names what other agents keep in a project, and inHome the part of what they keep in home that configures.
var (
	inProject = strings.Fields(`.claude .codex .cursor .opencode .gemini .windsurf .clinerules .roo .kiro
		opencode.json opencode.jsonc .cursorrules .cursorignore .windsurfrules .aider.conf.yml .aiderignore .geminiignore
		CLAUDE.md CLAUDE.local.md GEMINI.md AGENTS.override.md .vscode/mcp.json .github/copilot-instructions.md
		.github/instructions .github/prompts .github/agents .github/chatmodes .github/hooks .github/skills`)
	inHome = strings.Fields(`.claude/CLAUDE.md .claude/rules .claude/commands .claude/agents
		.codex/AGENTS.md .codex/config.toml .codex/hooks.json`)
)

// All lists every file of another agent, whether it can be read or not. A skill's folder counts as one.
func All(dirs paths.Dirs) (found []string) {
	for _, file := range Find(dirs, true) {
		found = append(found, file.Path)
	}
	add := func(dir string, names []string) {
		for _, name := range names {
			found = append(found, below(filepath.Join(dir, name))...)
		}
	}
	add(dirs.Home, inHome)
	for _, dir := range dirs.Folders() {
		if dir != dirs.Home { // there these folders also hold sessions and credentials
			add(dir, inProject)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func below(root string) (found []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case paths.IsAbsent(err):
		case err != nil || !entry.IsDir():
			found = append(found, path)
		case filepath.Base(filepath.Dir(path)) == "skills" || entry.Name() == "worktrees" || entry.Name() == "node_modules":
			found = append(found, path)
			return fs.SkipDir
		}
		return nil
	})
	return found
}
