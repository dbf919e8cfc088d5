package providers

import (
	"strings"

	"agentrc/agent/llm/catalog"
)

// ClaudeModel gives PROVIDER/MODEL for a model as Claude Code names it, such as "haiku". It is empty where the
// model in use stays: a file written for another program never sends the work to another provider or maker.
func ClaudeModel(inUse ModelRef, name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), "[1m]")
	if name == "" || !strings.Contains(inUse.Model, "claude") || strings.Contains(inUse.Model, name) {
		return ""
	}
	if !catalog.Has(inUse.Provider, name) {
		name = catalog.Newest(inUse.Provider, "claude-"+strings.TrimPrefix(name, "claude-"))
	}
	if name == "" {
		return ""
	}
	return inUse.Provider + "/" + name
}
