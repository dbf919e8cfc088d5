package permissions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// configNames are the files and folders, in home or in any folder of a project, that configure the agent.
var configNames = []string{
	".agentrc.lua", ".agentrc.local.lua", ".mcp.json", ".agents",
	".claude/skills", ".claude/commands", ".claude/agents", ".claude/settings.json", ".claude/settings.local.json",
	".codex/rules", "opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
}

// configAndAdviceNames adds the files that only instruct it, which commands such as git switch must be able to change.
var configAndAdviceNames = slices.Concat(configNames, paths.InstructionNames, []string{
	".claude/rules", ".cursor/rules", ".cursorrules", ".github/copilot-instructions.md", ".github/instructions",
})

// isConfig reports whether writing the path changes the user's own configuration or one
// of the names, directly or because that is a link to it.
func (e *evaluation) isConfig(loc location, names []string) bool {
	named := loc.is(func(folded string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return strings.Contains(folded+"/", "/"+paths.Fold(name)+"/")
		})
	})
	if named || e.configs.leadTo(loc, e.dirs.ConfigDir, ".") || e.configs.leadTo(loc, e.dirs.Home, names...) {
		return true
	}
	workspace := e.resolved().workspace.real
	for _, dir := range []string{e.dirs.Dir, filepath.Dir(loc.real)} {
		for ; paths.Within(workspace, dir); dir = filepath.Dir(dir) {
			if e.configs.leadTo(loc, dir, names...) {
				return true
			}
			if dir == "/" {
				break
			}
		}
	}
	return false
}

// configLinks caches, by folder, the folded paths at which its configuration really lies.
// It lasts for one query, since links come and go.
type configLinks map[string][]string

// leadTo reports whether one of the names in dir, or a link below one, leads to the path.
func (c configLinks) leadTo(loc location, dir string, names ...string) bool {
	key := filepath.Join(dir, names[len(names)-1])
	targets, known := c[key]
	if !known && dir != "" {
		for _, name := range names {
			path := filepath.Join(dir, name)
			if _, err := os.Lstat(path); err == nil || name == "." {
				for _, link := range append(paths.LinksBelow(path), path) {
					targets = append(targets, paths.Fold(paths.Resolve(link)))
				}
			}
		}
		c[key] = targets
	}
	return slices.ContainsFunc(targets, func(target string) bool { return paths.Within(target, paths.Fold(loc.real)) })
}
