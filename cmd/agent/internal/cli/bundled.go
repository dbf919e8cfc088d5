package cli

import (
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/suggest"
	"agentrc/lua/bundled"
)

// Bundled returns a list of the bundled Lua modules, or the source of the one that args name.
func Bundled(args []string) (string, error) {
	switch len(args) {
	case 0:
		return frontend.Table(0, frontend.RowsOf(bundled.Names(), func(name string) []string {
			module, _ := bundled.Find(name)
			return []string{name, module.Summary()}
		})), nil
	case 1:
		module, found := bundled.Find(args[0])
		if !found {
			return "", frontend.Usage(suggest.Unknown("module", args[0], bundled.Names()))
		}
		return strings.TrimSuffix(string(module.Source), "\n"), nil
	default:
		return "", frontend.Usagef("agent bundled takes one name")
	}
}
