package plugin

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/shellhook"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/permissions/trust"
	"agentrc/tools/skills"
)

// Subagents reads agents/*.md, which are in Claude Code's format. notes names those that are left out.
func (f Folder) Subagents(dirs paths.Dirs) (subagents []config.Subagent, notes []string, err error) {
	entries, err := os.ReadDir(filepath.Join(f.Dir, "agents"))
	if err != nil && !paths.IsAbsent(err) {
		return nil, nil, err
	}
	for _, entry := range entries {
		stem, isMarkdown := strings.CutSuffix(entry.Name(), ".md")
		if !isMarkdown {
			continue
		}
		file, err := trust.Read(filepath.Join(f.Dir, "agents", entry.Name()))
		if err != nil {
			return nil, nil, err
		}
		source := dirs.Show(file.Path)
		fields, body, err := skills.FrontMatter(text.Decode(file.Content))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", source, err)
		}
		if fields["disallowedtools"] != "" {
			notes = append(notes, source+": this agent has no disallowedTools, so the subagent is skipped")
			continue
		}
		subagents = append(subagents, config.Subagent{
			Name:        f.Name + ":" + cmp.Or(fields["name"], stem),
			Description: fields["description"],
			System:      strings.ReplaceAll(body, "${"+RootVariable+"}", f.Dir),
			Tools:       toolsOf(fields["tools"]),
			Source:      source,
		})
	}
	return subagents, notes, nil
}

// toolsOf translates a list of Claude Code's tools. No list means all of them.
func toolsOf(list string) []string {
	if list == "" {
		return []string{"*"}
	}
	names := []string{}
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(`[], "'`, r) }) {
		if name != "-" {
			names = append(names, shellhook.ToolName(name))
		}
	}
	return names
}
