package cli

import (
	"maps"
	"slices"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/suggest"
	"agentrc/lua/bundled"
	"agentrc/tools/skills"
)

// Bundled returns a list of the bundled Lua modules and skills, or the text of the one that args name.
func Bundled(args []string) (string, error) {
	texts := skills.BundledTexts()
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		rows = append(rows, []string{name, "/" + name + ": a skill, in Markdown"})
	}
	for _, name := range bundled.Names() {
		module, _ := bundled.Find(name)
		texts[name] = string(module.Source)
		rows = append(rows, []string{name, module.Summary()})
	}
	switch {
	case len(args) == 0:
		return frontend.Table(0, rows), nil
	case len(args) > 1:
		return "", frontend.Usagef("agent bundled takes one name")
	case texts[args[0]] == "":
		return "", frontend.Usage(suggest.Unknown("module or skill", args[0], slices.Sorted(maps.Keys(texts))))
	default:
		return strings.TrimSuffix(texts[args[0]], "\n"), nil
	}
}
