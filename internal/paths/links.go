package paths

import (
	"os"
	"path/filepath"
)

// linkDepth is how deep in a configuration folder links are looked for: .agents/skills/NAME/SKILL.md.
const linkDepth = 3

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
