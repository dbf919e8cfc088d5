package permissions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// configNames are the files and folders, in home or in any folder of a project,
// that configure or instruct the agent.
var configNames = []string{".agentrc.lua", ".agentrc.local.lua", ".mcp.json", ".agents", ".claude/skills", "AGENTS.md", "CLAUDE.md"}

// linkDepth is how deep in a configuration folder links are looked for: .agents/skills/NAME/SKILL.md.
const linkDepth = 3

// isConfig reports whether writing the spot changes the agent's configuration,
// by name or because a configuration file is a link to it.
func (j *judge) isConfig(s spot) bool {
	named := s.is(func(folded string) bool {
		return slices.ContainsFunc(configNames, func(name string) bool { return strings.Contains(folded+"/", "/"+fold(name)+"/") })
	})
	if named || j.configLeadsTo(s, j.dirs.ConfigDir, ".") || j.configLeadsTo(s, j.dirs.Home, configNames...) {
		return true
	}
	workspace := j.geography().workspace.real
	for _, dir := range []string{j.dirs.Dir, filepath.Dir(s.real)} {
		for ; paths.Within(workspace, dir); dir = filepath.Dir(dir) {
			if j.configLeadsTo(s, dir, configNames...) {
				return true
			}
			if dir == "/" {
				break
			}
		}
	}
	return false
}

// configLeadsTo looks at the disk afresh for each query, since links come and go.
func (j *judge) configLeadsTo(s spot, dir string, names ...string) bool {
	key := filepath.Join(dir, names[0])
	targets, known := j.configs[key]
	if !known && dir != "" {
		for _, name := range names {
			path := filepath.Join(dir, name)
			if _, err := os.Lstat(path); err == nil || name == "." {
				for _, link := range append(LinksBelow(path), path) {
					targets = append(targets, fold(paths.Resolve(link)))
				}
			}
		}
		if j.configs == nil {
			j.configs = map[string][]string{}
		}
		j.configs[key] = targets
	}
	return slices.ContainsFunc(targets, func(target string) bool { return paths.Within(target, fold(s.real)) })
}

// LinksBelow lists the symbolic links near the top of a folder of configuration.
func LinksBelow(dir string) []string { return appendLinks(nil, dir, linkDepth) }

func appendLinks(links []string, dir string, depth int) []string {
	entries, _ := os.ReadDir(dir) // what cannot be listed holds no configuration
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Type() == os.ModeSymlink {
			links = append(links, path)
		}
		if depth > 1 && !entry.Type().IsRegular() {
			links = appendLinks(links, path, depth-1)
		}
	}
	return links
}
